"""Topics, tones and authors through the API, the command and the pages."""

import csv
import io
import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser

from corpus.article import Article
from indexer.writing.writer import write_articles
from search.analysis import topics as analysis
from search.query import topic_stories as finding
from tests.happenings import happenings
from tests.stored import mark_as

START = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=10)


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store(shards=2)
    write_articles(store, happenings(START))
    return store


@pytest.fixture(scope="module")
def client(client_of, store):
    with client_of(store) as client:
        yield client


def get(client, path, **parameters):
    response = client.get(path, params=parameters)
    assert response.status_code == 200, response.text
    return response.json() if "json" in response.headers["content-type"] else response.text


def topics_of(client, **parameters):
    return get(client, "/api/search/topics", **parameters)["topics"]


def names(topics):
    return [topic["lead"]["id"].split("-")[0] for topic in topics]


def ids_of(client, **parameters):
    return {hit["id"] for hit in get(client, "/api/search", dedup="off", **parameters)["hits"]}


def page(client, address):
    response = client.get(address)
    assert response.status_code == 200, response.text
    return LexborHTMLParser(response.text)


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


@pytest.mark.parametrize("criteria", [{}, {"source": "云溪日报"}, {"q": "消防|列车"}])
def test_a_topics_figures_are_those_of_the_articles_that_it_opens_to(client, criteria, monkeypatch):
    monkeypatch.setattr(analysis, "_CELLS_AT_ONCE", 3)
    found, opened = get(client, "/api/search/topics", **criteria), []
    for topic in found["topics"]:
        hits = get(client, "/api/search", **criteria, topic=topic["id"], dedup="off")["hits"]
        times = sorted(hit["published_at"] for hit in hits)
        assert sorted(topic["story_ids"]) == sorted({hit["story_id"] for hit in hits})
        assert topic["articles"] == sum(topic["trend"]) == len(hits)
        assert topic["sources"] == len({hit["source"] for hit in hits})
        assert (topic["first_at"], topic["last_at"]) == (times[0], times[-1])
        assert Counter(topic["tones"]) == Counter(hit["tone"] for hit in hits)
        opened += [hit["id"] for hit in hits]
    assert sorted(opened) == sorted(ids_of(client, **criteria))
    assert found["covered"] == found["stories"] == sum(each["stories"] for each in found["topics"])


def test_topics_come_by_size_by_time_or_by_growth(client):
    fire, metro = topics_of(client, size=2)
    assert [(each["stories"], each["articles"]) for each in (fire, metro)] == [(3, 5), (2, 3)]
    assert "起火" in fire["words"]
    assert names(topics_of(client, order="time"))[2:] == ["fire", "metro"]
    growing = topics_of(client, order="growth")
    assert [each["growth"] for each in growing] == [3, -1, -1, -5]


def test_finding_topics_again_gives_the_same_answer(client):
    first = topics_of(client, since="24h")
    finding._topics_of.cache_clear()
    assert topics_of(client, since="24h") == first


def test_topics_are_remembered_until_one_of_their_articles_changes(new_store, client_of):
    store, articles = new_store(), happenings(START)
    write_articles(store, articles)
    with client_of(store) as client:
        before = topics_of(client, q="消防")
        found = finding._topics_of.cache_info().misses
        write_articles(store, [Article(id="other", title="溪江公园周末举办花展")])
        assert topics_of(client, q="消防") == before
        assert finding._topics_of.cache_info().misses == found

        edits = [each.model_copy(update={"title": f"{each.title} 港务局"}) for each in articles]
        write_articles(store, edits)
        after = topics_of(client, q="消防")
        assert finding._topics_of.cache_info().misses == found + 1
        finding._topics_of.cache_clear()
        assert topics_of(client, q="消防") == after


def test_narrowing_a_topic_does_not_change_what_it_is(client):
    fire = topics_of(client)[0]
    assert ids_of(client, topic=fire["id"], tone="neutral") == {"fire-2-0"}
    assert ids_of(client, topic=fire["id"], q="纸箱") == {"fire-1-0"}
    (narrowed,) = topics_of(client, topic=fire["id"], source="临江晚报")
    assert (narrowed["id"], narrowed["articles"]) == (fire["id"], 1)


def test_past_the_limit_the_most_copied_are_covered_and_every_answer_says_so(client, monkeypatch):
    for module in (finding, analysis):
        monkeypatch.setattr(module, "MAX_STORIES", 2)
    found = get(client, "/api/search/topics")
    assert (found["covered"], found["stories"]) == (2, 7)
    assert [each["articles"] for each in found["topics"]] == [3, 2]
    row = rows_of(get(client, "/api/search/topics/export", format="csv"))[0]
    assert (row["covered"], row["matching"]) == ("2", "7")
    assert "转载最多的 2 条" in page(client, "/search?by=topic").css_first(".notice").text()


@pytest.mark.parametrize(
    ("parameters", "status"),
    [
        ({"topic": "话题"}, 400),
        ({"topic": "e30"}, 400),
        ({"topic": "WyJnb25lIix7fV0"}, 404),
        ({"tone": "angry"}, 422),
        ({"size": 5_001}, 422),
    ],
)
def test_faulty_parameters_are_refused(client, parameters, status):
    assert client.get("/api/search/topics", params=parameters).status_code == status


def test_tone_and_author_filter_a_search_and_stand_in_its_overview(client):
    negative = {"fire-0-0", "fire-0-1", "fire-0-2", "fire-1-0"}
    assert ids_of(client, tone="negative") == ids_of(client, tone=["负面", ""]) == negative
    assert ids_of(client, tone="negative", author="小林") == {"fire-0-0", "fire-1-0"}
    found = get(client, "/api/search/overview")
    assert found["authors"] == [{"name": "小林", "articles": 3}]
    shares = [tuple(each.values()) for each in found["tones"]]
    assert shares == [("negative", 4, 2), ("neutral", 6, 5), ("positive", 0, 0)]
    for period in found["timeline"]["periods"]:
        within = ids_of(client, since=period["since"], until=period["until"])
        assert period["tones"]["negative"] == len(within & negative)
        assert sum(period["tones"].values()) == len(within)


def test_exports_have_tones_and_sums(client):
    table = {"format": "csv", "headers": "zh"}
    first = rows_of(get(client, "/api/search/export", sort="engagement", **table))[0]
    assert (first["倾向"], first["点赞合计"], first["转发合计"]) == ("中性", "24000", "")
    fire = rows_of(get(client, "/api/search/topics/export", **table))[0]
    assert (fire["文章数"], fire["负面篇数"], fire["来源数"]) == ("5", "4", "3")


def test_a_monitor_watches_a_tone_and_is_viewed_by_topic(client):
    made = client.post("/monitors/new", data={"name": "负面", "tone": ["negative"]})
    assert len(LexborHTMLParser(made.text).css(".hit")) == 2
    monitor = made.url.params["monitor"]
    assert page(client, f"/monitors/{monitor}/edit").css("[value=negative][checked]")
    (fire,) = get(client, f"/api/monitors/{monitor}/topics")["topics"]
    assert fire["articles"] == 4
    assert len(page(client, f"{made.url}&by=topic").css(".topic")) == 1


def test_the_home_page_shows_the_largest_and_the_growing(client):
    largest, growing = page(client, "/parts/today").css("section")
    assert len(largest.css("li a")) == 4
    assert "起火" in largest.css_first("li a").text()
    (metro,) = growing.css("li a")
    assert len(page(client, metro.attributes["href"]).css(".hit")) == 2


def test_the_command_lists_topics_and_opens_one(tingchao, tmp_path):
    printed = tingchao("topics", "云溪", "--size", "1").output
    assert "articles 5, stories 3, sources 3" in printed
    assert "1 of 4 topics, among 7 stories." in printed
    (option,) = [line for line in printed.splitlines() if line.startswith("--topic=")]
    opened = tingchao("search", option, "--tone", "负面", "--sort", "copies", "--json")
    assert [hit["copies"] for hit in json.loads(opened.output)["hits"]] == [3, 1]
    tingchao("topics", "-o", str(tmp_path / "topics.csv"))
    assert len(rows_of((tmp_path / "topics.csv").read_text("utf-8"))) == 4


def test_an_index_that_awaits_its_upgrade_shows_no_partial_figure(new_store, client_of):
    store = new_store()
    write_articles(store, happenings())
    mark_as(store, "articles", format=1)
    with client_of(store) as client:
        hit = get(client, "/api/search", q="地铁", sort="copies")["hits"][0]
        assert (hit["copies"], hit["tone"], hit["likes"], hit["engagement"]) == (2, *[None] * 3)
        found = get(client, "/api/search/overview")
        assert (found["tones"], found["timeline"]["periods"][0]["tones"]) == ([], None)
        assert topics_of(client)[0]["tones"] is None
        assert {
            row["tone"] for row in rows_of(get(client, "/api/search/export", format="csv"))
        } == {""}
        for address in ("/search", "/search?by=time", "/parts/overview"):
            assert not page(client, address).css(".tone-mark, .by-tone, .counts")
        for asked in ("tone=negative", "sort=engagement"):
            refused = client.get(f"/api/search?{asked}")
            assert (refused.status_code, "upgrade" in refused.json()["detail"]) == (503, True)
            assert "升级完成后" in client.get(f"/search?{asked}").text
        plan = {"name": "负面", "tone": ["negative"]}
        assert client.post("/api/monitors", json=plan).status_code == 503
