"""Polling, against this test's own loopback sites."""

import io
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from corpus.errors import InputError
from engine.outbound import Client
from engine.records import Records
from indexer.blocklist import block
from indexer.files import ReadOptions, read_articles
from indexer.history.records import past_imports
from indexer.history.undoing import undo_import
from indexer.importer import import_articles
from indexer.intake.sources.health import utc_now
from indexer.intake.sources.overview import status_of
from indexer.intake.sources.records import Source, find_source
from indexer.intake.subscriptions import manners
from indexer.intake.subscriptions.opml import read_opml
from indexer.intake.subscriptions.plans import Options, Subscription
from indexer.intake.subscriptions.polling import due_subscriptions, poll_subscriptions
from indexer.intake.subscriptions.saved import change_subscription, subscribe
from indexer.writer import delete_article
from tests.feeds import item, rss
from tests.sites import Site
from tests.stored import articles_in

PARAGRAPHS = [
    f"第{n}段：抢修人员连夜更换了破损的主管道，沿线小区的水压已经恢复正常。" * 3 for n in "一二三"
]
PAGE = f"""<html><body><nav><a href="/">首页</a></nav>
<article><p>{"</p><p>".join(PARAGRAPHS)}</p></article><footer>版权所有</footer></body></html>"""


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def add(store, site):
    def add(path="/feed", **options):
        return subscribe(store, site.allowed, Subscription(url=site.url + path, **options))

    return add


@pytest.fixture
def poll(store, site):
    def poll(*sources):
        stored = [find_source(store, each.id) for each in sources]
        client, zone = Client(site.allowed), ZoneInfo("Asia/Shanghai")
        return poll_subscriptions(store, stored, client, zone, pause=0)[0]

    return poll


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
    visitor, waits = manners.Visitor(Client(site.allowed), {}, pause=100), []
    monkeypatch.setattr(visitor._stopping, "wait", waits.append)
    visitor.get(site.url), visitor.get(site.url)
    assert waits == [0, pytest.approx(100, abs=20)]


def test_a_change_during_a_poll_is_kept(store, site, add, poll):
    source = add()

    def edit(_):
        change_subscription(store, source.id, Options(category="本地"))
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
