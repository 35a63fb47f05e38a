"""Which of a feed's items are articles that are stored already."""

from pathlib import Path

import pytest

from benchmarks.released import SECOND_RELEASE, checkout
from indexer.history.records import past_imports
from indexer.history.undoing import undo_import
from indexer.intake.sources.records import all_sources
from indexer.intake.subscriptions.plans import Changes
from indexer.intake.subscriptions.saved import change_subscription
from indexer.writing.writer import delete_article
from outbound import AllowList
from tests.feeds import item, rss
from tests.reading import METRO, MILK, WATER, json_lines
from tests.released import run_released
from tests.searching import prose
from tests.stored import articles_in

pytestmark = pytest.mark.slow

MORE = "新增：送水车将继续值守。"
MORNING, NEXT_DAY = "2024-03-01 08:30", "2024-03-02 08:30"


@pytest.fixture(autouse=True)
def emptied(store):
    for article_id in articles_in(store):
        delete_article(store, article_id)


@pytest.fixture
def serve(site, poll):
    """Polls a feed of these items, and gives the counts of new and updated articles."""

    def serve(source, *items):
        site.pages[source.subscription.url.removeprefix(site.url)] = rss(*items)
        done = poll(source)
        assert done.failure is None
        return done.haul.new, done.haul.updated

    return serve


def stored(store, field="content"):
    return sorted(getattr(article, field) for article, _ in articles_in(store).values())


@pytest.mark.parametrize("name", ["link", "guid"])
def test_an_id_that_is_used_again_keeps_each_article_and_its_edits(store, add, serve, name):
    def latest(title, text):
        return item(title, description=text, **{name: "https://yunxi.example/latest"})

    source = add()
    for title, text in {"停水": WATER, "地铁": METRO, "牛奶": MILK}.items():
        assert serve(source, latest(title, text)) == (1, 0)
        assert serve(source, latest(title, text + MORE)) == (0, 1)
    assert serve(source, latest("地铁", METRO + MORE)) == (0, 0)
    assert stored(store) == sorted(text + MORE for text in (WATER, METRO, MILK))


def test_each_days_bulletin_at_one_link_is_an_article(site, add, serve, poll):
    def bulletin(time, weather):
        text = f"云溪市气象台提醒市民：今天白天{weather}，出行请注意安全。"
        return item("今日天气", link="https://yunxi.example/today", pubDate=time, description=text)

    serve(source := add(), bulletin(MORNING, "有大雾"))
    site.pages["/feed"] = rss(bulletin(NEXT_DAY, "有暴雨"))
    haul = poll(source).haul
    assert (haul.new, haul.updated) == (1, 0)
    assert "Both are kept" in haul.notes[0]


def test_two_feeds_of_one_site_may_number_their_items_alike(store, add, serve):
    feeds = {name: add(f"/{name}") for name in ("news", "sport")}
    for ending, counts in {"": (2, 0), MORE: (0, 2)}.items():
        for name, source in feeds.items():
            texts = {n: prose(name + n) + ending for n in "12"}
            items = (item("快讯", guid=n, pubDate=MORNING, description=texts[n]) for n in texts)
            assert serve(source, *items) == counts
    assert stored(store) == sorted(prose(name + n) + MORE for name in feeds for n in "12")


def test_an_aggregators_link_leaves_the_outlets_article_alone(store, add, serve):
    head = {"link": "https://yunxi.example/a/1", "pubDate": MORNING}
    outlet, aggregator = add(), add("/all", name="今日聚合")
    serve(outlet, item(description=WATER, **head))
    assert serve(aggregator, item(description="点击查看", **head)) == (1, 0)
    assert serve(outlet, item(description=WATER + MORE, **head)) == (0, 1)
    assert stored(store) == sorted(["点击查看", WATER + MORE])


@pytest.mark.parametrize(
    "marks",
    [
        {"guid": "urn:poll:{}", "link": "https://yunxi.example/a/1"},
        {"guid": "urn:poll:{}"},
        {"link": "https://mp.example/s?src=11&signature={}"},
    ],
)
def test_an_id_that_changes_at_each_poll_adds_no_copy(store, add, serve, marks):
    def at_poll(number):
        own = {name: mark.format(number) for name, mark in marks.items()}
        return item(description=WATER, pubDate=MORNING, **own)

    source = add()
    assert [serve(source, at_poll(n)) for n in range(3)] == [(1, 0), (0, 0), (0, 0)]
    assert serve(anew := add("/moved"), at_poll(3)) == (0, 0)
    (article_id,) = articles_in(store)
    delete_article(store, article_id)
    assert serve(source, at_poll(4)) == serve(anew, at_poll(5)) == (0, 0)


def test_items_that_only_a_parameter_tells_apart_are_two_while_both_are_listed(store, add, serve):
    links = [f"https://yunxi.example/notice?id={n}" for n in range(3)]
    first, second, third = (item("停水通知", link=link) for link in links)
    serve(source := add(), first)
    assert serve(source, second, first) == serve(source, third, second) == (1, 0)
    assert stored(store, "url") == links
    delete_article(store, links[2])
    assert serve(source, third) == (0, 0)


def test_new_options_reach_the_stored_articles_and_revive_none(store, add, serve):
    kept, deleted, undone = (
        item(title, guid=f"urn:{title}", description=prose(title)) for title in "留删撤"
    )
    serve(source := add(), kept, deleted)
    serve(source, kept, deleted, undone)
    undo_import(store, past_imports(store, 1)[0][0].id, "岚")
    delete_article(store, "urn:删")
    for options in (Changes(name="云溪发布"), Changes(category="本地")):
        change_subscription(store, AllowList(), source.id, options)
        assert serve(source, kept, deleted, undone) == (0, 1)
    ((article, _),) = articles_in(store).values()
    assert (article.id, article.source, article.category) == ("urn:留", "云溪发布", "本地")


FILES = {
    "given.jsonl": [{"id": "20261229001", "source": "云溪日报", "content": prose("given")}],
    "numbered-a.jsonl": [{"id": 48213, "source": "甲报", "content": prose("a")}],
    "numbered-b.jsonl": [{"id": 48213, "source": "乙报", "content": prose("b")}],
    "repeated.jsonl": [{"id": "twice", "source": n, "content": prose(n)} for n in "丙丁"],
    "undated.jsonl": [{"content": prose("undated"), "time": ""}],
    "comment.jsonl": [{"cid": "c-1", "aweme_id": "v-1", "text": prose("comment")}],
    "thread.jsonl": [{"cid": f"t-{n}", "aweme_id": "v-2", "text": prose(n)} for n in range(3)],
    "unclean.jsonl": [{"content": f"Cafe\u0301停\x08水{prose('unclean')}", "source": "戊\x0f报"}],
    "zero.jsonl": [{"content": prose("zero"), "time": "1970-01-01 08:00"}],
    "emoticon.jsonl": [{"title": '好<img alt="[赞]">', "text": prose("face"), "writer": "岚"}],
    "profile.jsonl": [{"text": prose("profile"), "name": "岚", "href": "https://a.example/u/7"}],
    "forum.jsonl": [{"内容": "何时来水", "详细内容": prose("forum"), "发帖人": "岚"}],
    "telegram.jsonl": [
        {
            "date": "2024-03-01T01:30:00",
            "date_unixtime": "1709253000",
            "from": "云溪快讯",
            "text": [prose("pieces"), {"type": "bold", "text": "停水"}],
        }
    ],
}


class TestWhatTheReleaseStored:
    @pytest.fixture
    def store(self, new_store):
        return new_store()

    @pytest.fixture
    def emptied(self):
        """The release must be the first to open the store."""

    def test_is_neither_doubled_nor_revived(
        self, store, site, serve, tingchao, engine_url, tmp_path
    ):
        def feed(signature, ending=""):
            signed = f"https://mp.example/s?signature={signature}"
            return [
                item("编号", guid="1", description=WATER + ending),
                item("签名", link=signed, pubDate=MORNING, description=MILK),
                item("无号", pubDate=MORNING, description=prose("bare") + ending),
                item("已删", guid="urn:deleted", description=METRO),
            ]

        (folder := tmp_path / "files").mkdir()
        for name, rows in FILES.items():
            (folder / name).write_text(json_lines(rows), "utf-8")
        (folder / "saved.xml").write_text(rss(item("存档", guid="7", description=prose("saved"))))
        site.pages["/feed"] = rss(*feed("a"))
        release = checkout(tmp_path / "release", SECOND_RELEASE)
        script = Path(__file__).with_name("collected_by_release.py")
        settings = {"es_url": engine_url, "index": store.prefix, "private_addresses": site.place}
        run_released(release, script, folder, f"{site.url}/feed", **settings)
        delete_article(store, "urn:deleted")
        ids = set(articles_in(store))
        assert len(ids) == sum(map(len, FILES.values())) + 1 + 3

        (source,) = all_sources(store)
        change_subscription(store, AllowList(), source.id, Changes(name="云溪发布"))
        assert serve(source, *feed("a")) == (0, 3)
        assert serve(source, *feed("b", MORE)) == (0, 2)
        mended = [FILES["undated.jsonl"][0] | {"time": MORNING}]
        (folder / "undated.jsonl").write_text(json_lines(mended), "utf-8")
        assert tingchao("index", str(folder)).stdout.startswith("0 new")
        assert tingchao("index", str(folder)).stdout.startswith("0 new, 0 updated")
        assert set(articles_in(store)) == ids
        times = (each.published_at for each, _ in articles_in(store).values())
        assert min(filter(None, times)).year > 1970
