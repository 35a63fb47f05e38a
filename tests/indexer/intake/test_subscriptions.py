"""Polling, against this test's own loopback sites."""

import io
import threading
from datetime import timedelta

import pytest
from urllib3 import HTTPHeaderDict

from corpus.errors import InputError
from engine.records import Records
from indexer.files import ReadOptions, read_articles
from indexer.history.records import past_imports
from indexer.history.undoing import undo_import
from indexer.intake.sources.health import utc_now
from indexer.intake.sources.overview import status_of
from indexer.intake.sources.records import Source
from indexer.intake.subscriptions import manners, polling
from indexer.intake.subscriptions.opml import read_opml
from indexer.intake.subscriptions.plans import Changes, Options, Subscription
from indexer.intake.subscriptions.polling import Poller, due_subscriptions
from indexer.intake.subscriptions.saved import change_subscription
from indexer.intake.subscriptions.taking import reading_of
from indexer.writing.blocklist import block
from indexer.writing.importer import import_articles
from indexer.writing.writer import delete_article
from outbound import Answer, Client
from tests.feeds import item, rss
from tests.sites import Site
from tests.stored import articles_in

PARAGRAPHS = [
    f"第{n}段：抢修人员连夜更换了破损的主管道，沿线小区的水压已经恢复正常。" * 3 for n in "一二三"
]
PAGE = f"""<html><body><nav><a href="/">首页</a></nav>
<article><p>{"</p><p>".join(PARAGRAPHS)}</p></article><footer>版权所有</footer></body></html>"""


def bodies(store, site):
    stored = [article for article, _ in articles_in(store).values()]
    return {each.title: each.content for each in stored if site.place in (each.url or "")}


def test_an_item_seen_again_is_unchanged_updated_or_left_deleted(store, site, add, poll, tmp_path):
    def entry(title, text):
        return item(title, link=f"{site.url}/{title}", description=text, pubDate="2024-03-01 08:30")

    feed = rss(entry("a", "初稿"), entry("b", "不变"), entry("c", "要删"), item("", guid="empty"))
    site.pages["/feed"] = (200, {"ETag": '"1"', "Last-Modified": "then"}, feed)
    first = poll(source := add())
    assert str(first.haul) == "3 new, 0 updated, 0 unchanged, 1 rejected."
    assert source.id not in [each.id for each in due_subscriptions(store)]
    (tmp_path / "feed.xml").write_text(feed)
    assert import_articles(store, read_articles([tmp_path], ReadOptions())).unchanged == 3

    site.pages["/feed"] = (304, {}, "")
    assert poll(source).failure is None
    asked = site.visits[-1].headers
    assert (asked["if-none-match"], asked["if-modified-since"]) == ('"1"', "then")

    delete_article(store, f"{site.url}/c")
    site.pages["/feed"] = feed.replace("初稿", "更正").replace(
        "<item>", entry("d", "新") + "<item>", 1
    )
    last = poll(source)
    assert str(last.haul) == "1 new, 1 updated, 2 unchanged, 1 rejected."
    assert bodies(store, site) == {"a": "更正", "b": "不变", "d": "新"}
    status = status_of(store, last.source)
    assert (status.name, status.state, status.collected, status.set_aside) == (
        "云溪日报",
        "ok",
        4,
        1,
    )
    assert [each.headline for each in status.recent] == ["d", "a", "b"]


def test_a_poll_is_an_import_that_obeys_the_blocklist(store, site, add, poll):
    block(store, "author", "福利君", "岚")
    signed = {"通报": "岚", "抽奖": "福利君"}
    site.pages["/feed"] = rss(
        *(item(t, link=f"{site.url}/{t}", author=by) for t, by in signed.items())
    )
    source = add()
    assert str(poll(source).haul).endswith("0 rejected, 1 blocked.")
    (past,), _ = past_imports(store, 1)
    assert (past.way, past.new, past.blocked) == ("subscription", 1, 1)

    undo_import(store, past.id, "岚")
    poll(source)
    assert (bodies(store, site), past_imports(store, 1)[0][0].id) == ({}, past.id)


def test_a_poll_that_shares_no_item_says_so_and_comes_sooner(store, site, add, poll):
    source = add(minutes=20)

    def after(*titles):
        site.pages["/feed"] = rss(*(item(t, link=f"{site.url}/{t}") for t in titles))
        status = status_of(store, poll(source).source)
        return status.state, round((status.due_at - status.succeeded_at) / timedelta(minutes=1))

    assert [after(), after(*"乙甲"), after(*"丙乙"), after()] == [("ok", 20)] * 4
    assert [after(*"己戊"), after(*"庚己"), after(*"癸壬")] == [("behind", n) for n in (10, 10, 5)]
    health = Records(store, Source).get(source.id).health
    later = [utc_now() + timedelta(days) for days in (2, 8, 15, 99)]
    assert [health.haste(each) for each in later] == [2, 1, 0, 0]
    assert not health.is_behind(later[0])


def test_failures_are_named_and_back_off(store, site, add, poll):
    source, seen = add(), []
    with Site() as unlisted:
        for page in ((500, {}, ""), PAGE, "<rss><channel>", (302, {"Location": unlisted.url}, "")):
            site.pages["/feed"] = page
            status = status_of(store, poll(source).source)
            minutes = round((status.due_at - status.failed_at) / timedelta(minutes=1))
            seen.append((status.fault, status.state, minutes))
        assert unlisted.visits == []
    assert seen == [
        ("status", "retrying", 15),
        ("not_a_feed", "retrying", 30),
        ("unreadable", "failing", 60),
        ("refused", "failing", 120),
    ]


def test_retry_after_holds_every_subscription_on_the_host(site, add, poll):
    site.pages["/feed"] = (429, {"Retry-After": "7200"}, "")
    first, second = add(), add("/other")
    poll(first, second)
    later = poll(second).source
    assert site.paths == ["/feed"]
    assert later.health.failures == 0
    assert later.due_at - utc_now() > timedelta(minutes=110)


def test_requests_to_one_host_keep_a_pause(site, monkeypatch):
    visitor, waits = manners.Visitor(Client(site.allowed), pause=100), []
    monkeypatch.setattr(visitor._stopping, "wait", waits.append)
    visitor.get(site.url), visitor.get(site.url)
    assert waits == [0, pytest.approx(100, abs=20)]


def test_a_change_during_a_poll_is_kept(store, site, add, poll):
    source = add()

    def edit(_):
        change_subscription(store, site.allowed, source.id, Changes(category="本地"))
        return rss()

    site.pages["/feed"] = edit
    assert poll(source).source.subscription.category == "本地"
    assert source.id in [each.id for each in due_subscriptions(store)]
    site.pages["/feed"] = lambda _: Records(store, Source).remove(source.id) or rss()
    poll(source)
    assert Records(store, Source).get(source.id) is None


def test_full_text_is_fetched_once_and_only_where_robots_allow(store, site, add, poll):
    names = ("open", "closed.do", "moved", "busy")
    feed = rss(*(item(name, link=f"{site.url}/{name}", description="摘要") for name in names))
    site.pages = {
        "/feed": feed,
        "/robots.txt": "User-agent: *\nDisallow: /*.do$",
        "/open": PAGE.encode("gbk"),
        "/moved": (302, {"Location": "/closed.do"}, ""),
        "/busy": (503, {}, ""),
    }
    first = poll(source := add(full_text=True))
    whole = "\n".join(PARAGRAPHS)
    assert bodies(store, site) == dict.fromkeys(names, "摘要") | {"open": whole}
    assert site.paths == ["/feed", "/robots.txt", "/open", "/moved", "/busy"]
    assert "robots.txt" in first.source.health.notes[0]

    site.pages["/busy"] = PAGE
    poll(source), poll(source)
    assert site.paths[5:] == ["/feed", "/robots.txt", "/busy", "/feed"]

    site.pages |= {"/feed": feed.replace("摘要", "新摘要"), "/robots.txt": (500, {}, "")}
    poll(source)
    assert site.paths[9:] == ["/feed", "/robots.txt"]
    assert bodies(store, site) == dict.fromkeys(names, "新摘要") | {"open": whole, "busy": whole}


def test_opml_gives_names_and_folders_even_if_it_is_not_well_formed():
    opml = """<?xml version="1.0" encoding="gb2312"?><opml><head><title>订阅</title></head><body>
    <outline text="本地"><outline text="云溪日报" xmlUrl="https://a.example/?a=1&region=2&amp;b"/>
    </outline><!-- <outline xmlUrl="https://old.example/"/> -->
    <outline title="R&D" xmlUrl="https://b.example/"></outline></body></opml>"""
    found = read_opml(io.BytesIO(opml.encode("gbk")), Options(minutes=5))
    assert [(each.url, each.name, each.category, each.minutes) for each in found] == [
        ("https://a.example/?a=1&region=2&b", "云溪日报", "本地", 5),
        ("https://b.example/", "R&D", "", 5),
    ]
    with pytest.raises(InputError, match="lists no feed"):
        read_opml(io.BytesIO(rss().encode()), Options())


def test_a_hanging_feed_holds_up_no_other_in_its_round_or_the_next(store, site, add, monkeypatch):
    monkeypatch.setattr(polling, "_PATIENCE", 0.1)
    released, feed = threading.Event(), rss(item("照常更新", link=f"{site.url}/1"))
    site.pages = {"/hanging": lambda _: released.wait(60) and feed, "/healthy": feed}
    sources = [add("/hanging"), add("/healthy")]
    poller = Poller(store, Client(site.allowed), store.zone, pause=0)

    hanging, healthy = poller.round(sources)
    assert healthy.result().haul.new == 1
    (again,) = poller.round(sources)
    assert (again.result().source.id, hanging.done()) == (sources[1].id, False)
    released.set()
    assert hanging.result().source.health.failures == 0
    assert site.paths.count("/hanging") == 1
    assert len([each.result() for each in poller.round(sources)]) == 2


def read_answer(body, content_type="text/xml", url="https://yunxi.example/feed"):
    answer = Answer(url, 200, HTTPHeaderDict({"Content-Type": content_type}), body)
    return reading_of(answer, Subscription(url=url), ReadOptions()).articles


@pytest.mark.parametrize(
    ("title", "charset"),
    [("断水のお知らせ", "Shift_JIS"), ("停水", "Big5"), ("Café", "ISO-8859-1")],
)
def test_an_encoding_may_be_named_only_by_the_server(title, charset):
    body = f"<rss><channel>{item(title)}</channel></rss>".encode(charset)
    assert read_answer(body, f'text/xml; charset="{charset}"')[0].title == title


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "unheard-of"])
@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
def test_a_servers_default_charset_and_its_warnings_spoil_no_feed(charset, encoding):
    body = ("Warning: no cache\n" + rss(item("宣传"), encoding=encoding)).encode(encoding)
    assert read_answer(body, f"text/html; charset={charset}")[0].title == "宣传"


@pytest.mark.parametrize(
    ("site_link", "link", "url"),
    [
        ("", "/a/1", "https://yunxi.example/a/1"),
        ("http://yunxi.example/", "1.html", "https://yunxi.example/news/1.html"),
        ("", "#1", "https://yunxi.example/news/#1"),
        ("https://linpu.example/", "/a/1", "https://linpu.example/a/1"),
    ],
)
def test_a_relative_link_starts_from_the_feeds_address_without_its_secrets(site_link, link, url):
    body = rss(item(guid="7", link=link), site=site_link).encode()
    assert read_answer(body, url="https://lan:pw@yunxi.example/news/k1?key=k2")[0].url == url
