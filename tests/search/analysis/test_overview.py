from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from selectolax.lexbor import LexborHTMLParser

from corpus.article import Article
from indexer.writing.writer import write_articles
from tests.searching import prose, story


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()

    def at(moment):
        return {"published_at": datetime.fromisoformat(moment)}

    write_articles(
        store,
        [
            *story("a", 3, "停水，抢修，抢修，通报", source="云溪日报", **at("2025-03-01T15:30Z")),
            *story("b", 2, "停水，抢修，抢修，通报", source="临江晚报", **at("2025-03-01T16:30Z")),
            Article(content=f"停电，{prose('g')}", **at("2025-03-01T04:00Z")),
            Article(content=f"停电，{prose('g')}。责任编辑小林", **at("2025-03-01T05:00Z")),
            *story("h", 2, "停电", **at("2025-03-01T05:00Z")),
            *story("i", 2, "停电", **at("2025-03-09T05:00Z")),
            *story("c", 1, "停水，通报", source="云溪日报", **at("2025-03-06T04:00Z")),
            *story("d", 1, "停水，通报", published_at=None),
            *story("e", 6, "改线", **at("2025-03-01T04:00Z")),
            *story("f", 4, "改线", **at("2025-03-09T04:00Z")),
            *story("early", 1, "改线，早", **at("1970-01-01T04:00Z")),
            *story("late", 1, "改线，迟", **at("2052-03-05T04:00Z")),
            *story("j", 2, "降雨，大桥，大桥，封闭"),
            *story("k", 1, "降雨，大桥镇，南京长江大桥"),
            *story("l", 1, "NEAR/5，大桥，大桥"),
            *(story(seed, 1, "地铁，通报，通报")[0] for seed in range(30)),
        ],
    )
    return store


def test_overview(client):
    found = client.get("/api/search/overview?q=停水").json()
    assert [(p["since"], p["articles"], p["stories"]) for p in found["timeline"]["periods"]] == [
        ("2025-03-01", 3, 1),
        ("2025-03-02", 2, 1),
        *((f"2025-03-0{day}", 0, 0) for day in (3, 4, 5)),
        ("2025-03-06", 1, 1),
    ]
    assert found["timeline"]["undated"] == 1
    assert [tuple(s.values()) for s in found["sources"]] == [("云溪日报", 4), ("临江晚报", 2)]
    assert [story["copies"] for story in found["stories"]] == [3, 2]
    assert found["words"][0] == {"name": "抢修", "articles": 5}
    assert not {"停水", "通报"} & {word["name"] for word in found["words"]}


@pytest.mark.parametrize("since", ["", "2025-03-01T23:45", "2025-03-04"])
def test_each_period_narrows_the_search_to_its_own_articles(client, since):
    asked = {"q": "停水", "since": since, "until": "2025-03-06"}
    periods = client.get("/api/search/overview", params=asked).json()["timeline"]["periods"]
    for period in [periods[0], *(each for each in periods if each["articles"])]:
        narrowed = asked | {"since": period["since"], "until": period["until"]}
        counted = client.get("/api/search/count", params=narrowed).json()
        assert (counted["articles"], counted["results"]) == (period["articles"], period["stories"])


@pytest.mark.parametrize("q", ["降雨", "降雨|停水", "大 NEAR/5"])
def test_a_word_leads_to_as_many_hits_as_it_shows(client, q):
    words = LexborHTMLParser(client.get("/parts/overview", params={"q": q}).text).css(".words a")
    assert words
    for word in words[:4]:
        counted = client.get(word.attributes["href"].replace("/search", "/api/search/count"))
        assert str(counted.json()["articles"]) == word.css_first(".figure").text()


def test_days_break_in_the_configured_zone(client_of, store):
    found = client_of(store, zone=ZoneInfo("UTC")).get("/api/search/overview?q=停水").json()
    assert found["timeline"]["periods"][0]["articles"] == 5


def test_a_search_without_matches_has_an_empty_overview(client):
    found = client.get("/api/search/overview?q=无此词").json()
    assert found["timeline"]["periods"] == found["stories"] == found["words"] == []


@pytest.mark.parametrize(
    ("dedup", "first_day"), [("story", 2), ("exact", 3), ("simhash", 3), ("off", 4)]
)
def test_the_folded_count_of_a_period_follows_the_dedup_mode(client, dedup, first_day):
    asked = {"q": "停电", "dedup": dedup, "max_distance": 0}
    periods = client.get("/api/search/overview", params=asked).json()["timeline"]["periods"]
    assert periods[0]["stories"] == first_day
    for period in (periods[0], periods[1], periods[-1]):
        narrowed = asked | {"since": period["since"], "until": period["until"]}
        assert (
            client.get("/api/search/count", params=narrowed).json()["results"] == period["stories"]
        )


@pytest.mark.parametrize(
    ("q", "strays"), [("改线", (1, 1)), ("改线 -迟", (1, 0)), ("改线 -早", (0, 1))]
)
def test_a_wrong_year_is_counted_beside_the_chart_and_can_be_found(client, q, strays):
    found = client.get("/api/search/overview", params={"q": q}).json()["timeline"]
    assert (found["interval"], found["earlier"], found["later"]) == ("day", *strays)
    assert [period["articles"] for period in found["periods"]] == [6, *[0] * 7, 4]
    links = LexborHTMLParser(client.get("/parts/overview", params={"q": q}).text).css(".hint a")
    pages = [LexborHTMLParser(client.get(link.attributes["href"]).text) for link in links]
    assert [len(page.css(".hit")) for page in pages] == [1] * sum(strays)
