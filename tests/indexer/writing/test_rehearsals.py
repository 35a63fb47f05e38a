"""A large write reads before it takes the lease, while others go on writing."""

import pickle
import random
from contextlib import suppress

import pytest

from corpus.document import article_in
from corpus.reprints.grouping import MAX_WITNESSES, Decisions, group
from corpus.reprints.sketch import sketch_of
from corpus.text.words import segmenter_for
from engine.clock import WriteClock
from indexer.stories import neighbourhood
from indexer.stories.decisions import split_article
from indexer.upkeep.rebuild import rebuild
from indexer.writing import writer
from indexer.writing.prepared import prepare, prepare_all
from indexer.writing.turns import write_turn
from indexer.writing.write_queue import Write
from indexer.writing.writer import delete_article, write_articles, write_together
from tests.reprinting import copies, drifting
from tests.stored import articles_in, stories_in


@pytest.fixture(params=["in the writer", "in a worker"])
def write_around(request, store, monkeypatch):
    """Writes the articles, and calls `meanwhile` between their rehearsal and their turn."""

    def after_a_worker(articles, meanwhile):
        prepared = prepare_all(articles, segmenter_for(()))
        batch, rehearsal = pickle.loads(pickle.dumps((prepared, writer.rehearse(store, prepared))))
        assert rehearsal
        meanwhile()
        with monkeypatch.context() as patch:
            patch.setattr(writer, "LARGE_WRITE", 1)
            write_together(store, [Write(batch, (), rehearsal=rehearsal)])

    def write_around(articles, meanwhile):
        def rehearse(*arguments, real=writer.rehearse):
            rehearsal = real(*arguments)
            assert rehearsal
            patch.undo()
            meanwhile()
            return rehearsal

        with monkeypatch.context() as patch:
            patch.setattr(writer, "LARGE_WRITE", 1)
            patch.setattr(writer, "rehearse", rehearse)
            write_articles(store, articles)

    return after_a_worker if request.param == "in a worker" else write_around


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_whatever_comes_between_the_stories_are_those_of_one_clean_run(store, write_around, seed):
    chance, present = random.Random(seed), {}
    texts = [*drifting("d", 14), *drifting("e", 8), *copies("a", 4), *copies("b", 3)]

    def some():
        ids = map(str, chance.sample(range(20), 4))
        return [chance.choice(texts).model_copy(update={"id": each}) for each in ids]

    def meanwhile():
        if chance.random() < 0.25:
            return
        others = some() + batch[: chance.randrange(2)]
        write_articles(store, others)
        present.update((each.id, each) for each in others)
        delete_article(store, present.pop(chance.choice(sorted(present))).id)

    for _ in range(10):
        write_around(batch := some(), meanwhile)
        present.update((each.id, each) for each in batch)
        clean = group(map(sketch_of, present.values()), Decisions())
        assert stories_in(store) == sorted(sorted(each.id for each in story) for story in clean)


def test_a_copy_that_came_between_is_found(store, write_around):
    first, second = copies("a", 2)
    write_around([second], lambda: write_articles(store, [first]))
    assert stories_in(store) == [["a0", "a1"]]


def test_a_copy_that_a_failed_turn_left_is_found(store, write_around):
    first, second = copies("a", 2)

    def fail():
        with suppress(KeyboardInterrupt), write_turn(store) as failing:
            failing.put([prepare(first, failing.segmenter)])
            raise KeyboardInterrupt

    write_around([second], fail)
    assert stories_in(store) == [["a0", "a1"]]


def test_with_nothing_between_an_article_arrives_in_its_turn(store, write_around):
    write_around(copies("a", 2), lambda: None)
    turn = WriteClock(store).last_finished()
    assert {arrived for _, arrived in articles_in(store).values()} == {turn}


def test_a_split_that_came_between_stands(store, write_around):
    *stored, last = copies("a", 4)
    write_articles(store, stored)
    write_around([last], lambda: split_article(store, "a1"))
    assert not any({"a0", "a1"} <= set(story) for story in stories_in(store))


def test_a_rebuild_that_came_between_loses_nothing(store, write_around):
    first, second = copies("a", 2)
    write_articles(store, [first])
    write_around([second], lambda: rebuild(store))
    assert stories_in(store) == [["a0", "a1"]]


def test_the_turn_reads_only_the_articles_that_came_between(store, write_around, monkeypatch):
    *stored, between, last = copies("a", MAX_WITNESSES // 2)
    write_articles(store, stored)
    sketched = []

    def noting(document, zone):
        sketched.append(document["id"])
        return article_in(document, zone)

    monkeypatch.setattr(neighbourhood, "article_in", noting)

    def meanwhile():
        write_articles(store, [between])
        sketched.clear()

    write_around([last], meanwhile)
    assert sketched == [between.id]
    assert len(stories_in(store)) == 1


def test_the_turn_weighs_no_pair_again(store, write_around, monkeypatch):
    articles = drifting("d", 14)
    write_articles(store, articles[::2])
    clean = group(map(sketch_of, articles), Decisions())

    def meanwhile():
        write_articles(store, copies("other", 1))
        monkeypatch.delattr(neighbourhood, "is_reprint")

    write_around(articles[1::2], meanwhile)
    assert len(stories_in(store)) == len(clean) + 1 < len(articles)
