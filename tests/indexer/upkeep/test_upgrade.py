"""What the released commit stored opens in today's code: live, upgraded, and from its backup."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.released import SECOND_RELEASE, checkout
from corpus.article import Article
from engine import lease
from engine.errors import DiskFull
from engine.jobs import Job, job_statuses, run_if_due
from engine.upgrade import UpgradePending, pending_upgrade
from indexer.upkeep import backup, copying, rebuild
from indexer.upkeep.restore import Backup
from indexer.upkeep.status import status_of
from indexer.writing.writer import delete_article, write_articles
from monitoring import monitors
from monitoring.plans import Plan
from monitoring.rules import Alerts
from monitoring.status import status_of as status_of_monitor
from recommend.bookmarks import bookmark_page
from search.service import Service
from tests.released import run_released
from tests.searching import ids_of, prose, story
from tests.stored import articles_in, documents_in, mark_as, stories_in
from tingchao.jobs import clean_up, upgrade

ARTICLES = [
    *story("a", 3, source="云溪日报"),
    *story("b", 2, minutes=10),
    *story("c", minutes=20, tags=("供水",), extra={"转发": "1.2万"}),
    *story("unread", 2, minutes=30),
    Article(title="云溪 Nova 60 发布", content=f"#新机# {prose('derived id')}[赞]"),
]
STORIES = [
    [ARTICLES[-1].id],
    ["a-0", "a-2"],
    ["a-1"],
    ["b-0", "b-1", "c-0"],
    ["unread-0", "unread-1"],
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return checkout(tmp_path_factory.mktemp("release"))


@pytest.fixture
def released_day(release, store, engine_url, tmp_path):
    """Fills `store`, and gives the backup file."""
    articles, file = tmp_path / "articles.jsonl", tmp_path / "released.backup"
    articles.write_text("\n".join(each.model_dump_json() for each in ARTICLES), "utf-8")
    script = Path(__file__).with_name("written_by_release.py")
    run_released(release, script, articles, file, es_url=engine_url, index=store.prefix)
    return file


def assert_whole(store):
    service = Service(store)
    assert stories_in(store) == sorted(STORIES)
    assert {id_: article for id_, (article, _) in articles_in(store).items()} == {
        each.id: each for each in ARTICLES
    }
    assert ids_of(service, q="云溪") == {each.id for each in ARTICLES}
    assert ids_of(service, q="nova") == {ARTICLES[-1].id}
    (monitor,) = monitors.list_monitors(service)
    assert status_of_monitor(service, monitor).new_stories == 1
    assert ids_of(service, new_after=monitor.delivered) == {"unread-0", "unread-1"}
    assert len(documents_in(store, "events")) == 2
    assert [each.article.id for each in bookmark_page(store, "reader").articles] == ["b-0"]
    assert write_articles(store, ARTICLES) == {"unchanged": len(ARTICLES)}


@pytest.mark.slow
def test_a_released_installation_opens_live_upgraded_and_from_its_backup(
    released_day, store, new_store, client
):
    file = released_day
    service = Service(store)
    assert_whole(store)
    assert client.get("/api/articles/a-0/related").status_code == 200
    assert "索引等待升级" in client.get("/").text
    with pytest.raises(UpgradePending, match="0% done"):
        service.snapshots.read_latest(lambda snapshot: snapshot.require("tones", "Tone"))

    # Copies join the stories of the old index, and the records take today's fields.
    edited = ARTICLES[-1].model_copy(update={"id": "copy", "title": "转载：云溪 Nova 60 发布"})
    write_articles(store, [edited])
    assert sorted([ARTICLES[-1].id, "copy"]) in stories_in(store)
    for query in ('"nova 60 发布"', 'title:"Nova 60"', "云溪 NEAR/3 nova -source:云溪日报"):
        assert ids_of(service, q=query) == {ARTICLES[-1].id, "copy"}
    assert ids_of(service, q="tag:供水|来源:云溪*") == {"a-0", "a-1", "a-2", "c-0"}
    with pytest.raises(UpgradePending, match="The field content"):
        ids_of(service, q="content:云溪")
    delete_article(store, "copy")
    with pytest.raises(UpgradePending, match="tone"):
        monitors.create_monitor(service, Plan(name="新", q="新"), Alerts(only_negative=True))
    monitors.delete_monitor(service, monitors.create_monitor(service, Plan(name="新", q="新")).id)

    assert run_if_due(store, Job("upgrade", 60, lambda progress: upgrade(store, progress)))
    assert [(job.state, job.error) for job in job_statuses(store)] == [("ok", None)]
    assert not status_of(store).needs_rebuild
    assert service.snapshots.read_latest(lambda snapshot: snapshot.format.has("tones"))
    assert "升级" not in client.get("/").text
    assert ids_of(service, q="Nova60发布") == {ARTICLES[-1].id}
    assert_whole(store)

    restored = new_store()
    Backup(file).restore(restored)
    assert pending_upgrade(restored) is None
    assert_whole(restored)


@pytest.mark.slow
def test_copies_join_the_stories_of_format_2_before_and_after_its_upgrade(
    store, engine_url, tmp_path
):
    stored, before, after = story("a", 3)
    (file := tmp_path / "articles.jsonl").write_text(stored.model_dump_json(), "utf-8")
    release = checkout(tmp_path / "release", SECOND_RELEASE)
    run_released(release, "-m", "tingchao", "index", file, es_url=engine_url, index=store.prefix)

    write_articles(store, [before])
    assert stories_in(store) == [["a-0", "a-1"]]
    rebuild.rebuild(store)
    write_articles(store, [after])
    assert stories_in(store) == [["a-0", "a-1", "a-2"]]


def test_a_restore_keeps_the_kinds_that_its_backup_predates(store, tingchao, tmp_path, monkeypatch):
    write_articles(store, story("saved"))
    with monkeypatch.context() as earlier:
        earlier.setattr(backup, "stored_kinds", lambda: ["events", "articles"])
        backup.back_up(store, tmp_path / "old")
    write_articles(store, story("later"))
    monitor = monitors.create_monitor(Service(store), Plan(name="云溪", q="云溪"))

    said = tingchao("restore", str(tmp_path / "old"), "--replace").stdout

    assert "were kept (monitors: 1)" in said
    assert list(articles_in(store)) == ["saved-0"]
    assert monitors.list_monitors(Service(store)) == [monitor]


@pytest.fixture
def outdated(store):
    """Six turns, each with a story of two."""
    for seed in range(6):
        write_articles(store, story(seed, 2))
    mark_as(store, "articles", format=1)
    return store


@pytest.mark.slow
def test_a_killed_upgrade_carries_on_from_its_checkpoint(outdated, engine_url, monkeypatch):
    script = """if True:
        import os, signal, engine.lease, indexer.writing.batches
        engine.lease.LIFETIME, indexer.writing.batches.BATCH_ARTICLES = 1, 2
        from indexer.upkeep.rebuild import rebuild
        from tingchao.wiring import Settings, open_store
        steps = iter([0, 0, 0, signal.SIGKILL])
        if __name__ == "__main__":
            rebuild(open_store(Settings()), None, lambda _: os.kill(os.getpid(), next(steps)))
    """
    environment = os.environ | {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": outdated.prefix}
    assert subprocess.run([sys.executable, "-c", script], env=environment).returncode == -9
    lease.Lease(outdated, "rebuild").wait_until_free()
    clean_up(outdated, None)
    status = status_of(outdated)
    assert (status.upgrade.running, status.upgrade.percent) == (False, 66)
    (unfinished,) = status.building

    delete_article(outdated, "0-1")
    write_articles(outdated, story(1, 3))
    expected, read = (articles_in(outdated), stories_in(outdated)), []

    def stored_articles(*arguments):
        documents = list(copying.stored_articles(*arguments))
        read.extend(each["id"] for each in documents)
        return documents

    monkeypatch.setattr(rebuild, "stored_articles", stored_articles)
    rebuild.rebuild(outdated)

    # What came meanwhile is read with the rest, and again among the last changes.
    assert sorted(read) == ["1-2", "1-2", "4-0", "4-1", "5-0", "5-1"]
    assert outdated.live("articles").name == unfinished
    assert (articles_in(outdated), stories_in(outdated)) == expected


def test_with_no_room_the_upgrade_says_so_and_the_old_index_serves(outdated, client, monkeypatch):
    monkeypatch.setattr(rebuild, "free_bytes", lambda _: 0)
    with pytest.raises(DiskFull, match="no room"):
        rebuild.rebuild(outdated)
    run_if_due(outdated, Job("upgrade", 60, lambda progress: upgrade(outdated, progress)))

    assert "磁盘空间不足" in client.get("/status").text
    assert len(outdated.versions("articles")) == 1
    assert write_articles(outdated, story("more")) == {"new": 1}
    assert len(ids_of(Service(outdated))) == 13
