"""Any history of imports, splits, merges, undos and deletes, against a brute-force reference."""

import random

import pytest

from corpus.reprints.grouping import MAX_WITNESSES, Decisions, group
from corpus.reprints.sketch import overlap, sketch_of
from engine.records import Records
from indexer.stories import decisions
from indexer.stories.decision_records import Decision
from indexer.stories.decisions import merge_stories, split_articles, undo_decision
from indexer.upkeep import copying
from indexer.upkeep.rebuild import rebuild
from indexer.writing.batches import Batch
from indexer.writing.writer import delete_article, write_articles
from tests.reprinting import article, drifting, prose
from tests.stored import stories_in


class Team:
    """Does each thing to the store, and keeps its own account of what was done."""

    def __init__(self, store, chance, texts):
        self.store, self.chance, self.texts = store, chance, texts
        self.present, self.came_at, self.decisions = {}, {}, {}
        self.step = 0

    def expected(self):
        sketches = {id_: sketch_of(each) for id_, each in self.present.items()}
        groups = [{each.id for each in one} for one in group(sketches.values(), Decisions())]
        stories = groups

        def holding(sets, article_id):
            return next(each for each in sets if article_id in each)

        def best(article_id, others):
            return max((overlap(sketches[article_id], sketches[id_]) for id_ in others), default=-1)

        for kind, step, *sides in self.decisions.values():
            moved, stayed = ([id_ for id_ in side if id_ in sketches] for side in sides)
            if kind == "split":
                new = set(moved) | {
                    copy
                    for id_ in moved
                    for copy in holding(groups, id_) & holding(stories, id_)
                    if self.came_at[copy] > step and best(copy, moved) > best(copy, stayed)
                }
            elif moved and stayed:
                new = holding(stories, moved[0]) | holding(stories, stayed[0])
            else:
                continue
            stories = [*(story - new for story in stories), new]
        return sorted(sorted(story) for story in stories if story)

    def write(self, count=4):
        batch = [
            self.chance.choice(self.texts)(f"{self.step}-{n}", self.chance.randrange(1000))
            for n in range(count)
        ]
        write_articles(self.store, batch)
        self.present |= {each.id: each for each in batch}
        self.came_at |= {each.id: self.step for each in batch}

    def delete(self):
        named = {
            id_ for _, _, moved, stayed in self.decisions.values() for id_ in (*moved, stayed[0])
        }
        gone = self.chance.choice(sorted(named & self.present.keys() or self.present))
        delete_article(self.store, self.present.pop(gone).id)
        # A decision that named it may have named a copy instead.
        for id_, each in Records(self.store, Decision).get_all(list(self.decisions)).items():
            self.decisions[id_] = (*self.decisions[id_][:2], each.layer.moved, each.layer.stayed)

    def split(self):
        before = self.expected()
        (story,) = self.chance.choices(before, [len(each) - 0.99 for each in before])
        moved = sorted(self.chance.sample(story, min(self.chance.choice((1, 1, 3)), len(story))))
        stayed = [id_ for id_ in story if id_ not in moved]
        if decision := split_articles(self.store, moved):
            self.decisions[decision.id] = ("split", self.step, moved, stayed)
            others = [each for each in before if each != story]
            assert stories_in(self.store) == sorted([*others, moved, stayed])

    def merge(self):
        if len(before := self.expected()) > 1:
            one, other = self.chance.sample(before, 2)
            made = merge_stories(self.store, self.chance.choice(one), self.chance.choice(other))
            self.decisions[made.id] = ("merge", self.step, made.layer.moved, made.layer.stayed)
            others = [each for each in before if each not in (one, other)]
            assert stories_in(self.store) == sorted([*others, sorted(one + other)])

    def undo(self):
        if self.decisions:
            decision_id = self.chance.choice(list(self.decisions))
            undo_decision(self.store, decision_id)
            del self.decisions[decision_id]


def variants(name, count):
    """Makers of one text with one of a few endings, so that some copies are verbatim."""

    def maker(ending):
        return lambda id_, minute: article(id_, prose(name, 120) + ending, minute)

    return [maker(prose(f"{name}{n}", 5 + n % 4)) for n in range(count)]


def chain(name, count):
    """Makers of texts that drift, so that an arrival can regroup its neighbours."""

    def maker(text):
        return lambda id_, minute: article(id_, text.content, minute, title=text.title)

    return [*map(maker, drifting(name, count))]


def play(store, seed, flood, steps):
    chance = random.Random(seed)
    texts = (
        [*variants("a", 12), *variants("b", 12)] if flood else [*variants("a", 5), *chain("d", 9)]
    )
    team = Team(store, chance, texts)
    team.write(3 * MAX_WITNESSES if flood else 10)
    actions = [lambda: team.write(MAX_WITNESSES if flood else 4), team.split, team.merge]
    actions += [team.undo, team.delete]
    for step in range(1, steps + 1):
        team.step = step
        chance.choices(actions, (4, 4, 2, 2, 2))[0]()
        assert stories_in(store) == team.expected(), f"step {step}"
    rebuild(store)
    assert stories_in(store) == team.expected()


@pytest.mark.parametrize(
    ("seed", "flood", "steps"),
    [
        (1, False, 8),
        pytest.param(1, False, 18, marks=pytest.mark.slow),
        pytest.param(2, True, 18, marks=pytest.mark.slow),
    ],
)
def test_any_history_gives_the_stories_of_a_rebuild(store, monkeypatch, seed, flood, steps):
    monkeypatch.setattr(decisions, "COPIES_A_TURN", 25)
    monkeypatch.setattr(copying, "prepared_batches", in_shuffled_batches(seed))
    play(store, seed, flood, steps)


def in_shuffled_batches(seed, prepared_batches=copying.prepared_batches):
    """A restore reads articles in no particular order, and a large one in many batches."""

    def batches(articles, words, roster):
        prepared = [
            each for batch, _ in prepared_batches(articles, words, 1, roster) for each in batch
        ]
        random.Random(seed).shuffle(prepared)
        yield from (Batch(prepared[start::4]) for start in range(4))

    return batches
