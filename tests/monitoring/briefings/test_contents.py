"""What a briefing says, in each of its formats."""

import io
import re
from datetime import datetime, timedelta
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import docx
import pytest
from httpx import URL
from lxml import etree
from python_calamine import CalamineWorkbook
from selectolax.lexbor import LexborHTMLParser

from accounts.callers import Caller
from corpus.article import Article
from indexer.writing.writer import write_articles
from monitoring.briefings.periods import BriefingPeriod
from monitoring.documents.quoting import body_of, from_its_subject, opening_of
from monitoring.documents.wording import change, percent
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from monitoring.triage import Flagging, flag_stories
from search.service import Service
from tests.happenings import happenings
from tests.searching import NOON, prose, story

DAY = {"since": "2025-03-01", "until": "2025-03-01"}
HOSTILE = '<script>alert(1)</script>&"{0}\x00\x0b\x1b\u202e\uffff尾'
SHOWN = '<script>alert(1)</script>&"{0} 尾'


@pytest.fixture(scope="module")
def store(new_store):
    store, news = new_store(), happenings()
    day_before = {"id": "scoop", "source": "松浦快讯", "published_at": NOON - timedelta(days=1)}
    hostile = Article(
        id="a/b ?#&",
        title=HOSTILE,
        content=f"云溪{HOSTILE}{prose('hostile', 40)}",
        source=HOSTILE,
        url="javascript:alert(1)",
        published_at=NOON + timedelta(hours=3),
        extra={"情感": "负面"},
    )
    others = [*story("advert", 4), *story("elsewhere", words="北岭"), hostile]
    write_articles(store, [*news, news[0].model_copy(update=day_before), *others])
    return store


def monitor_on(store, **plan):
    service, lan = Service(store), Caller("岚", "analyst", "1")
    monitor = create_monitor(service, Plan(**{"name": HOSTILE, "q": "云溪"} | plan))
    for asked in (
        Flagging(ids=["advert-0"], flag="irrelevant"),
        Flagging(ids=["metro-0-0"], flag="handled", note=HOSTILE),
        Flagging(ids=["fire-1-0"], flag="important", note="已联系消防", assignee="穆"),
    ):
        flag_stories(service, monitor.id, lan, asked)
    return f"/api/monitors/{monitor.id}/briefing"


@pytest.fixture(scope="module")
def path(store):
    return monitor_on(store)


def page_of(client, path, **asked):
    return LexborHTMLParser(client.get(path, params=DAY | {"format": "html"} | asked).text)


def test_it_says_what_the_articles_say(client, path):
    briefing = client.get(path, params=DAY).json()
    assert (briefing["articles"], briefing["stories"]) == (11, 8)
    assert (briefing["before"]["articles"], briefing["tones"]["negative"]["articles"]) == (1, 5)
    assert sum(step["articles"] for step in briefing["trend"]["steps"]) == 11
    fire = briefing["topics"][0]
    assert (fire["articles"], fire["stories"], fire["sources"]) == (5, 3, 3)
    assert fire["lead"]["id"] == fire["earliest"]["id"] == "fire-1-0"  # Not the topic's first.
    worst = briefing["negative"][0]
    assert (worst["earliest"]["publisher"], worst["earliest_is_certain"]) == ("松浦快讯", True)
    assert [each["articles"] for each in briefing["negative"]] == [3, 1, 1]
    flagged = [(each["lead"]["id"], each["flag"], each["assignee"]) for each in briefing["flagged"]]
    assert flagged == [("fire-1-0", "important", "穆"), ("metro-0-0", "handled", "")]
    assert [(each["name"], each["articles"]) for each in briefing["authors"]] == [("小林", 3)]
    text = " ".join(page_of(client, path).text().split())
    assert "上期为 1 篇。本期负面信息 5 篇。" in text
    assert "%" not in page_of(client, path).body.text()
    assert "首发：松浦快讯，2月28日12:00。" in text


@pytest.mark.parametrize(
    ("plan", "period"),
    [
        ({}, DAY),
        ({"tone": ["neutral"]}, {"since": "2025-02-20", "until": "2025-03-02"}),
        (
            {"source": ["云溪日报", "临江晚报"]},
            {"since": "2025-03-01T12:10", "until": "2025-03-02"},
        ),
    ],
)
def test_every_figure_equals_the_search_that_it_links_to(client, store, plan, period):
    page, figures = page_of(client, monitor_on(store, **plan), **period), {}
    for link in page.css("a"):
        url = URL(link.attributes["href"])
        if url.path == "/search":
            number, unit = re.search(r"(\d+)\s(篇|条|个来源)$", link.text()).groups()
            figures.setdefault(url.query.decode(), set()).add((unit, int(number)))
        link.decompose()
    assert len(figures) > 10
    assert not re.search(r"\d\s*(篇|条|个)", page.body.text()), "A figure has no link."
    for query, stated in figures.items():
        total = client.get(f"/parts/total?{query}").text
        articles, stories = map(int, re.search(r"(\d+) 篇，去重后 (\d+) 条", total).groups())
        found = {("篇", articles), ("条", stories)}
        if "个来源" in dict(stated):
            opened = LexborHTMLParser(client.get(f"/search?{query}").text).text()
            found.add(("个来源", int(re.search(r"(\d+) 个来源", opened)[1])))
        assert stated <= found, query


@pytest.mark.parametrize("language", ["zh", "en"])
def test_word_has_the_pages_text_and_links_and_a_chart_of_its_figures(client, path, language):
    page = page_of(client, path, language=language)
    answer = client.get(path, params=DAY | {"format": "docx", "language": language})
    assert answer.headers["content-disposition"].endswith("-20250301.docx")
    document = docx.Document(file := io.BytesIO(answer.content))
    page.css_first("figure").decompose()
    written = "".join(document.element.xpath("//w:t/text()"))
    assert "".join(written.split()) == "".join(page.body.text().split())
    links = [
        document.part.rels[each].target_ref
        for each in document.element.xpath("//w:hyperlink/@r:id")
    ]
    assert links == [each.attributes["href"] for each in page.css("a")]

    parts, steps = ZipFile(file), client.get(path, params=DAY).json()["trend"]["steps"]
    expected = [[each["articles"] for each in step["tones"].values()] for step in steps]
    chart = etree.fromstring(parts.read("word/charts/chart1.xml"))
    drawn = [[int(each.text) for each in values.iter("{*}v")] for values in chart.iter("{*}val")]
    assert [list(each) for each in zip(*drawn, strict=True)] == expected
    assert chart.find("{*}externalData") is not None
    data = CalamineWorkbook.from_filelike(io.BytesIO(parts.read("word/embeddings/chart1.xlsx")))
    assert [row[1:] for row in data.get_sheet_by_index(0).to_python()[1:]] == expected


def test_text_stays_text_and_the_page_needs_nothing_else(client, path):
    answer = client.post(path, params=DAY | {"format": "html"}, json={"summary": f"甲\n{HOSTILE}"})
    page = LexborHTMLParser(answer.text)
    assert not page.css("script, link, img, [src], [style]")
    assert all(each.attributes["href"].startswith("http://localhost") for each in page.css("a"))
    assert page.css_first("h1").text() == SHOWN
    assert any(each.text().endswith(SHOWN) for each in page.css(".note"))
    assert not re.search("[\0\x0b\x1b\u202e]", answer.text)
    assert len(answer.headers.get_list("content-security-policy")) == 1


def test_items_are_dropped_and_moved_and_the_totals_stay(client, path):
    first, second, third, *rest = [e["key"] for e in client.get(path, params=DAY).json()["topics"]]
    edits = {"drop": [first], "first": [third], "summary": " 已扑灭 ", "title": "仓库火灾"}
    briefing = client.post(path, params=DAY, json=edits).json()
    assert [each["key"] for each in briefing["topics"]] == [third, second, *rest]
    assert [briefing[name] for name in ("articles", "summary", "title")] == [
        11,
        "已扑灭",
        "仓库火灾",
    ]
    assert client.post(path, params=DAY, json={"drop": ["gone"]}).status_code == 400


@pytest.mark.parametrize("kind", ["html", "docx"])
def test_an_empty_period_is_a_briefing_too(client, path, kind):
    assert client.get(path, params={"format": kind}).status_code == 200


@pytest.mark.parametrize("since", ["yesterday", "0001-01-01", "2025-03-02"])
def test_a_faulty_period_is_refused(client, path, since):
    assert client.get(path, params=DAY | {"since": since}).status_code == 400


def test_the_command_writes_the_same(tingchao, client, path, tmp_path):
    arguments = ("briefing", "make", path.split("/")[3], "--since", "2025-03-01")
    made = tingchao(*arguments, "--summary", "已扑灭", "-o", str(tmp_path / "a.docx"))
    assert made.exit_code == 0
    assert "已扑灭" in [each.text for each in docx.Document(tmp_path / "a.docx").paragraphs]


@pytest.mark.parametrize(
    ("since", "until", "bounds", "before"),
    [
        ("2025-03-01", "2025-03-07", "2025-03-01 2025-03-07", "2025-02-22 2025-02-28"),
        ("", "2025-03-01", "2025-03-01 2025-03-01", "2025-02-28 2025-02-28"),
        ("", "", "03-08T08:00:00+ 03-09T08:00:00+", "03-07T08:00:00+ 03-08T07:59:59.999"),
        ("2025-03-09T00:00+02:00", "", "T06:00:00+08 T08:00", "T04:00:00+08 T05:59:59.999"),
    ],
)
def test_the_period_before_is_as_long_and_adjoins_it(since, until, bounds, before):
    period = BriefingPeriod.stated(
        since, until, datetime(2025, 3, 9, 8, tzinfo=ZoneInfo("Asia/Shanghai"))
    )
    found = [*period.bounds().values(), *period.before().bounds().values()]
    assert all(part in each for part, each in zip(f"{bounds} {before}".split(), found, strict=True))


def test_a_quotation_ends_with_a_sentence_or_a_clause():
    assert opening_of(f"{'云' * 40}。”{'溪' * 100}") == f"{'云' * 40}。”"
    assert opening_of(f"{'云' * 110}，售价 1,299,000 元起") == f"{'云' * 110}…"


def test_a_quotation_skips_the_title_and_bylines_but_nothing_of_a_post():
    assert body_of("停水了！", "停水了！\n\n文｜小林\n今晚恢复。\n完") == "今晚恢复。 完"
    assert body_of("停水了！", "责编：林岚、穆青") == ""
    assert body_of("", "停水了\n今晚恢复。") == "停水了 今晚恢复。"


def test_a_quotation_starts_where_the_article_comes_to_its_subject():
    body = "诚聘专栏作者，待遇从优。城东今晚恢复供水。居民无需储水。"
    assert from_its_subject("云溪恢复供水", body) == "城东今晚恢复供水。居民无需储水。"
    assert from_its_subject("好消息", body) == from_its_subject("", body) == body
    assert from_its_subject("好消息", 2 * body) == ""


def test_a_share_is_not_rounded_to_none_or_all():
    assert [percent(n, 10_000) for n in (0, 1, 9_999, 10_000)] == ["0%", "<0.1%", ">99.9%", "100%"]


def test_a_small_base_gives_no_percentage():
    assert [percent(15, whole) for whole in (0, 29, 30)] == ["", "", "50%"]
    pairs = ((3, 0), (124, 1), (10, 40), (40, 40))
    assert [change(*pair) for pair in pairs] == ["+3", "+123", "−75%", "0%"]
