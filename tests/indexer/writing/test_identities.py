"""Which rows are articles that are stored already."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from benchmarks.released import checkout
from indexer.files import Notice, Place, ReadOptions, read_entries
from indexer.files.articles import entry_from_record
from indexer.intake.kafka.messages import articles_cargo
from indexer.intake.remembered import memory_of
from indexer.writing import batches, importer, writer
from indexer.writing.identities import Identities
from indexer.writing.importer import import_articles
from indexer.writing.known_articles import IndexShelf
from indexer.writing.writer import write_articles
from tests.feeds import item, rss
from tests.reading import METRO, MILK, WATER, json_lines
from tests.released import run_released
from tests.searching import prose
from tests.stored import articles_in

MORE = "新增：送水车将继续值守。"


@pytest.fixture(scope="module")
def shared_store(new_store):
    return new_store()


class Desk:
    """Imports files, and sees only the articles that came after it did."""

    def __init__(self, store, folder):
        self.store, self.folder, self._before = store, folder, set(articles_in(store))

    def imports(self, *files, **options):
        paths = [self.folder / f"{number}.dat" for number in range(len(files))]
        for path, file in zip(paths, files, strict=True):
            path.write_text(file if isinstance(file, str) else json_lines(file), "utf-8")
        memory, reports = memory_of(self.store, ReadOptions().zone), []
        entries = read_entries(paths, ReadOptions(**options), memory=memory)
        done = import_articles(self.store, entries, on_report=reports.append, workers=1)
        self.notices = "\n".join(each.message for each in reports if isinstance(each, Notice))
        return done.new, done.updated, done.unchanged

    def stored(self, field):
        found = (
            article
            for id_, (article, _) in articles_in(self.store).items()
            if id_ not in self._before
        )
        return sorted(getattr(article, field) for article in found)


@pytest.fixture
def desk(shared_store, tmp_path):
    return Desk(shared_store, tmp_path)


def test_unchanged_rows_are_not_prepared_again(desk, monkeypatch):
    rows = [{"id": f"again-{n}", "content": prose(f"again{n}")} for n in range(4)]
    assert desk.imports(rows) == (4, 0, 0)
    prepared, prepare_all = [], batches.prepare_all

    def watched(articles, *others):
        prepared.extend(each.id for each in articles)
        return prepare_all(articles, *others)

    monkeypatch.setattr(batches, "prepare_all", watched)
    rows[2]["likes"] = 7
    assert desk.imports(rows) == (0, 1, 3)
    assert prepared == ["again-2"]


def test_a_row_like_the_stored_article_still_overrules_a_version_on_its_way(shared_store):
    old, new = (
        entry_from_record({"id": "back", "content": text}, ReadOptions()) for text in (WATER, MILK)
    )
    identities = Identities(IndexShelf(shared_store))
    first, _ = identities.changing([old, new], [False, False])
    write_articles(shared_store, [first])
    identities.written(1)
    assert identities.changing([old], [True]) == [old.article]


@pytest.mark.parametrize("numbers", [range(101, 121), (507, 530, 8011), (48213,)])
def test_two_files_that_number_their_rows_alike_keep_both(desk, numbers):
    files = [[{"id": n, "content": prose(f"{name}{n}")} for n in numbers] for name in "abc"]
    count = len(numbers)
    assert desk.imports(*files[:2]) == (2 * count, 0, 0)
    assert desk.imports(files[2]) == (count, 0, 0)
    assert "another" in desk.notices
    assert desk.imports(*files) == (0, 0, 3 * count)
    assert desk.stored("content") == sorted(row["content"] for file in files for row in file)


def test_an_edit_under_a_small_id_is_an_update_and_another_text_is_reported(desk):
    desk.imports([{"id": 7001, "content": WATER}, {"id": "n1", "content": MILK}])
    assert desk.imports(
        [{"id": 7001, "content": WATER + MORE}, {"id": "n1", "content": MILK + MORE}]
    ) == (0, 2, 0)
    assert "wholly different" not in desk.notices
    assert desk.imports([{"id": "n1", "content": METRO}]) == (0, 1, 0)
    assert "wholly different text: 1, the first 'n1'" in desk.notices


@pytest.fixture(params=["file", "api", "kafka"])
def send(request, desk, client_of):
    """Gives the counts of new, updated and unchanged articles, and sets the desk's notices."""

    def post(rows):
        receipt = client_of(desk.store).post("/api/articles", json=rows).json()
        desk.notices = "\n".join(receipt["warnings"])
        stored = articles_in(desk.store)
        assert [stored[each][0].content for each in receipt["ids"]] == [r["content"] for r in rows]
        return receipt["new"], receipt["updated"], receipt["unchanged"]

    def consume(rows):
        cargo = articles_cargo(desk.store, ReadOptions())
        haul = cargo.write([cargo.read(row, Place("topic"), None) for row in rows])
        desk.notices = "\n".join(haul.notes)
        return haul.new, haul.updated, haul.unchanged

    return {"file": desk.imports, "api": post, "kafka": consume}[request.param]


def test_an_id_means_something_only_within_its_source(desk, send, request):
    def row(source, content):
        return {"id": f"20261229001-{request.node.name}", "source": source, "content": content}

    assert send([row("云溪日报", WATER)]) == (1, 0, 0)
    assert send([row("临江体育", METRO)]) == (1, 0, 0)
    assert "Both are kept" in desk.notices
    assert send([row("云溪日报", WATER)]) == send([row("临江体育", METRO)]) == (0, 0, 1)
    ids = desk.stored("id")

    assert send([row("临江体育", MILK)]) == (0, 1, 0)
    assert send([row("云溪日报社", WATER + MORE)]) == (0, 1, 0)
    assert (desk.stored("id"), desk.stored("content")) == (ids, sorted([MILK, WATER + MORE]))


def test_a_mended_date_doubles_nothing_and_the_old_row_does_not_take_it_away(desk, send, request):
    row = {"content": prose(request.node.name), "author": "小舟"}
    assert send([row]) == (1, 0, 0)
    ids, mended = desk.stored("id"), row | {"time": "2021-01-15T08:36:00Z"}
    assert send([mended]) == (0, 1, 0)
    assert send([mended]) == send([row]) == (0, 0, 1)
    assert desk.stored("id") == ids
    assert desk.stored("published_at") == [datetime(2021, 1, 15, 8, 36, tzinfo=UTC)]
    assert send([row | {"time": "2021-01-16T08:36:00Z"}]) == (1, 0, 0)


def test_a_comment_does_not_take_its_videos_id(desk, send, request):
    video, comment = (f"{kind}-{request.node.name}" for kind in ("video", "comment"))
    send([{"aweme_id": video, "content": WATER}])
    assert send([{"cid": comment, "aweme_id": video, "content": "什么时候来水"}]) == (1, 0, 0)
    assert desk.stored("id") == [comment, video]


def test_an_id_that_another_writer_takes_meanwhile_is_not_overwritten(desk, monkeypatch):
    ours, theirs = (
        entry_from_record({"id": "raced", "source": source, "content": text}, ReadOptions())
        for source, text in (("云溪日报", WATER), ("临江体育", METRO))
    )
    prepare_all = writer.prepare_all

    def overtaken(*arguments):
        monkeypatch.undo()
        writer.write_entries(desk.store, [theirs])
        return prepare_all(*arguments)

    monkeypatch.setattr(writer, "prepare_all", overtaken)
    written = writer.write_entries(desk.store, [ours])
    assert desk.stored("content") == sorted([WATER, METRO])
    assert articles_in(desk.store)[written.ids[0]][0].content == WATER


def test_saved_feeds_and_a_dry_run_follow_the_rule_of_polls(desk, tingchao):
    link = "https://yunxi.example/latest"
    feeds = [
        rss(item("停水", link=link, description=WATER)),
        rss(item("地铁", link=link, description=METRO)),
        rss(item("停水", link=link, guid="urn:anew", description=WATER)),
    ]
    assert [desk.imports(each) for each in feeds] == [(1, 0, 0), (1, 0, 0), (0, 0, 1)]
    assert desk.imports(*feeds) == (0, 0, 3)
    paths = map(str, sorted(desk.folder.iterdir()))
    printed = tingchao("index", "--dry-run", *paths).stdout.splitlines()
    assert sorted({json.loads(line)["id"] for line in printed}) == desk.stored("id")


def test_a_page_crawled_again_updates_its_article(desk):
    page = {"url": "https://example.com/a", "title": "恢复供水", "time": "2021-01-15 08:36"}
    desk.imports([page | {"content": WATER}])
    first_id = desk.stored("id")
    later = page | {"content": WATER + MORE, "time": "2021-01-15 10:00"}
    assert desk.imports([later]) == (0, 1, 0)
    assert desk.imports([later], [later | {"content": ""}]) == (0, 0, 2)
    assert (desk.stored("id"), desk.stored("content")) == (first_id, [WATER + MORE])


def test_a_page_that_comes_twice_in_one_import_is_one_article(desk, monkeypatch):
    monkeypatch.setattr(importer, "ENTRIES_AT_ONCE", 1)
    monkeypatch.setattr(batches, "BATCH_ARTICLES", 10)
    page = {"url": "https://example.com/b", "title": "青禾回应"}
    assert desk.imports([page | {"content": MILK}, page | {"content": MILK + MORE}]) == (1, 1, 0)
    assert desk.stored("content") == [MILK + MORE]


def test_distinct_articles_that_share_a_url_stay_apart(desk):
    def at(path, **fields):
        return {"url": f"https://example.com/{path}", "title": "通知"} | fields

    first = [
        at("list", title="停水", content=WATER),
        at("untitled", title="", content=WATER),
        at("daily", content=WATER, date="2021-01-15"),
        at("signed", content="支持", author="甲"),
        at("reprint", content=WATER, source="云溪日报"),
        *(at("thread", content=f"第{number}楼：什么时候来水") for number in range(8)),
        *(at("pair", content=f"第{number}楼：什么时候来水") for number in range(2)),
    ]
    second = [
        at("list", title="停电", content=WATER),
        at("untitled", title="", content=WATER + MORE),
        at("daily", content=METRO, date="2021-01-16"),
        at("signed", content="支持", author="乙"),
        at("reprint", content=WATER, source="临江晚报"),
        at("thread", content="第9楼：什么时候来水"),
        at("pair", content="第9楼：什么时候来水"),
    ]
    assert desk.imports(first) == (len(first), 0, 0)
    assert desk.imports(second) == (len(second), 0, 0)
    assert desk.imports(first, second) == (0, 0, len(first + second))


def test_a_corrected_column_replaces_the_articles_and_is_remembered(desk):
    table = f"正文,甲,乙,日期\n{prose(1)},云溪日报,小舟,25/02/2024\n"
    table += f"{prose(2)},临江晚报,小林,01/02/2024\n"
    assert desk.imports(table) == (2, 0, 0)
    ids = desk.stored("id")
    assert desk.imports(table, columns={"甲": "author"}) == (0, 2, 0)
    assert desk.imports(table, columns={"乙": "author", "甲": "source"}, zone=UTC) == (0, 2, 0)
    assert desk.imports(table) == (0, 2, 0)
    assert desk.imports(table) == (0, 0, 2)
    assert "乙=author, 甲=source" in desk.notices
    assert (desk.stored("id"), desk.stored("source")) == (ids, ["临江晚报", "云溪日报"])

    assert desk.imports(table, forget=True) == (0, 2, 0)
    assert desk.imports(table) == (0, 0, 2)
    assert "chose before" not in desk.notices


def test_a_remembered_order_of_dates_yields_to_a_files_own(desk):
    desk.imports(f"内容,date\n{prose(3)},01/02/2024\n", date_order="dmy")
    desk.imports(f"内容,date\n{prose(14)},13/02/2024\n")
    desk.imports(f"内容,date\n{prose(4)},03/04/2024\n")
    desk.imports(f"内容,date\n{prose(5)},05/06/2024\n{prose(6)},05/26/2024\n")
    days = [f"{each.astimezone(ReadOptions().zone):%m-%d}" for each in desk.stored("published_at")]
    assert days == ["02-01", "02-13", "04-03", "05-06", "05-26"]


def test_rows_that_a_poor_reading_made_one_come_apart(desk):
    table = "text,丙,时间\n同样的一句话,小舟,昨天\n同样的一句话,小林,昨天\n"
    assert desk.imports(table, crawled_at=datetime(2021, 1, 16, tzinfo=UTC))[0] == 1
    assert desk.imports(table, columns={"丙": "author"}) == (1, 1, 0)
    assert desk.imports(table) == (0, 0, 2)
    assert desk.stored("author") == ["小林", "小舟"]


def test_vouching_for_row_numbers_later_doubles_nothing(desk):
    table = f"id,全文\n1,{prose(7)}\n2,{prose(8)}\n"
    desk.imports(table)
    assert desk.imports(table, columns={"id": "id"}) == (0, 2, 0)
    assert desk.imports(f"id,全文\n1,{prose(9)}\n", columns={"id": "id"}) == (1, 0, 0)
    # A remembered choice does not vouch for the next file.
    assert desk.imports(f"id,全文\n1,{prose(10)}\n") == (1, 0, 0)


READ_BETTER = {
    "mapped.csv": f"帖文,发帖人\n{prose(15)},小舟\n",
    "summary.jsonl": json_lines([{"title": "恢复供水", "digest": WATER}]),
    "time.csv": f"正文,刊出,发帖人\n{MILK},2021-01-15 08:36,小舟\n",
    "device.csv": f"text,source,video_url\n{METRO},iPhone客户端,无\n",
    "marks.jsonl": json_lines([{"title": "云溪<em>停水</em>通知", "time": "昨天"}]),
    "handle.csv": f"ID,视频ID,视频描述\nriver88,k1,{prose(11)}\n",
    "epoch.csv": f"text,create_time,create_date_time\n"
    f"{prose(12)},1610699773,2021-01-15T08:36:13+08:00\n",
    "break.csv": f"标题,来源,正文\n甲,云溪日报,{prose(13)}\n{MILK}\n",
    "accent.csv": f"标题,正文\nCafe\u0301 开业,{prose(16)}\n",
    "numbered.csv": "id,正文\n" + "".join(f"{n},{prose(n)}\n" for n in range(101, 121)),
}


@pytest.mark.slow
def test_what_the_release_imported_is_updated_by_a_better_reading(
    store, engine_url, tingchao, tmp_path
):
    (folder := tmp_path / "files").mkdir()
    for name, content in READ_BETTER.items():
        (folder / name).write_text(content, "utf-8")
    script = Path(__file__).with_name("imported_by_release.py")
    release = checkout(tmp_path / "release")
    assert run_released(release, script, folder, es_url=engine_url, index=store.prefix) == "29\n"
    ids = set(articles_in(store))

    assert tingchao("index", str(folder)).stdout.startswith("0 new, 29 updated, 0 unchanged")
    assert tingchao("index", str(folder)).stdout.startswith("0 new, 0 updated, 29 unchanged")
    assert set(articles_in(store)) == ids
    assert articles_in(store)["river88"][0].extra == {"ID": "river88"}


def test_a_posted_page_updates_its_article(client_of, shared_store):
    page, client = {"url": "https://example.com/c", "title": "地铁开通"}, client_of(shared_store)
    first = client.post("/api/articles", json=[page | {"content": METRO}]).json()
    again = client.post("/api/articles", json=[page | {"content": MILK}]).json()
    assert (again["updated"], again["ids"]) == (1, first["ids"])
    assert "wholly different" in again["warnings"][0]
