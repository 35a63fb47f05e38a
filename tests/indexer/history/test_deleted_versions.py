"""A deleted article leaves none of the versions that imports overwrote."""

import gzip

import pytest

from engine.gateway import put_action
from indexer.history.recording import Recording
from indexer.history.undoing import undo_import
from indexer.upkeep import backup
from indexer.upkeep.restore import Backup
from indexer.writing.index_writer import IndexWriter
from indexer.writing.removing import delete_old
from indexer.writing.writer import delete_article, write_articles
from tests.searching import story
from tests.stored import articles_in, documents_in
from tingchao.jobs import clean_up

pytestmark = pytest.mark.slow


def imported(store, title, names="ab"):
    articles = [each for name in names for each in story(name, title=title, source=f"{name}网")]
    write_articles(store, articles, recording := Recording(store, "api"))
    return recording.id


def versions_in(store):
    articles = (each["article"] for each in documents_in(store, "replaced").values())
    return sorted((each["id"], each["title"]) for each in articles if each)


def titles_in(store):
    return {id_: article.title for id_, (article, _) in articles_in(store).items()}


def put_as_format_2(store, versions):
    store.engine.bulk(
        put_action(
            store.index("replaced"), id_, {k: each[k] for k in each.keys() - {"article_key"}}
        )
        for id_, each in versions.items()
    )


def die(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize("way", ["singly", "by query", "by retention", "of format 2"])
def test_versions_go_with_their_article_and_the_others_can_still_be_undone(store, tingchao, way):
    _, second, third = (imported(store, title) for title in "一二三")
    if way == "of format 2":
        put_as_format_2(store, documents_in(store, "replaced"))
    if way == "by query":
        assert tingchao("delete", "--source", "a网", "--yes").exit_code == 0
    elif way == "by retention":
        delete_old(store, 1, lambda _: ["b-0"], lambda *_: None)
    else:
        delete_article(store, "a-0")
    assert versions_in(store) == [("b-0", "一"), ("b-0", "二")]

    undo_import(store, second, "岚")
    undo_import(store, third, "岚")
    assert titles_in(store) == {"b-0": "一"}


def test_a_killed_deletion_strands_no_version_and_misleads_no_undo(store, monkeypatch):
    first, second = imported(store, "一", "a"), imported(store, "二")
    third = imported(store, "三", "b")
    undo_import(store, first, "岚")
    with monkeypatch.context() as patch:
        patch.setattr(IndexWriter, "delete", die)
        with pytest.raises(KeyboardInterrupt):
            delete_article(store, "b-0")
        assert versions_in(store) == []
        undo_import(store, third, "岚")
        with pytest.raises(KeyboardInterrupt):
            undo_import(store, second, "岚")
    undo_import(store, second, "岚")
    assert titles_in(store) == {"b-0": "三"}


def test_what_format_2_left_is_neither_backed_up_nor_restored_nor_kept(
    store, new_store, tmp_path, monkeypatch
):
    imported(store, "密", "ac")
    imported(store, "一", "b")
    last = imported(store, "二", "abc")
    versions = documents_in(store, "replaced")
    delete_article(store, "a-0")
    delete_article(store, "c-0")
    imported(store, "新", "c")
    put_as_format_2(store, versions)

    backup.back_up(store, tmp_path / "new")
    assert "密".encode() not in gzip.decompress((tmp_path / "new").read_bytes())

    monkeypatch.setattr(
        backup, "stored_versions", lambda _: [(v, False) for v in versions.values()]
    )
    backup.back_up(store, tmp_path / "old")
    Backup(tmp_path / "old").restore(restored := new_store())
    assert versions_in(restored) == [("b-0", "一")]

    clean_up(store, lambda *_: None)
    assert versions_in(store) == [("b-0", "一")]
    assert all(each["article_key"] for each in documents_in(store, "replaced").values())
    undo_import(store, last, "岚")
    assert titles_in(store) == {"b-0": "一", "c-0": "新"}
