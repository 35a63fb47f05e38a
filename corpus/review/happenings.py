"""The turns of an affair, found among its stories.

A turn is a burst: several reports within a day or two share words that the affair did not use
before. The story with the most such support is taken first, with the stories that resemble it,
and so on among the rest. Commentary gives little support, however much of it there is.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpus.review.coverage import DAY, Coverage, nearness
from corpus.review.leads import Lead, Sentence
from corpus.text.folding import fold
from corpus.topics import Numbers, Places, linked, members_of

_MOST_BURSTS = 200
_LEAST_FIT = 0.15
_BURSTS_ALIKE = 0.35
_CROWDING_BY_DAY = 0.7
_CROWDING_BY_WORDS = 25
# One plain report of something that has just happened weighs 1.
_LEAST_WEIGHT = 0.6
_TELLING_WORDS = 15
_STORIES_TRIED = 20

_LEAST_BELONGING = 0.6
_LEAST_FIRST_ARTICLES = 3
_SHARE_OF_BUSIEST_DAYS = 0.04
_LONGEST_SILENCE = 10 * DAY


@dataclass(frozen=True, slots=True)
class Happening:
    members: tuple[int, ...]
    """Places among the leads, starting with the story that tells it best."""
    sentence: str
    """Quoted from that story."""
    is_opening: bool = False


def happenings_in(leads: Sequence[Lead]) -> list[Happening]:
    """The opening, if the stories follow one affair, and then the others, weightiest first.

    Time and memory grow with the square of the number of stories.
    """
    if sum(bool(lead.words) for lead in leads) < 2:
        return []
    coverage = Coverage(leads)
    if not coverage.is_one_affair:
        groups = _joined(coverage, [*_bursts(coverage, np.ones(len(leads), bool))])
        retold = [each for each in groups if len(each) > 1]
        return [_told(coverage, each) for each in _by_weight(coverage, retold)]
    opening = _opening(coverage)
    is_later = coverage.hours >= coverage.hours[opening.members[0]]
    is_later[list(opening.members)] = False
    groups = _joined(coverage, [*_bursts(coverage, is_later)])
    return [opening, *(_told(coverage, each) for each in _by_weight(coverage, groups))]


def _opening(coverage: Coverage) -> Happening:
    """The first day's report that best says what all the first reports are about."""
    since = coverage.hours - _outbreak(coverage)
    first, early = (np.flatnonzero((since >= 0) & (since <= days * DAY)) for days in (1, 3))
    merits = np.sqrt(coverage.newsiness[first]) * nearness(since[first], DAY / 2)
    merits /= 2 ** coverage.anachronisms(first, early)  # A later report under a wrong date.
    words = coverage.commonest(early.tolist(), _TELLING_WORDS)
    lead, sentence = _best_sentence(coverage, first, merits, words, is_opening=True)
    alike = first[(coverage.likeness[lead, first] >= _LEAST_FIT) | (since[first] < since[lead])]
    return Happening(tuple(dict.fromkeys([lead, *alike.tolist()])), sentence, is_opening=True)


def _outbreak(coverage: Coverage) -> float:
    """When reports of the affair began to come in numbers, or to lead up to those."""
    belonging = np.flatnonzero(coverage.belonging >= _LEAST_BELONGING)
    in_order = belonging[np.argsort(coverage.hours[belonging], kind="stable")]
    hours, totals = coverage.hours[in_order], np.cumsum([0, *coverage.copies[in_order]])
    following = totals[np.searchsorted(hours, hours + 3 * DAY)] - totals[:-1]
    enough = max(
        _LEAST_FIRST_ARTICLES * coverage.fullness**2, _SHARE_OF_BUSIEST_DAYS * following.max()
    )
    place = int(np.argmax(following >= enough))
    while place and hours[place] - hours[place - 1] <= _LONGEST_SILENCE:
        place -= 1
    return float(hours[place])


def _bursts(coverage: Coverage, among: NDArray[np.bool_]) -> Iterator[Places]:
    likeness, votes, is_free = coverage.likeness, coverage.votes, among.copy()
    support = likeness @ (votes * is_free)
    for _ in range(_MOST_BURSTS):
        if not is_free.any():
            return
        seed = np.where(is_free, support * np.sqrt(coverage.newsiness), -1).argmax()
        near = np.flatnonzero(is_free & (likeness[seed] > 0))
        fit = coverage.fit(near, likeness[seed, near] * votes[near])
        members = near[(fit >= _LEAST_FIT) | (near == seed)]
        is_free[members] = False
        support -= votes[members] @ likeness[members]
        yield members


def _joined(coverage: Coverage, bursts: Sequence[Places]) -> list[Places]:
    """Pooled words are surer than one story's, and show two bursts to be one happening."""
    if not bursts:
        return []
    groups = linked(coverage.likeness_of(bursts), _BURSTS_ALIKE)
    return [np.concatenate([bursts[at] for at in each]) for each in members_of(groups)]


def _by_weight(coverage: Coverage, groups: Sequence[Places]) -> Iterator[Places]:
    """Each one taken makes those like it, and those of its day, count for less."""
    if not groups:
        return
    weights = np.array(
        [coverage.votes[each].sum() * np.sqrt(coverage.newsiness[each].max()) for each in groups]
    )
    least = _LEAST_WEIGHT * coverage.fullness
    weights[weights < least] = 0
    weights[[len(each) == 1 for each in groups]] *= 0.5
    middles, likeness = coverage.middles(groups), coverage.likeness_of(groups)
    crowding = np.ones(len(groups))
    while (weights / crowding).max() >= least / 2:
        best = (weights / crowding).argmax()
        yield groups[best]
        crowding += (
            _CROWDING_BY_DAY * nearness(middles - middles[best], DAY)
            + _CROWDING_BY_WORDS * likeness[best] ** 2
        )
        weights[best] = 0


def _told(coverage: Coverage, members: Places) -> Happening:
    hours, votes = coverage.hours[members], coverage.votes[members]
    fit, centre = coverage.fit(members, votes), votes @ coverage.vectors[members]
    words = {coverage.words[at]: centre[at] for at in np.argsort(-centre)[:_TELLING_WORDS]}
    # The first reports tell it freshest, but the very first may only have foretold it.
    first = np.quantile(hours[fit >= 0.6 * fit.max()], 0.2, method="lower")
    merits = fit * coverage.newsiness[members] * nearness(np.maximum(hours - first, 0), DAY)
    lead, sentence = _best_sentence(coverage, members, merits, words)
    others = members[np.argsort(-merits, kind="stable")].tolist()
    return Happening(tuple(dict.fromkeys([lead, *others])), sentence)


def _best_sentence(
    coverage: Coverage,
    places: Places,
    merits: Numbers,
    words: Mapping[str, float],
    is_opening: bool = False,
) -> tuple[int, str]:
    """Of the most deserving stories, the well-formed sentence that has the most of the words."""

    def worth(at: int, sentence: Sentence) -> float:
        folded = fold(sentence.text)
        held = sum(weight for word, weight in words.items() if word in folded)
        timing = sentence.primacy if is_opening else sentence.freshness
        return float(merits[at] * sentence.form * timing * held)

    tried = np.argsort(-merits, kind="stable")[:_STORIES_TRIED]
    candidates = ((at, each) for at in tried for each in coverage.leads[places[at]].sentences)
    at, sentence = max(candidates, key=lambda each: worth(*each))
    return int(places[at]), sentence.text
