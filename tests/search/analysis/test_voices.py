import csv
import html
import io
import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from indexer.writing.writer import write_articles
from tests.searching import story

A_DAY = 24 * 60


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    bad, good = {"extra": {"倾向": "负面"}}, {"extra": {"倾向": "正面"}}
    articles = [
        *story("a", 3, "星驰", **bad),
        *story("b", 2, "星驰 澄光", minutes=5 * A_DAY, **good),
        *story("c", 1, "澄光", minutes=20 * A_DAY, **good),
        *story("d", 4, "星驰", **bad),
    ]
    write_articles(store, articles)
    return store


@pytest.fixture
def asked(client):
    monitor = client.post("/api/monitors", json={"name": "车企", "q": "星驰"}).json()["id"]
    client.post(f"/api/monitors/{monitor}/flags", json={"ids": ["d-0"], "flag": "irrelevant"})
    return {"monitor": monitor, "q": ["澄光", "", "无人提及"]}


@pytest.mark.parametrize(
    "period",
    [
        {},
        {"since": "2025-01-01", "until": "2025-12-31"},
        {"since": "0001-01-01", "until": "9999-12-31"},
    ],
)
def test_voices_stand_side_by_side_on_the_same_periods(client, asked, period):
    voices = client.get("/api/voices", params=asked | period).json()["voices"]
    assert [(v["name"], v["articles"], v["stories"], v["share"]) for v in voices] == [
        ("车企", 5, 2, 5 / 8),
        ("澄光", 3, 2, 3 / 8),
        ("无人提及", 0, 0, 0),
    ]
    assert voices[0]["tones"] == {"negative": 3, "neutral": 0, "positive": 2}
    trends = [voice["timeline"]["periods"] for voice in voices]
    assert len({tuple(each["start"] for each in trend) for trend in trends}) == 1
    assert [sum(each["articles"] for each in trend) for trend in trends] == [5, 3, 0]


@pytest.mark.parametrize("path", ["/api/voices", "/api/search/overview"])
@pytest.mark.parametrize("year", ["0001", "9999"])
def test_a_period_at_an_end_of_the_calendar_is_just_empty(client, path, year):
    month = "01" if year == "0001" else "12"
    period = {"since": f"{year}-{month}-01", "until": f"{year}-{month}-31"}
    assert client.get(path, params={"q": "星驰", **period}).status_code == 200


def test_a_figure_on_the_page_is_the_count_of_its_link(client, asked):
    page = client.get("/voices", params=asked | {"since": ""}).text
    link = re.search(r'class="negative" href="/search(.*?)"', page)[1]
    assert "3 篇" in client.get(f"/parts/total{html.unescape(link)}").text


def test_the_export_and_the_command(client, asked, tingchao):
    table = client.get("/api/voices/export", params=asked | {"format": "csv", "headers": "zh"})
    total = next(csv.DictReader(io.StringIO(table.content.decode("utf-8-sig"))))
    assert [*total.values()][:5] == ["车企", "合计", "5", "2", "62.5"]
    assert "澄光\t25.0%\t3 articles" in tingchao("voices", "星驰", "澄光").stdout


@pytest.mark.parametrize("queries", [[], [*"甲乙丙丁戊己庚"]])
def test_it_takes_one_to_six(client, queries):
    assert client.get("/api/voices", params={"q": queries}).status_code == 400


def test_the_way_from_the_home_page_takes_no_slot(client, asked):
    link = LexborHTMLParser(client.get("/").text).css_first("a[href^='/voices']")
    form = LexborHTMLParser(client.get(link.attributes["href"]).text)
    assert form.css("[name=monitor]")
    assert not form.css("[checked], [role=alert]")


@pytest.mark.parametrize("bad", ["(澄光", "(" * 40 + "澄光" + " | 甲) 乙" * 40])
@pytest.mark.parametrize("place", [0, 1])
def test_a_bad_query_is_named(client, tingchao, bad, place):
    queries = ["星驰"]
    queries.insert(place, bad)
    assert client.get("/api/voices", params={"q": queries}).json()["values"]["voice"] == bad
    assert bad[:30] in str(tingchao("voices", *queries).exception)
    page = LexborHTMLParser(client.get("/voices", params={"q": queries}).text)
    assert [each.attributes["value"] for each in page.css("[aria-invalid]")] == [bad]
    assert page.css_first(".trouble h2").text().startswith(f"检索式 {place + 1}：")


def test_matches_far_from_the_chart_are_linked_to(client_of, new_store):
    strays = [*story("old", minutes=-3000 * A_DAY), *story("new", 2, minutes=3000 * A_DAY)]
    write_articles(store := new_store(), [*story("usual", 300), *strays])
    client = client_of(store)
    page = LexborHTMLParser(client.get("/voices?q=云溪&since=").text)
    links = [each.attributes["href"] for each in page.css(".voices a") if "→" in each.text()]
    assert [client.get(f"/api{each}").json()["hits"][0]["id"][:3] for each in links] == [
        "old",
        "new",
    ]
