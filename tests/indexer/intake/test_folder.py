import io
import json
import os
import stat
from pathlib import Path

import pytest

from corpus.article import Article
from indexer.files import ReadOptions, read_articles
from indexer.history.records import past_imports
from indexer.history.set_aside import count_rejects, set_aside_lines
from indexer.history.undoing import undo_import
from indexer.intake.folder.endings import ending_of
from indexer.intake.folder.watching import Watcher
from indexer.intake.sources.overview import status_of
from indexer.intake.sources.records import find_source
from indexer.writing.blocklist import block
from indexer.writing.writer import delete_article
from tests.stored import articles_in

CSV_ROWS = ["标题,正文\n", '甲,"两行\n的""正文""\n"\n', '乙,5"屏\n', '"丙,丁",完\r\n']
JSON_ROWS = [json.dumps({"title": title}, ensure_ascii=False) + "\n" for title in "甲乙"]


class Folder:
    """A crawler's folder, a watcher of it, and a clock that moves only when it is told to."""

    def __init__(self, store, path):
        self.store, self.path, self.now = store, path, 0
        self.before = set(articles_in(store))
        self.restart()

    def restart(self):
        self.watcher = Watcher(self.store, self.path, ReadOptions(), lambda: self.now)

    def append(self, name, data):
        with (self.path / name).open("ab") as file:
            file.write(data if isinstance(data, bytes) else data.encode())
        return self.after(1)

    def after(self, seconds):
        self.now += seconds
        return self.watcher.scan()

    def articles(self):
        stored = articles_in(self.store)
        return {id_: article for id_, (article, _) in stored.items() if id_ not in self.before}

    def texts(self):
        return sorted(each.title + each.content for each in self.articles().values())

    def status(self):
        return status_of(self.store, find_source(self.store, self.watcher.source.id))


@pytest.fixture
def folder(store, tmp_path):
    return Folder(store, tmp_path)


@pytest.mark.parametrize(("suffix", "rows"), [(".csv", CSV_ROWS), (".jsonl", JSON_ROWS)])
@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_wherever_a_file_is_cut_only_its_whole_rows_count(suffix, rows, encoding):
    data = "".join(rows).encode(encoding)
    ends = [len("".join(rows[:count]).encode(encoding)) for count in range(len(rows) + 1)]
    if suffix == ".jsonl":  # An object is whole without its line break.
        ends += [end - 1 for end in ends[1:]]
    for cut in range(len(data) + 1):
        whole = ending_of(io.BytesIO(data[:cut]), suffix, ReadOptions()).whole
        assert whole == max(end for end in ends if end <= cut)


def test_a_file_that_grows_in_pieces_ends_up_as_if_imported_whole(folder):
    data, new = "".join(CSV_ROWS).encode(), 0
    for start in range(0, len(data), 13):
        hauls = folder.append("posts.csv", data[start : start + 13])
        assert not any(each.unchanged or each.rejected for each in hauls.values())
        new += sum(each.new for each in hauls.values())
        folder.restart()
    whole = [each for each in read_articles([folder.path], ReadOptions()) if type(each) is Article]
    assert folder.articles() == {each.id: each for each in whole}
    assert (new, folder.after(1000)) == (3, {})


def test_a_last_row_with_no_end_is_waited_for_and_replaced_if_it_grows(folder):
    folder.append("news.csv", "标题,正文\n一,整行\n二,写到")
    folder.after(50)
    assert folder.texts() == ["一整行"]
    folder.after(20)
    assert folder.texts() == ["一整行", "二写到"]
    folder.append("news.csv", "一半\n三,末行")
    folder.after(70)
    folder.append("news.csv", "\n")
    assert folder.texts() == ["一整行", "三末行", "二写到一半"]


def test_half_a_page_is_completed_in_place(folder):
    opening = "抢修人员连夜更换了破损的主管道，沿线小区的水压已经恢复正常。"
    folder.append("pages.csv", f"标题,链接,正文\n通报,https://yunxi.example/7,{opening}")
    folder.after(70)
    folder.append("pages.csv", "完。\n")
    assert folder.texts() == [f"通报{opening}完。"]


def test_growth_leaves_old_rows_alone_and_a_rewrite_reads_all(store, folder):
    folder.append("a.jsonl", '{"id": "w-1", "title": "删掉"}\n{"id": "w-2"}\n')
    delete_article(store, "w-1")
    folder.append("a.jsonl", '{"id": "w-3", "title": "新增"}\n{"id": "w-4", "ti')
    assert folder.texts() == ["新增"]
    comment, row = set_aside_lines(store, folder.watcher.source.id)
    assert comment.startswith("# a.jsonl, line 2: ")
    assert json.loads(row) == {"id": "w-2"}

    (folder.path / "a.jsonl").write_text('{"id": "w-3", "title": "改写"}\n')
    folder.after(1)
    assert folder.texts() == ["改写"]
    assert [each.headline for each in folder.status().recent] == ["改写"]


def test_every_rejected_row_is_set_aside_and_kept_through_an_undo(store, folder):
    folder.append("many.jsonl", '{"title": "唯一"}\n' + '{"id": "无正文"}\n' * 1_200)
    (past,), _ = past_imports(store, 1)
    assert (past.rejected, count_rejects(store, past.id)[0]) == (1_200, 1_200)
    undo_import(store, past.id, "岚")
    assert folder.status().set_aside == 1_200


def test_a_kill_before_the_mark_moves_loses_and_doubles_nothing(folder):
    def kill():
        raise KeyboardInterrupt

    (folder.path / "k.jsonl").write_text('{"title": "中途被杀"}\n')
    with pytest.raises(KeyboardInterrupt):
        folder.watcher.scan(on_batch=kill)
    folder.restart()
    assert folder.after(1)["k.jsonl"].unchanged == 1
    assert folder.texts() == ["中途被杀"]


def test_a_file_of_which_no_row_goes_in_is_read_again_with_other_options(store, folder):
    folder.append("dates.csv", "标题,时间\n日期两可,01/02/2024\n")
    assert (folder.texts(), folder.status().state) == ([], "retrying")
    Watcher(store, folder.path, ReadOptions(date_order="dmy")).scan()
    assert (folder.texts(), folder.status().state) == (["日期两可"], "ok")


def test_an_unreadable_file_fails_the_folder_until_it_is_gone(folder):
    folder.append("scan.csv", b"%PDF-1.7\n")
    folder.append("good.jsonl", '{"title": "照常导入"}\n')
    folder.after(1)
    assert (folder.texts(), folder.status().state) == (["照常导入"], "failing")
    assert folder.status().error.startswith("scan.csv: ")
    (folder.path / "scan.csv").unlink()
    folder.after(1)
    assert folder.status().state == "ok"


def test_a_growing_file_is_one_import_and_goes_on_after_its_undo(store, tmp_path):
    folder = Folder(store, tmp_path)
    block(store, "author", "福利君", "岚")
    folder.append("undone.jsonl", '{"title": "抽奖", "author": "福利君"}\n{"title": "子"}\n')
    folder.append("undone.jsonl", '{"title": "丑"}\n')
    (past,), _ = past_imports(store, 1)
    assert (past.way, past.new, past.blocked) == ("folder", 2, 1)

    undo_import(store, past.id, "岚")
    folder.append("undone.jsonl", '{"title": "寅"}\n')

    assert folder.texts() == ["寅"]
    assert [(each.state, each.new) for each in past_imports(store, 2)[0]] == [
        ("finished", 1),
        ("undone", 2),
    ]


def test_another_accounts_link_does_not_get_our_files_imported(
    folder, tmp_path_factory, monkeypatch
):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    for name, row in zip(("ours.jsonl", "theirs.jsonl"), JSON_ROWS, strict=True):
        (elsewhere / name).write_text(row)
        (folder.path / name).symlink_to(elsewhere / name)
    lstat = Path.lstat

    def as_if_given_away(path):  # Only root could really do that.
        found = list(lstat(path))
        found[stat.ST_UID] += path.name == "theirs.jsonl"
        return os.stat_result(found)

    monkeypatch.setattr(Path, "lstat", as_if_given_away)
    folder.after(1)
    assert folder.texts() == ["甲"]
    assert "theirs.jsonl: It is another account's link" in str(folder.watcher.failure())
