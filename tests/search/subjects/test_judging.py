"""Stamps come right whatever happens while articles are judged, and judging is never news."""

from datetime import timedelta

import pytest

from corpus.mentions import Names
from engine.clock import WriteClock
from engine.errors import EngineUnavailable
from engine.jobs import Job, run_if_due
from engine.upgrade import UpgradePending
from indexer.history.recording import Recording
from indexer.history.undoing import undo_import
from indexer.subjects.correcting import correct_mention
from indexer.subjects.saving import add_subject, change_subject
from indexer.upkeep.rebuild import rebuild
from indexer.writing import batches
from indexer.writing.importer import import_articles
from indexer.writing.writer import delete_article, write_articles
from search.service import Service
from search.subjects import judging
from search.subjects.judging import Judging, judge_newest, judge_waiting
from search.subjects.keeping import create_subject, show_subject
from tests.searching import NOON, ids_of, story
from tests.stored import mark_as
from tests.subjects import HAPPENINGS, MOTORS, WATER, judged_subject, news, report, scanned, stamped

pytestmark = pytest.mark.slow

ARTICLES = news(12)
ROUTINE = HAPPENINGS[-1]


def assert_judged(store, subject, articles, names=WATER):
    service = Service(store)
    assert show_subject(service, subject.id).pending == 0
    assert stamped(service, subject) == scanned(articles, names)


def test_the_newest_are_judged_first_and_a_failed_run_is_carried_on(store, monkeypatch):
    dated = [report(n, published_at=NOON + timedelta(days=n))[0] for n in range(6)]
    write_articles(store, [*dated, *story("unrelated")])
    subject, told = add_subject(store, WATER), []
    monkeypatch.setattr(judging, "ARTICLES_A_TURN", 2)
    judge_newest(store, subject, 2)
    assert stamped(Service(store), subject).keys() == {"5-0", "4-0"}

    def half_a_bulk(actions, bulk=store.engine.bulk):
        if actions := list(actions)[:1]:
            bulk(actions)
            raise EngineUnavailable("gone")

    with monkeypatch.context() as broken:
        broken.setattr(store.engine, "bulk", half_a_bulk)
        with pytest.raises(EngineUnavailable):
            judge_waiting(store)
    store.engine.refresh(store.index("articles"))
    judge_waiting(store, lambda *progress: told.append(progress))

    assert told == [(0, 3), (2, 3), (3, 3)]
    assert_judged(store, subject, dated)


def test_what_is_edited_or_deleted_while_it_is_judged_stays_so(store, monkeypatch):
    write_articles(store, [*report("a"), *report("b"), *report("c")])
    subject, edited = add_subject(store, WATER), report("a", ROUTINE)

    def overtaken(*arguments, prepare_all=judging.prepare_all):
        write_articles(store, edited)
        delete_article(store, "b-0")
        return prepare_all(*arguments)

    monkeypatch.setattr(judging, "prepare_all", overtaken)
    judge_waiting(store)
    assert_judged(store, subject, [*edited, *report("c")])


def test_a_subject_that_changes_during_an_import(store, monkeypatch):
    """Batches that the workers judged under the earlier names are judged again."""
    monkeypatch.setattr(batches, "BATCH_ARTICLES", 6)
    subject = add_subject(store, MOTORS)

    import_articles(store, ARTICLES, lambda _: change_subject(store, subject.id, WATER), workers=1)

    assert 0 < judge_waiting(store) <= 6
    assert_judged(store, subject, ARTICLES)


def test_edits_and_their_undoing(store):
    write_articles(store, before := [*report("a"), *report("b", name=MOTORS.name)])
    subject, recording = judged_subject(store), Recording(store, "api")
    write_articles(store, after := [*report("a", name=MOTORS.name), *report("b")], recording)
    assert_judged(store, subject, after)

    undo_import(store, recording.id, "岚")
    assert_judged(store, subject, before)


def test_a_subject_made_during_the_upgrade_of_format_2_is_served_at_once(store):
    write_articles(store, ARTICLES)
    mark_as(store, "articles", format=2)
    made = []

    def meanwhile(_):
        if not made:
            made.append(create_subject(Service(store), WATER))
            assert_judged(store, made[0], ARTICLES)
            made.append(add_subject(store, MOTORS))

    rebuild(store, on_progress=meanwhile)

    judge_waiting(store)
    assert_judged(store, made[0], ARTICLES)
    assert_judged(store, made[1], ARTICLES, MOTORS)


def test_on_format_1_a_subject_says_that_it_waits(store):
    mark_as(store, "articles", format=1)
    with pytest.raises(UpgradePending, match="A subject needs the upgraded index"):
        create_subject(Service(store), WATER)


def test_the_job_starts_as_soon_as_a_subject_changes(store):
    write_articles(store, report("a"))
    state = Judging(store)
    job = Job("subjects", 3600, state.run, state.has_work)
    assert [run_if_due(store, job), run_if_due(store, job)] == [True, False]

    subject = add_subject(store, WATER)

    assert [run_if_due(store, job), run_if_due(store, job)] == [True, False]
    assert_judged(store, subject, report("a"))


def test_only_arrivals_edits_and_corrections_are_news(store):
    def new():
        return ids_of(Service(store), subject=subject.id, tone=["negative"], new_after=mark)

    old = [*report("old"), *report("retitled"), *report("calm", ROUTINE), *story("plain")]
    write_articles(store, [*old, *report("by-alias", name="云水集团")])
    mark = WriteClock(store).last_finished()
    write_articles(store, report("retitled", source="云溪日报"))
    subject = add_subject(store, WATER)
    write_articles(store, report("old", copies=2))
    assert new() == set()
    judge_waiting(store)
    assert new() == set()
    change_subject(store, subject.id, Names(WATER.name, ("云水集团",)))
    judge_waiting(store)
    assert new() == set()

    write_articles(store, [*report("fresh"), *report("plain")])
    correct_mention(store, subject.id, "calm-0", risk="legal")
    correct_mention(store, subject.id, "old-0", risk="people")
    assert new() == {"fresh-0", "plain-0", "calm-0"}
