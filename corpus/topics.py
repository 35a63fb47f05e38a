"""Topics: the stories that report one happening, in other words.

Two stories are alike if they share words that are rare among the stories at hand, and came out
at about the same time. A first pass links stories. A second lets each sizeable group take in
what resembles it as a whole, since a group's pooled words are surer than any one story's.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np
from more_itertools import sliced
from scipy import sparse

from corpus.gist import Gist
from corpus.keywords import rarities_of
from corpus.linking import Likeness, linked
from corpus.vectors import Numbers, Places, fit_of, members_of, pooled, unit, vectors_of

LEAST_LIKENESS = 0.21
_FAVOUR_FOR_SIZE = 0.2
_SIZEABLE_ARTICLES = 3
# One outlet's pieces share its formulas and credit lines, whatever they report.
_SAME_VOICE = 0.7
# Likeness is 62% after a day and a half, 30% after a week and 12% after a month.
_FADING_HOURS = 36
_FADING_POWER = 0.7
_HOURS_IF_UNDATED = 12
# Rarity is taken as if among this many more stories. Otherwise the words of a happening that
# fills a small result would count for nothing.
_IMAGINED_STORIES = 2_000
_RARITY_OF_A_PLAIN_WORD = 8
_WORDS = 6
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Cluster:
    members: tuple[int, ...]
    """Places among the gists, starting with the story whose headline says it best."""
    words: tuple[str, ...]


def clusters_of(gists: Sequence[Gist]) -> list[Cluster]:
    """Every story is in one cluster. Time and memory grow with the square of their number."""
    if not gists:
        return []
    holders = Counter(chain.from_iterable(gist.text for gist in gists))
    columns = {word: column for column, word in enumerate(holders)}
    holding = np.array(list(holders.values()))
    weights = np.log((len(gists) + _IMAGINED_STORIES) / holding)
    weights *= np.minimum(rarities_of(holders), _RARITY_OF_A_PLAIN_WORD)
    texts = vectors_of([gist.text for gist in gists], columns, weights)
    headlines = vectors_of([gist.headline for gist in gists], columns, weights)
    hours = np.array([np.nan if gist.hour is None else gist.hour for gist in gists], np.float32)
    copies = np.array([gist.copies for gist in gists])

    groups = _linked_stories(texts, hours, [gist.voice for gist in gists])
    topics = _linked_groups(groups, texts, headlines, hours, copies)[groups]

    # A word speaks for a topic as far as its stories agree on it.
    agreed = pooled(topics, texts.sign()).power(2)
    centres = agreed.multiply(pooled(topics, texts) + pooled(topics, headlines.sign()))
    fit = fit_of(headlines, centres, topics) * fit_of(texts, centres, topics) * copies**0.1
    # Words that most of the result holds tell no topic from another, and numbers say little alone.
    telling = np.log((len(gists) + 1) / holding) * [not word[0].isdigit() for word in columns]
    words = _heaviest_words(centres.multiply(telling).tocsr(), list(columns))
    return [
        Cluster(tuple(places[np.argsort(-fit[places], kind="stable")].tolist()), own)
        for places, own in zip(members_of(topics), words, strict=True)
    ]


def _linked_stories(
    texts: sparse.csr_array, hours: Numbers, voices: Sequence[str | None]
) -> Places:
    numbers: dict[str | int, int] = {}
    voice = np.array([numbers.setdefault(name or at, at) for at, name in enumerate(voices)])

    def discount(rows: Places) -> Numbers:
        nearness = _nearness(hours, rows)
        nearness[voice[rows, None] == voice] *= _SAME_VOICE
        return nearness

    likeness = _likeness(texts, np.arange(len(voices)), discount)
    return linked(likeness, LEAST_LIKENESS, _FAVOUR_FOR_SIZE)


def _linked_groups(
    groups: Places,
    texts: sparse.csr_array,
    headlines: sparse.csr_array,
    hours: Numbers,
    copies: Places,
) -> Places:
    both = sparse.hstack([pooled(groups, texts), pooled(groups, headlines)], format="csr")
    # Gaps sort last, so a group is undated only if half of it is.
    middles = np.array([np.sort(hours[each])[(len(each) - 1) // 2] for each in members_of(groups)])
    sizeable = np.flatnonzero(np.bincount(groups, copies) >= _SIZEABLE_ARTICLES)
    likeness = _likeness(unit(both), sizeable, partial(_nearness, middles))
    likeness[:, sizeable] = likeness[sizeable].T
    return linked(likeness, LEAST_LIKENESS)


def _likeness(
    vectors: sparse.csr_array, wanted: Places, discount: Callable[[Places], Numbers]
) -> Likeness:
    """Discounted cosines in the wanted rows, and 0 in the others."""
    count, transposed = vectors.shape[0], vectors.T.tocsr()
    likeness = np.zeros((count, count), dtype=np.float32)
    for rows in sliced(wanted, _ROWS_AT_ONCE):
        likeness[rows] = (vectors[rows] @ transposed).toarray() * discount(rows)
    return likeness


def _nearness(hours: Numbers, rows: Places) -> Numbers:
    apart = np.abs(hours[rows, None] - hours)
    apart[np.isnan(apart)] = _HOURS_IF_UNDATED
    return np.asarray((1 + apart / _FADING_HOURS) ** -_FADING_POWER)


def _heaviest_words(rows: sparse.csr_array, words: Sequence[str]) -> list[tuple[str, ...]]:
    rows.eliminate_zeros()
    return [
        tuple(words[at] for at in rows.indices[start:end][_heaviest(rows.data[start:end])])
        for start, end in pairwise(rows.indptr)
    ]


def _heaviest(weights: Numbers) -> Places:
    return np.argsort(-weights, kind="stable")[:_WORDS]
