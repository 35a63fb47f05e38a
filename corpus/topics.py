"""Topics: the stories that report one happening, in other words.

Two stories are alike if they share words that are rare among the stories at hand, came out at about
the same time, and one names the other's actor. A first pass links stories. A second lets each
sizeable group take in what resembles it as a whole, since pooled words are surer than one story's.

Both use average linkage: join the two most alike groups, until none are alike enough.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from more_itertools import sliced
from numpy.typing import NDArray
from scipy import sparse

from corpus.gist import Gist
from corpus.text.keywords import rarities_of

Numbers = NDArray[np.float32]
Places = NDArray[np.intp]


def vectors_of(
    counts: Sequence[Counter[str]], columns: dict[str, int], weights: Numbers
) -> sparse.csr_array:
    held = np.fromiter(map(columns.__getitem__, chain.from_iterable(counts)), np.int32)
    times = np.fromiter(chain.from_iterable(each.values() for each in counts), np.float32)
    starts = np.cumsum([0, *map(len, counts)], dtype=np.int32)
    cells = ((1 + np.log(times)) * weights[held]).astype(np.float32)
    return unit(sparse.csr_array((cells, held, starts), shape=(len(counts), len(columns))))


def unit(vectors: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


def pooled(groups: Places, vectors: sparse.csr_array) -> sparse.csr_array:
    ones = np.ones(len(groups), dtype=np.float32)
    return unit(sparse.csr_array((ones, (groups, np.arange(len(groups))))) @ vectors)


def members_of(groups: Places) -> list[Places]:
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def fit_of(vectors: sparse.csr_array, centres: sparse.csr_array, topics: Places) -> Numbers:
    """Each story's product with its topic. Whole rows would copy a large topic for each story."""
    cells = vectors.tocoo()
    centres.sort_indices()
    shared = cells.data * centres[topics[cells.row], cells.col] if cells.nnz else None
    return np.bincount(cells.row, shared, len(topics)).astype(np.float32)


Likeness = NDArray[np.float32]

_LARGEST_FAVOURED_SIZE = 20


def linked(likeness: Likeness, least: float, favour: float = 0.0) -> NDArray[np.intp]:
    """A group number from 0 for each row of a symmetric matrix, which is used up as scratch space.

    The mean likeness of two groups is multiplied by their sizes to the power of `favour`. The
    limit on that keeps a large group from swallowing all around it.
    """
    count = len(likeness)
    sums, groups = likeness, np.arange(count)
    np.fill_diagonal(sums, -np.inf)
    sizes, scales = np.ones(count), np.ones(count, dtype=np.float32)
    partners, best = sums.argmax(axis=1), sums.max(axis=1)
    while best[kept := best.argmax()] >= least:
        gone = partners[kept]
        sums[kept] += sums[gone]
        sums[:, kept] = sums[kept]
        sums[:, gone] = best[gone] = -np.inf
        groups[groups == gone] = kept
        sizes[kept] += sizes[gone]
        scales[kept] = min(sizes[kept], _LARGEST_FAVOURED_SIZE) ** favour / sizes[kept]
        sums[gone] = -np.inf
        # Any other row's best pair is either unchanged, or found in the joined group's own row.
        for row in np.flatnonzero(((partners == kept) | (partners == gone)) & (best >= least)):
            means = sums[row] * scales
            partners[row] = means.argmax()
            best[row] = means[partners[row]] * scales[row]
    return np.unique(groups, return_inverse=True)[1]


_LEAST_LIKENESS = 0.19
_FAVOUR_FOR_SIZE = 0.25
_LEAST_POOLED_LIKENESS = 0.21
_POOLED_FAVOUR_FOR_SIZE = 0.15
_SIZEABLE_ARTICLES = 3
# One outlet's pieces share its formulas and credit lines, whatever they report.
_SAME_VOICE = 0.9
_LOST_TO_HOUSE_STYLE = 0.5
# Two firms' results, or two banks' rates, differ in little but the name.
_LOST_TO_OTHER_ACTORS = 0.4
# A post names no actor. If that counted as agreement, all posts on a subject would run together.
_MISSED_IF_UNNAMED = 0.5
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
    voices = _voices_of(gists)
    texts = vectors_of([gist.text for gist in gists], columns, weights)
    texts = _without_house_style(texts, voices)
    headlines = vectors_of([gist.headline for gist in gists], columns, weights)
    actors = vectors_of([gist.actor for gist in gists], columns, weights).power(2)
    hours = np.array([np.nan if gist.hour is None else gist.hour for gist in gists], np.float32)
    copies = np.array([gist.copies for gist in gists])

    groups = _linked_stories(texts, actors, hours, voices)
    topics = _linked_groups(groups, texts, headlines, actors, hours, copies)[groups]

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


def _voices_of(gists: Sequence[Gist]) -> Places:
    numbers: dict[str | int, int] = {}
    return np.array([numbers.setdefault(gist.voice or at, at) for at, gist in enumerate(gists)])


def _without_house_style(texts: sparse.csr_array, voices: Places) -> sparse.csr_array:
    """A word counts less as far as the other stories that hold it are by the same voice."""
    words, spoken_by = texts.indices.astype(np.intp), np.repeat(voices, np.diff(texts.indptr))
    _, use, uses = np.unique(
        words * len(voices) + spoken_by, return_inverse=True, return_counts=True
    )
    texts.data *= 1 - _LOST_TO_HOUSE_STYLE * (uses[use] - 1) / (np.bincount(words)[words] + 1)
    return unit(texts)


def _linked_stories(
    texts: sparse.csr_array, actors: sparse.csr_array, hours: Numbers, voices: Places
) -> Places:
    agreement = _agreement_on(actors, texts.sign())

    def discount(rows: Places) -> Numbers:
        kept = _nearness(hours, rows) * agreement(rows)
        kept[voices[rows, None] == voices] *= _SAME_VOICE
        return kept

    likeness = _likeness(texts, np.arange(len(voices)), discount)
    return linked(likeness, _LEAST_LIKENESS, _FAVOUR_FOR_SIZE)


def _linked_groups(
    groups: Places,
    texts: sparse.csr_array,
    headlines: sparse.csr_array,
    actors: sparse.csr_array,
    hours: Numbers,
    copies: Places,
) -> Places:
    sizes = np.bincount(groups).astype(np.float32)
    mean = sparse.csr_array((1 / sizes[groups], (groups, np.arange(len(groups)))))
    agreement = _agreement_on(mean @ actors, mean @ texts.sign())
    # Gaps sort last, so a group is undated only if half of it is.
    middles = np.array([np.sort(hours[each])[(len(each) - 1) // 2] for each in members_of(groups)])
    favours = np.minimum(sizes, _LARGEST_FAVOURED_SIZE) ** _POOLED_FAVOUR_FOR_SIZE

    def discount(rows: Places) -> Numbers:
        favour: Numbers = np.maximum(favours[rows, None], favours)
        return _nearness(middles, rows) * agreement(rows) * favour

    both = sparse.hstack([pooled(groups, texts), pooled(groups, headlines)], format="csr")
    sizeable = np.flatnonzero(np.bincount(groups, copies) >= _SIZEABLE_ARTICLES)
    likeness = _likeness(unit(both), sizeable, discount)
    likeness[:, sizeable] = likeness[sizeable].T
    return linked(likeness, _LEAST_POOLED_LIKENESS)


def _agreement_on(actors: sparse.csr_array, held: sparse.csr_array) -> Callable[[Places], Numbers]:
    """The share of their likeness that pairs keep: all, if either holds the other's actor."""
    whole = np.maximum(actors.sum(axis=1), _MISSED_IF_UNNAMED)
    actors_by_word, held_by_word = actors.T.tocsr(), held.T.tocsr()

    def agreement(rows: Places) -> Numbers:
        ours_missed = whole[rows, None] - (actors[rows] @ held_by_word).toarray()
        theirs_missed = whole - (held[rows] @ actors_by_word).toarray()
        return np.asarray(1 - _LOST_TO_OTHER_ACTORS * np.minimum(ours_missed, theirs_missed))

    return agreement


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
    columns, lightness = rows.indices, -rows.data
    heaviest = (
        columns[start:end][lightness[start:end].argsort(kind="stable")[:_WORDS]].tolist()
        for start, end in pairwise(rows.indptr.tolist())
    )
    return [tuple(map(words.__getitem__, each)) for each in heaviest]
