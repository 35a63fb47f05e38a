"""Fingerprints that find an article's likely copies.

A change here or in the reprint rule raises `fingerprints` in `es_mappings/articles.json`.
"""

import re
from collections import Counter
from functools import cache
from itertools import islice, pairwise

import numpy as np
import xxhash
from more_itertools import sliced
from numpy.typing import NDArray

from corpus.article import key_of
from corpus.text.wording import Wording

SEGMENTS = 4
SEGMENT_BITS = 16
MAX_WORD_WEIGHT = 255
BANDS = 48
ROWS = 3
TELLING_TITLE_LETTERS = 6

_ODD_FACTORS = np.array(
    [xxhash.xxh3_64_intdigest(bytes([seed])) | 1 for seed in range(BANDS * ROWS)], np.uint64
)
_PIVOTS = np.linspace(0, 2**32, BANDS * ROWS, endpoint=False).astype(np.uint32)
_SENTENCE = re.compile(r"[^。!?\n]+")
_NO_LETTERS = re.compile(r"\W+")
_OPENING_CHARS = 500
_SENTENCE_LETTERS = 20
_CLAUSE_LETTERS = 8
_SENTENCES = 4
_CLAUSES = 8
_POST_OPENING_LETTERS = 16
_SHORT_POST_LETTERS = 140
_KEYED_COMMENTS = 4


def simhash_of(word_counts: Counter[str]) -> int:
    """What the `simhash` package gives with XXH3 as its `hashfunc`, several times faster."""
    hashes = np.frombuffer(b"".join(map(xxhash.xxh3_64_digest, map(str.encode, word_counts))), "u1")
    bits = np.unpackbits(hashes).reshape(-1, 64).astype(np.float32)
    weights = np.fromiter(word_counts.values(), np.float32).clip(max=MAX_WORD_WEIGHT)
    return int.from_bytes(np.packbits(weights @ bits > weights.sum() / 2).tobytes())


def segment_terms(simhash: int) -> list[int]:
    """Each 16-bit quarter of a simhash, tagged with its place."""
    mask = (1 << SEGMENT_BITS) - 1
    return [
        place << SEGMENT_BITS | (simhash >> place * SEGMENT_BITS) & mask
        for place in range(SEGMENTS)
    ]


def terms_of(wording: Wording, shingles: NDArray[np.uint32]) -> list[int]:
    """Everything that an article is filed under, of which a likely copy shares something."""
    terms = [*band_terms(shingles), *_opening_terms(wording.body)]
    if len(wording.title) >= TELLING_TITLE_LETTERS:
        terms.append(key_of("".join(wording.title_clauses)))
    if wording.is_post:
        terms += _clause_terms(wording.clauses)
        links = map("".join, pairwise(wording.comments[-_KEYED_COMMENTS:]))
        terms += [key_of(two) for two in links if len(two) >= _CLAUSE_LETTERS]
    # These find verbatim copies even when a footer or a flood has crowded all the other terms.
    whole = wording.title + wording.text
    terms += [key_of(whole + comment) for comment in ("", *wording.comments[-_KEYED_COMMENTS:])]
    return [*dict.fromkeys(terms)]


def band_terms(shingles: NDArray[np.uint32]) -> list[int]:
    """MinHash bands: texts whose shingles have a Jaccard index of 0.4 share one 95 times in 100.

    The hashes are sorted, so the first one after a pivot is the minimum of a rotation of them.
    """
    minima = shingles.take(shingles.searchsorted(_PIVOTS), mode="wrap")
    bands = (minima * _ODD_FACTORS).reshape(ROWS, BANDS).sum(axis=0)
    terms: list[int] = (bands >> np.uint64(16)).tolist()
    return terms


def _opening_terms(folded: str) -> list[int]:
    """The ends of the first sentences, which find a cut-off copy that bands would miss.

    Their beginnings are where reprints put another dateline. After the first they go in pairs, or
    a large index would offer every article that quotes one of them.
    """
    sentences = _SENTENCE.findall(folded, 0, _OPENING_CHARS)
    ends = (_NO_LETTERS.sub("", each[-2 * _SENTENCE_LETTERS :]) for each in sentences)
    telling = (end[-_SENTENCE_LETTERS:] for end in ends if len(end) >= _SENTENCE_LETTERS)
    first = [*islice(telling, _SENTENCES)]
    return [*map(key_of, (*first[:1], *map("".join, pairwise(first))))]


def _clause_terms(clauses: tuple[str, ...]) -> list[int]:
    """A post, its ends and those of its longest clauses: trimming or editing leaves some.

    Such ends are often stock phrases, so a post that is long enough for its bands goes without.
    """
    whole = "".join(clauses)
    is_short = len(whole) <= _SHORT_POST_LETTERS
    passages = [whole, *sorted(clauses, key=len)[-_CLAUSES:]] if is_short else []
    ends = [
        end
        for passage in passages
        if len(passage) >= _CLAUSE_LETTERS
        for end in (passage[:_CLAUSE_LETTERS], passage[-_CLAUSE_LETTERS:])
    ]
    return [*map(key_of, dict.fromkeys((whole, whole[:_POST_OPENING_LETTERS], *ends)))]


Simhashes = NDArray[np.uint64]

_BLOCK_CELLS = 2**16
"""Comparisons made at once: few enough to stay in the processor's cache."""


def packed(hexadecimals: list[str]) -> Simhashes:
    return np.frombuffer(bytes.fromhex("".join(hexadecimals)), dtype=">u8").astype(np.uint64)


def probe_terms(simhashes: Simhashes, distance: int) -> NDArray[np.int64]:
    """Segment terms, at least one of which is held by every simhash within the distance.

    Each segment gets a radius, such that exceeding all of them would take more bits than the
    distance allows: 2, 2, 1 and 1 for a distance of 9.
    """
    terms = []
    for place in range(SEGMENTS):
        segments = (simhashes >> place * SEGMENT_BITS).astype(np.uint16)
        nearby = np.unique(segments)[:, None] ^ _flips((distance - place) // SEGMENTS)
        terms.append(np.unique(nearby).astype(np.int64) | place << SEGMENT_BITS)
    return np.concatenate(terms)


def near_any(simhashes: Simhashes, others: Simhashes, distance: int) -> NDArray[np.bool_]:
    """For each simhash, whether one of the others is within the distance."""
    nearest = np.full(len(simhashes), 255, dtype=np.uint8)
    step = max(1, _BLOCK_CELLS // max(1, len(simhashes)))
    for some in sliced(others, step):
        distances = np.bitwise_count(some[:, None] ^ simhashes)
        np.minimum(nearest, distances.min(axis=0), out=nearest)
    return nearest <= distance


def greedy_keepers(ranked: Simhashes, distance: int) -> NDArray[np.intp]:
    """Go down the ranking, and keep each simhash unless it is near one already kept.

    Gives each simhash the index of the first kept one within the distance: its own, if it is kept.
    """
    keepers = np.full(len(ranked), -1, dtype=np.intp)
    for index in range(len(ranked)):
        if keepers[index] < 0:
            near = (
                index + (np.bitwise_count(ranked[index:] ^ ranked[index]) <= distance).nonzero()[0]
            )
            keepers[near[keepers[near] < 0]] = index
    return keepers


@cache
def _flips(radius: int) -> NDArray[np.uint16]:
    masks = np.arange(1 << SEGMENT_BITS, dtype=np.uint16)
    return masks[np.bitwise_count(masks).astype(int) <= radius]
