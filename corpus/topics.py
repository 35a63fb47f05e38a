"""Topics: the stories that report one happening, in other words.

Two stories are alike if they share words that are rare among the stories at hand, and came out
at about the same time. A first pass links stories. A second lets each sizeable group take in
what resembles it as a whole, since a group's pooled words are surer than any one story's.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from corpus.gist import Gist
from corpus.keywords import rarities_of
from corpus.linking import Likeness, linked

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

Numbers = NDArray[np.float32]
Places = NDArray[np.intp]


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
    texts = _vectors([gist.text for gist in gists], columns, weights)
    headlines = _vectors([gist.headline for gist in gists], columns, weights)
    hours = np.array([np.nan if gist.hour is None else gist.hour for gist in gists])
    copies = np.array([gist.copies for gist in gists])

    groups = _linked_stories(texts, hours, [gist.voice for gist in gists])
    topics = _linked_groups(groups, texts, headlines, hours, copies)[groups]

    # A word speaks for a topic as far as its stories agree on it.
    agreed = _pooled(topics, texts.sign()).power(2)
    pooled = agreed.multiply(_pooled(topics, texts) + _pooled(topics, headlines.sign()))
    fit = _fit(headlines, pooled, topics) * _fit(texts, pooled, topics) * copies**0.1
    # Words that most of the result holds tell no topic from another, and numbers say little alone.
    telling = np.log((len(gists) + 1) / holding) * [not word[0].isdigit() for word in columns]
    words = _heaviest_words(pooled.multiply(telling).tocsr(), list(columns))
    return [
        Cluster(tuple(places[np.argsort(-fit[places], kind="stable")].tolist()), own)
        for places, own in zip(_members(topics), words, strict=True)
    ]


def _linked_stories(
    texts: sparse.csr_array, hours: Numbers, voices: Sequence[str | None]
) -> Places:
    numbers: dict[str | int, int] = {}
    voice = np.array([numbers.setdefault(name or at, at) for at, name in enumerate(voices)])

    def discount(rows: slice) -> Numbers:
        return _nearness(hours, rows) * np.where(voice[rows, None] == voice, _SAME_VOICE, 1)

    return linked(_likeness(texts, discount), LEAST_LIKENESS, _FAVOUR_FOR_SIZE)


def _linked_groups(
    groups: Places,
    texts: sparse.csr_array,
    headlines: sparse.csr_array,
    hours: Numbers,
    copies: Places,
) -> Places:
    both = sparse.hstack([_pooled(groups, texts), _pooled(groups, headlines)], format="csr")
    # Gaps sort last, so a group is undated only if half of it is.
    middles = np.array([np.sort(hours[each])[(len(each) - 1) // 2] for each in _members(groups)])
    sizeable = np.bincount(groups, copies) >= _SIZEABLE_ARTICLES

    def discount(rows: slice) -> Numbers:
        return _nearness(middles, rows) * (sizeable[rows, None] | sizeable)

    return linked(_likeness(_unit(both), discount), LEAST_LIKENESS)


def _likeness(vectors: sparse.csr_array, discount: Callable[[slice], Numbers]) -> Likeness:
    count, transposed = vectors.shape[0], vectors.T.tocsr()
    likeness = np.empty((count, count), dtype=np.float32)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        likeness[rows] = (vectors[rows] @ transposed).toarray() * discount(rows)
    return likeness


def _nearness(hours: Numbers, rows: slice) -> Numbers:
    apart = np.abs(hours[rows, None] - hours).astype(np.float32)
    apart[np.isnan(apart)] = _HOURS_IF_UNDATED
    return np.asarray((1 + apart / _FADING_HOURS) ** -_FADING_POWER)


def _vectors(
    counts: Sequence[Counter[str]], columns: dict[str, int], weights: Numbers
) -> sparse.csr_array:
    held = np.fromiter(map(columns.__getitem__, chain.from_iterable(counts)), np.int32)
    times = np.fromiter(chain.from_iterable(each.values() for each in counts), np.float32)
    starts = np.cumsum([0, *map(len, counts)], dtype=np.int32)
    cells = ((1 + np.log(times)) * weights[held]).astype(np.float32)
    return _unit(sparse.csr_array((cells, held, starts), shape=(len(counts), len(columns))))


def _unit(vectors: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def _pooled(groups: Places, vectors: sparse.csr_array) -> sparse.csr_array:
    ones = np.ones(len(groups), dtype=np.float32)
    return _unit(sparse.csr_array((ones, (groups, np.arange(len(groups))))) @ vectors)


def _members(groups: Places) -> list[Places]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def _fit(vectors: sparse.csr_array, pooled: sparse.csr_array, topics: Places) -> Numbers:
    """Each story's product with its topic. Whole rows would copy a large topic for each story."""
    cells = vectors.tocoo()
    pooled.sort_indices()
    shared = cells.data * pooled[topics[cells.row], cells.col] if cells.nnz else None
    return np.bincount(cells.row, shared, len(topics)).astype(np.float32)


def _heaviest_words(rows: sparse.csr_array, words: Sequence[str]) -> list[tuple[str, ...]]:
    rows.eliminate_zeros()
    return [
        tuple(words[at] for at in rows.indices[start:end][_heaviest(rows.data[start:end])])
        for start, end in pairwise(rows.indptr)
    ]


def _heaviest(weights: Numbers) -> Places:
    return np.argsort(-weights, kind="stable")[:_WORDS]
