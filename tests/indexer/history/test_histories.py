"""Any order of imports, edits, deletes and undos, against a log that is replayed from its start."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from corpus.errors import InputError
from corpus.reprints.grouping import MAX_WITNESSES
from indexer.files import Entry, Place
from indexer.history import undoing
from indexer.history.recording import Recording
from indexer.history.records import find_import
from indexer.history.undoing import expire_imports, finish_undos, undo_import
from indexer.tones.stamping import ToneStamps
from indexer.upkeep.backup import back_up
from indexer.upkeep.rebuild import rebuild
from indexer.upkeep.restore import Backup
from indexer.writing import batches
from indexer.writing.importer import import_articles
from indexer.writing.writer import delete_article, write_articles
from tests.reprinting import copies, drifting, stories_of
from tests.stored import articles_in, documents_in, stories_in

pytestmark = pytest.mark.slow

IDS = list("abcdefg")
# Few, so that an article often returns to a text that it had. A link can hold a story together.
TEXTS = [*drifting("chain", 5), *copies("copy", 2)]


class Killed(Exception):
    pass


def kill(_):
    raise Killed


class Team:
    def __init__(self, store, chance):
        self.store, self.chance = store, chance
        self.log, self.standing, self.undone = [], [], set()
        self.stream = Recording(store, "kafka")

    def expected(self):
        last = {id_: article for by, id_, article in self.log if by not in self.undone}
        return {id_: article for id_, article in last.items() if article}

    def some(self, count):
        """About half of those that are stored come again as they are."""
        stored, ids = self.expected(), self.chance.sample(IDS, count)
        drawn = [self.chance.choice(TEXTS).model_copy(update={"id": id_}) for id_ in ids]
        return [self.chance.choice([each, stored.get(each.id, each)]) for each in drawn]

    def wrote(self, articles, import_id):
        for each in articles:
            if import_id or self.expected().get(each.id) != each:
                self.log.append((import_id, each.id, each))
        if import_id and import_id not in {*self.standing, *self.undone}:
            self.standing.append(import_id)

    def post(self):
        write_articles(
            self.store, articles := self.some(4), recording := Recording(self.store, "api")
        )
        self.wrote(articles, recording.id)

    def consume(self):
        """One import that others interleave with."""
        write_articles(self.store, articles := self.some(4), self.stream)
        self.wrote(articles, self.stream.id)

    def edit(self):
        write_articles(self.store, articles := self.some(1))
        self.wrote(articles, None)

    def delete(self):
        for gone in sorted(self.expected())[:1]:
            delete_article(self.store, gone)
            self.log.append((None, gone, None))

    def undo(self):
        """One or two are killed after their first step, and finished afterwards."""
        before = articles_in(self.store)
        for import_id in self.chance.sample(
            self.standing, min(len(self.standing), self.chance.randint(1, 2))
        ):
            self.standing.remove(import_id)
            self.undone.add(import_id)
            with suppress(Killed):
                undo_import(self.store, import_id, "岚", kill)
        finish_undos(self.store)
        after = articles_in(self.store)
        assert all(arrived == before[id_][1] for id_, (_, arrived) in after.items())

    def check(self):
        expected = self.expected()
        assert {id_: each for id_, (each, _) in articles_in(self.store).items()} == expected
        assert stories_in(self.store) == sorted(map(sorted, stories_of(expected.values())))


@pytest.mark.parametrize("seed", [0, 1])
def test_an_undone_import_leaves_what_its_absence_would(store, seed, monkeypatch, tmp_path):
    monkeypatch.setattr(undoing, "ARTICLES_A_TURN", 3)
    team = Team(store, chance := random.Random(seed))
    deeds = [*[team.post] * 4, *[team.consume] * 4, team.edit, team.delete, team.undo, team.undo]
    for deed in [team.consume, *chance.sample(deeds, len(deeds))]:
        deed()
        team.check()

    if seed % 2:
        rebuild(store)
    else:
        back_up(store, tmp_path / "saved")
        Backup(tmp_path / "saved").restore(store, replace=True)
    while team.standing:
        team.undo()
        team.check()
    assert not documents_in(store, "replaced")
    assert not documents_in(store, "claims")


def imported(store, articles):
    """As a file is, whose unchanged rows never reach the writer."""
    entries = [Entry(each, Place("day.csv"), "given") for each in articles]
    import_articles(store, entries, recording=(recording := Recording(store, "command")))
    return recording.id


def test_rows_that_a_later_file_held_too_stay_until_that_is_undone(store):
    old, shared, early, late = copies("copy", 4)
    edited = old.model_copy(update={"title": "改"})
    write_articles(store, [old])
    day1 = imported(store, [edited, shared, early])
    day2, again = (imported(store, [edited, shared, late]) for _ in range(2))

    def after_undoing(import_id):
        undo = undo_import(store, import_id, "岚").undo
        left = [each for _, (each, _) in sorted(articles_in(store).items())]
        return undo.removed, undo.restored, undo.kept, undo.kept_by, left

    expire_imports(store, 30)
    assert after_undoing(day1) == (1, 0, 2, [day2], [edited, shared, late])
    assert after_undoing(day2) == (0, 0, 3, [again], [edited, shared, late])
    assert after_undoing(again) == (2, 1, 0, [], [old])


def test_a_row_is_held_only_as_it_was_stored_then(store):
    overwritten, deleted = copies("copy", 2)
    stream = Recording(store, "kafka")
    write_articles(store, [overwritten, deleted], stream)
    imported(store, [overwritten, deleted])
    delete_article(store, deleted.id)
    write_articles(store, [overwritten.model_copy(update={"title": "改"}), deleted], stream)

    undo_import(store, stream.id, "岚")

    assert [each for each, _ in articles_in(store).values()] == [overwritten]
    expire_imports(store, 0)
    assert not documents_in(store, "claims")


def test_a_write_that_is_repeated_after_a_failure_counts_what_it_added(store, monkeypatch):
    articles, stream = copies("copy", 2), Recording(store, "kafka")
    monkeypatch.setattr(ToneStamps, "outdated", kill)  # Which comes after the bulk.
    with pytest.raises(Killed):
        write_articles(store, articles, stream)
    monkeypatch.undo()
    assert write_articles(store, articles, stream) == {"new": 2}
    assert write_articles(store, articles, stream) == {"unchanged": 2}
    record = find_import(store, stream.id)
    assert (record.new, record.unchanged) == (2, 2)


def test_an_import_that_is_killed_or_still_runs_can_be_undone(store, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ARTICLES", 2)
    monkeypatch.setattr(batches, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    old, *others = copies("copy", 5)
    write_articles(store, [old])
    before = articles_in(store)
    # The same article comes in two batches.
    file = [
        old.model_copy(update={"title": "一"}),
        *others[:2],
        old.model_copy(update={"title": "二"}),
        *others[2:],
    ]

    killed = Recording(store, "command")
    with pytest.raises(Killed):
        import_articles(store, file, lambda done: done.imported < 4 or kill(done), recording=killed)
    assert find_import(store, killed.id).state == "unfinished"
    undone = undo_import(store, killed.id, "岚").undo
    assert (undone.removed, undone.restored, articles_in(store)) == (2, 1, before)

    running = Recording(store, "upload")
    with pytest.raises(InputError, match="undone while it ran"):
        import_articles(
            store, file, lambda _: undo_import(store, running.id, "岚"), recording=running
        )
    assert articles_in(store) == before


def test_an_undo_that_dies_in_mid_step_counts_each_article_once(store, monkeypatch):
    articles = copies("copy", 4)
    write_articles(store, articles[:2])
    before = articles_in(store)
    changed = [each.model_copy(update={"title": "改"}) for each in articles]
    write_articles(store, changed, wrong := Recording(store, "api"))
    monkeypatch.setattr(undoing, "delete_traced", lambda *_: kill(None))
    with pytest.raises(Killed):
        undo_import(store, wrong.id, "岚")
    monkeypatch.undo()
    undone = undo_import(store, wrong.id, "岚").undo
    assert (undone.removed, undone.restored, articles_in(store)) == (2, 2, before)


def test_a_story_with_more_copies_than_witnesses_is_regrouped(store, monkeypatch):
    monkeypatch.setattr(undoing, "ARTICLES_A_TURN", MAX_WITNESSES)
    flood, chain = copies("flood", 3 * MAX_WITNESSES), drifting("chain", 7)
    kept = [*flood[2 * MAX_WITNESSES :], chain[0], chain[-1]]
    write_articles(store, kept)
    joined = kept[0].model_copy(update={"id": chain[0].id})
    write_articles(store, [*flood, joined, *chain[1:]], wrong := Recording(store, "api"))
    undo_import(store, wrong.id, "岚")
    write_articles(store, late := flood[:1])
    assert stories_in(store) == sorted(map(sorted, stories_of([*kept, *late])))


def test_an_undo_during_a_rebuild_reaches_the_new_index(store):
    first, second, added = copies("copy", 3)
    write_articles(store, [first, second], adding := Recording(store, "api"))
    changed = [each.model_copy(update={"title": "改"}) for each in (first, second)]
    write_articles(store, [*changed, added], wrong := Recording(store, "api"))
    again = Recording(store, "api")

    def meanwhile(_):
        if not again.id:
            undo_import(store, wrong.id, "岚")
            write_articles(store, changed[1:], again)  # The text that was copied, from elsewhere.

    rebuild(store, on_progress=meanwhile)

    assert [each for _, (each, _) in sorted(articles_in(store).items())] == [first, changed[1]]
    undo_import(store, again.id, "岚")
    undo_import(store, adding.id, "岚")
    assert not articles_in(store)
