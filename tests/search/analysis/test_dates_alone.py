"""An article that has only a date is in no figure by the hour."""

import csv
import io
from datetime import timedelta

import pytest
from httpx import URL
from selectolax.lexbor import LexborHTMLParser

from indexer.writing.writer import write_articles
from tests.searching import NOON, story

MIDNIGHT = NOON - timedelta(hours=12)
DATED = {"published_at": MIDNIGHT, "date_only": True}


@pytest.fixture(scope="module")
def store(new_store):
    """Of the water cut's articles, a fifth have only a date. Of the bridge's, all do."""
    store, cut = new_store(), {"words": "停水", "title": "城东停水"}
    timed = story("cut", 16, **cut)
    hours = [0] + [9] * 3 + [hour for hour in range(10, 16) for _ in range(2)]
    articles = [
        *(
            each.model_copy(update={"published_at": MIDNIGHT + timedelta(hours=hour)})
            for each, hour in zip(timed, hours, strict=True)
        ),
        *story("cut", 20, **cut, **DATED)[16:],
        *story("bridge", 3, "封桥", title="大桥封闭检修", **DATED),
    ]
    write_articles(store, articles)
    return store


@pytest.fixture(scope="module")
def client(client_of, store):
    with client_of(store) as client:
        yield client


def get(client, path, **parameters):
    return client.get(f"/api/search/{path}", params=parameters).raise_for_status().json()


@pytest.mark.parametrize("dedup", ["story", "simhash"])
def test_a_few_are_counted_apart_and_each_hour_opens_to_its_own_articles(client, dedup):
    found = get(client, "overview", q="停水", dedup=dedup)["timeline"]
    filled = [each for each in found["periods"] if each["articles"]]
    assert [each["articles"] for each in filled] == [1, 3, 2, 2, 2, 2, 2, 2]
    assert (found["interval"], found["untimed"]) == ("hour", 4)
    for period in filled[:2]:
        narrowed = {name: period[name] for name in ("since", "until", "timed")}
        assert get(client, "count", q="停水", **narrowed)["articles"] == period["articles"]


def test_the_page_names_the_true_peak_and_says_what_it_leaves_out(client):
    chart = LexborHTMLParser(client.get("/parts/overview?q=停水").text)
    assert chart.css_first("figcaption span").text() == "峰值 3 篇 · 03-01 09:00"
    assert "另有 4 篇只有日期" in chart.text()
    midnight = chart.css_first(".chart a").attributes["href"]
    assert "1 篇" in client.get(midnight.replace("/search", "/parts/total")).text
    any_time = LexborHTMLParser(client.get(midnight).text).css_first(".filters a")
    assert (
        "20 篇" in client.get(any_time.attributes["href"].replace("/search", "/parts/total")).text
    )


def test_where_they_are_many_the_chart_goes_by_the_day(client):
    found = get(client, "overview")["timeline"]
    assert (found["interval"], found["untimed"]) == ("day", 0)
    assert [each["articles"] for each in found["periods"]] == [23]


def test_voices_go_by_the_day_together(client):
    voices = client.get("/api/voices", params={"q": ["停水", "封桥"]}).json()["voices"]
    assert [[p["articles"] for p in each["timeline"]["periods"]] for each in voices] == [[20], [3]]


@pytest.mark.slow
def test_a_briefing_names_the_true_peak_and_says_what_it_leaves_out(client):
    monitor = client.post("/api/monitors", json={"name": "供水", "q": "停水"}).json()
    path = f"/api/monitors/{monitor['id']}/briefing?since=2025-03-01&until=2025-03-01"
    midnight = client.get(path).json()["trend"]["steps"][0]
    assert midnight["articles"] == 1
    assert "1 篇" in client.get(f"/parts/total?{URL(midnight['link']).query.decode()}").text
    text = "".join(LexborHTMLParser(client.get(f"{path}&format=html").text).text().split())
    assert "达到峰值，为3篇" in text
    assert "另有4篇只有日期" in text


@pytest.mark.slow
def test_a_review_credits_a_statement_to_the_timed_report_of_its_day(new_store, client_of):
    store, said = new_store(), "青禾乳业董事长周明远表示，公司将承担全部医疗费用。"
    write_articles(store, [*story("dated", 1, said, **DATED), *story("timed", 1, said)])
    with client_of(store) as client:
        (party,) = get(client, "review")["statements"]
    assert [(each["article_id"], each["at"]) for each in party["statements"]] == [
        ("timed-0", "2025-03-01T12:00:00+08:00")
    ]


def test_a_topic_has_no_midnight_in_its_times_its_trend_or_its_growth(client):
    cut, bridge = get(client, "topics", until="2025-03-01T05:00")["topics"]
    assert (cut["growth"], bridge["growth"]) == (1, 0)
    cut, bridge = get(client, "topics")["topics"]
    assert (cut["trend"][0], sum(cut["trend"]), bridge["trend"]) == (1, 16, [3])
    table = client.get("/api/search/topics/export?format=csv").text.lstrip("\ufeff")
    assert [(row["first_at"], row["last_at"]) for row in csv.DictReader(io.StringIO(table))] == [
        ("2025-03-01 00:00:00", "2025-03-01 15:00:00"),
        ("2025-03-01", "2025-03-01"),
    ]
    page = LexborHTMLParser(client.get("/search?by=time").text)
    shown = [each.text() for each in page.css(".topic time")]
    assert shown == ["2025-03-01 00:00", "2025-03-01 15:00", "2025-03-01"]


def test_having_a_time_is_no_criterion_to_delete_by(client):
    assert client.get("/api/deletion?timed=true").status_code == 400
