import gzip
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, timedelta

import pytest
from typer.testing import CliRunner

from accounts import audit
from accounts.callers import LOCAL
from accounts.users import add_user
from corpus.article import Article
from corpus.errors import InputError, NotFound
from corpus.mentions import Names
from corpus.mentions.adapting import adapted
from corpus.mentions.model import shipped_model
from corpus.outlets.directory import Listing
from engine.builds import live_versions
from engine.dictionary import user_words
from engine.errors import EngineError, IncompatibleData
from engine.records import Records
from es_mappings import definition_of
from indexer.files import Place, Rejection
from indexer.files.options import Choices
from indexer.history.recording import Recording
from indexer.history.set_aside import set_aside
from indexer.intake.folder.marks import FileMark
from indexer.intake.kafka.offsets import LastRead, Offsets
from indexer.intake.remembered import memory_of
from indexer.intake.subscriptions.plans import Subscription
from indexer.intake.subscriptions.saved import subscribe
from indexer.stories.decisions import merge_stories, split_article
from indexer.subjects.correcting import correct_mention
from indexer.subjects.saving import add_subject
from indexer.subjects.training import switch_mention_model
from indexer.tones.correcting import correct_tone
from indexer.upkeep.backup import back_up, stored_counts, stored_kinds
from indexer.upkeep.rebuild import rebuild
from indexer.upkeep.restore import Backup
from indexer.writing.blocklist import block
from indexer.writing.writer import write_articles
from monitoring import monitors as saved
from monitoring.briefings.rounds import run_schedules
from monitoring.briefings.schedules import Timing, set_schedule
from monitoring.channels import Address, add_channel
from monitoring.documents.letterhead import Imprint, set_imprint
from monitoring.monitors import note_look
from monitoring.plans import Plan
from monitoring.reports.contents import ReportItem
from monitoring.reports.drafts import assist_draft, keep_draft
from monitoring.reports.gathering import ReportRequest, make_report
from monitoring.spikes import Spike
from monitoring.triage import Flagging, flag_stories
from outbound import AllowList
from recommend.build import build_neighbours
from recommend.events import Event, forget_reader, record_events
from recommend.experiments import record_impression
from recommend.settings import Experiment, RecommendSettings
from search.query.outlets.entries import add_outlet
from search.query.synonyms.sets import add_sets
from search.service import Service
from search.subjects.judging import judge_waiting
from tests.fault_proxy import DROP, FaultProxy
from tests.searching import NOON, ids_of, story
from tests.stored import articles_in, documents_in, indexes_of, stories_in
from tingchao.cli import app

pytestmark = pytest.mark.slow


def with_the_usual_kinds(store):
    rebuild(store, ["云溪水务"])
    awkward = Article(id="a/b ?#é", title="標題\n\u2028😀", tags=("甲",), extra={"转发": "007"})
    write_articles(store, [*story("a", 3), *story("b"), *story("c"), awkward])
    split_article(store, "a-1")
    merge_stories(store, "b-0", "c-0")
    record_events(store, [Event(user_id="reader", item_id="a-0", timestamp=NOON)])
    return store


@pytest.fixture(scope="module")
def original(new_store):
    return with_the_usual_kinds(new_store())


def with_every_kind(store):
    """Each kind costs a restore two indexes, so only one test here has them all."""
    with_the_usual_kinds(store)
    write_articles(store, story("c", source="云溪网"), Recording(store, "api"))
    write_articles(store, story("c", source="云溪网"), Recording(store, "api"))
    block(store, "author", "每日抽奖", "岚")
    memory_of(store, UTC).keep("headers", Choices(columns={"帖.文": "content"}))
    correct_tone(store, "a-0", "positive")
    subject = add_subject(store, Names("云溪"))
    switch_mention_model(store, adapted(shipped_model(), [], []).adjustment)
    judge_waiting(store)
    correct_mention(store, subject.id, "a-0", role="main", risk="legal")
    monitor = saved.create_monitor(Service(store), Plan(name="云溪", q="云溪"))
    set_schedule(Service(store), monitor.id, "daily", Timing(), NOON)
    run_schedules(Service(store), NOON + timedelta(days=1))
    add_channel(Service(store), monitor.id, Address(kind="json", url="https://hooks.test/"))
    spike = Spike(id="s", monitor_id=monitor.id, turn=1, at=NOON, since=NOON, articles=60)
    Records(store, Spike).put(spike)
    flag_stories(Service(store), monitor.id, LOCAL, Flagging(ids=["a-0"], flag="important"))
    set_imprint(store, Imprint(issuer="云溪市网信办", next_report=7))
    draft = keep_draft(store, make_report(Service(store), ReportRequest(q="云溪")), LOCAL)
    assist_draft(store, draft.id, "advice", ReportItem(key="", text="尽快通报。"), LOCAL)
    add_sets(store, [("云溪水务", "云水")])
    add_outlet(store, Listing(name="云溪日报", domains=["yunxi.example"], tier="local"))
    write_articles(store, story("unseen"))
    user = add_user(store, "岚", "administrator", "tide and moon")
    note_look(store, user.caller, "0a", 1)
    audit.Change(store, user.caller, "split", {"id": "a-1"}).end("done")
    audit.entries(store, 1)
    source, _ = subscribe(store, AllowList(), Subscription(url="https://yunxi.example/feed"))
    set_aside(store, source.id, [Rejection(Place("item"), "It has no text.", {"id": "7"})])
    Records(store, FileMark).put(FileMark(id="0a", source=source.id, length=9))
    Records(store, Offsets).put(Offsets(id="0b", last_read={0: LastRead(offset=7)}))
    record_impression(store, Experiment(name="x", arms={"mlt": 1, "cf": 1}), "reader", ["b-0"])
    forget_reader(store, "gone")
    return store


@pytest.fixture(scope="module")
def backup_file(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("backup") / "tingchao.backup"
    back_up(original, path)
    return path


@pytest.fixture
def tingchao(engine_url):
    def run(store, *arguments):
        environment = {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": store.prefix}
        arguments = list(map(str, arguments))
        return CliRunner().invoke(app, arguments, env=environment, catch_exceptions=False).stdout

    return run


def contents_of(store):
    others = {
        (kind, record_id): document
        for kind in stored_counts(store).keys() - {"articles"}
        for record_id, document in documents_in(store, kind).items()
        if (kind, document.get("action")) != ("audit", "restore")
    }
    return articles_in(store), stories_in(store), user_words(store, store.live("articles")), others


def test_everything_that_users_stored_comes_back(new_store, tingchao, tmp_path):
    original = with_every_kind(new_store())
    assert list(stored_counts(original)) == stored_kinds(), "Give the original one of each kind."
    restored = new_store(shards=3)

    assert "articles: 7" in tingchao(original, "backup", tmp_path / "saved")
    assert "articles: 7" in tingchao(restored, "restore", tmp_path / "saved")

    assert contents_of(restored) == contents_of(original)
    assert ["b-0", "c-0"] in stories_in(restored)
    service = Service(restored)
    (monitor,) = saved.list_monitors(service)
    write_articles(restored, story("later"))
    assert ids_of(service, new_after=monitor.seen) == {"unseen-0", "later-0"}


def test_a_restore_empties_what_the_backup_lacks_and_makes_no_index_for_it(new_store, tmp_path):
    plain, restored = new_store(), new_store()
    write_articles(plain, story("a"))
    back_up(plain, tmp_path / "saved")
    add_sets(restored, [("云溪水务", "云水")])

    Backup(tmp_path / "saved").restore(restored, replace=True)
    assert stored_counts(restored) == {"articles": 1}
    assert live_versions(restored).keys() == {"articles", "state", "synonyms"}


def test_only_articles_have_fields_that_a_copy_of_the_source_would_lose():
    for kind in set(stored_kinds()) - {"articles"}:
        assert "_source" not in definition_of(kind)["mappings"]


def test_existing_data_is_replaced_only_on_request_and_only_by_a_whole_restore(
    original, backup_file, store
):
    write_articles(store, story("mine", 2))
    split_article(store, "mine-1")
    record_events(store, [Event(user_id="another", item_id="mine-0", timestamp=NOON)])
    service, before = Service(store), contents_of(store)
    indexes = indexes_of(store)
    assert ids_of(service) == {"mine-0", "mine-1"}

    def interrupt_at_the_articles(done):
        if done == 6:
            raise KeyboardInterrupt

    with pytest.raises(InputError, match=r"articles: 2.*--replace"):
        Backup(backup_file).restore(store)
    with pytest.raises(KeyboardInterrupt):
        Backup(backup_file).restore(store, interrupt_at_the_articles, replace=True)
    assert (contents_of(store), indexes_of(store)) == (before, indexes)

    Backup(backup_file).restore(store, replace=True)
    assert contents_of(store) == contents_of(original)
    assert ids_of(service) == set(articles_in(original))


def test_a_write_during_a_restore_is_not_discarded_in_silence(backup_file, store):
    with pytest.raises(InputError, match="--replace"):
        Backup(backup_file).restore(store, lambda _: write_articles(store, story("mine")))
    assert list(articles_in(store)) == ["mine-0"]


def test_a_backup_cut_at_any_byte_or_line_is_refused(backup_file, tmp_path):
    whole = backup_file.read_bytes()
    lines = gzip.decompress(whole).splitlines(keepends=True)
    middle = len(whole) // 2
    for data in (
        *(whole[:end] for end in range(len(whole))),
        *(gzip.compress(b"".join(lines[:at] + lines[at + 1 :])) for at in range(len(lines))),
        whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :],
        whole + whole,
        gzip.compress(b"[1]\n"),
        b"id,title\n1,x\n",
    ):
        (tmp_path / "cut").write_bytes(data)
        with pytest.raises(InputError, match="cut short"):
            Backup(tmp_path / "cut")


@pytest.mark.parametrize(
    ("present", "newer"),
    [
        (b'"tingchao_backup":', b'"tingchao_backup":9'),
        (b'"events":', b'"events":9'),
        (b'"events":', b'"unheard_of":'),
    ],
)
def test_a_backup_from_a_newer_release_is_refused(backup_file, tmp_path, present, newer):
    text = gzip.decompress(backup_file.read_bytes())
    (tmp_path / "newer").write_bytes(gzip.compress(text.replace(present, newer, 1)))
    with pytest.raises(IncompatibleData, match="newer release"):
        Backup(tmp_path / "newer")


def test_a_good_backup_is_never_lost_to_a_later_one(original, store, tingchao, tmp_path):
    saved = tmp_path / "saved"
    saved.write_text("good")

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(InputError, match="--replace"):
        tingchao(original, "backup", saved)
    with pytest.raises(NotFound, match="nothing to back up"):
        tingchao(store, "backup", saved, "--replace")
    with pytest.raises(KeyboardInterrupt):
        back_up(original, saved, interrupt)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["good"]


@pytest.mark.parametrize("umask", [0o000, 0o022])
def test_only_its_owner_can_read_a_backup_from_its_first_byte(original, tmp_path, umask):
    saved, modes = tmp_path / "saved", set()
    saved.touch(0o644)

    def look(_):
        modes.update(each.stat().st_mode & 0o777 for each in tmp_path.glob("*/draft"))

    usual = os.umask(umask)
    try:
        back_up(original, saved, look)
    finally:
        os.umask(usual)
    assert modes == {saved.stat().st_mode & 0o777} == {0o600}


def test_a_restore_that_dies_at_its_swap_leaves_all_of_the_new_data(
    original, backup_file, store, engine_url
):
    write_articles(store, story("mine"))
    with FaultProxy(engine_url) as proxy:
        proxy.intercept = lambda r: proxy.forward(r) and DROP if r.path == "/_aliases" else None
        with pytest.raises(EngineError):
            Backup(backup_file).restore(proxy.store(store), replace=True)
    assert contents_of(store) == contents_of(original)


def test_a_build_of_recommendations_waits_for_a_restore(original, backup_file, store):
    store.live("neighbours")
    builds = []
    with ThreadPoolExecutor(1) as pool:

        def meanwhile(_):
            if not builds:
                builds.append(pool.submit(build_neighbours, store, RecommendSettings()))
                time.sleep(2)

        Backup(backup_file).restore(store, meanwhile)
    assert builds[0].result().events == 1
    assert contents_of(store) == contents_of(original)


def test_the_next_backup_removes_a_killed_ones_draft_but_not_a_running_ones(
    original, engine_url, tmp_path
):
    script = """if True:
        import os, pathlib, signal, sys
        from indexer.upkeep.backup import back_up
        from tingchao.wiring import Settings, open_store
        die = lambda _: os.kill(os.getpid(), signal.SIGKILL)
        back_up(open_store(Settings()), pathlib.Path(sys.argv[1]), die)
    """
    environment = os.environ | {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": original.prefix}
    subprocess.run([sys.executable, "-c", script, tmp_path / "killed"], env=environment)
    assert len(list(tmp_path.iterdir())) == 1

    inner = tmp_path / "inner"
    back_up(original, tmp_path / "outer", lambda _: inner.exists() or back_up(original, inner))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["inner", "outer"]
