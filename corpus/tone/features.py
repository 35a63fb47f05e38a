"""What the model sees of an article: the characters and character pairs of its title and opening.

Each is hashed to a bucket, so the weights hold no text. One that is denied, like 友好 in 不友好,
goes to that bucket's twin, `BUCKETS` further on. A change here needs new weights, and changes the
guesses of the models that teams have stored.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.article import Article
from corpus.text.folding import fold
from corpus.text.points import code_points
from corpus.tone.negation import denied_in

_BUCKET_BITS = 19
BUCKETS = 2**_BUCKET_BITS
OPENINGS_AT_ONCE = 128
"""Enough to share the cost of NumPy's calls. Over 1,024 would not fit beside a bucket."""
READ_CHARS = 300
"""Of the title, and of the body."""

_TWIN_BITS = _BUCKET_BITS + 1
_TITLE_OR_BODY_EMPHASIS = np.array([3, 1], dtype=np.float32)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_POINT_BITS = 21
# Pairs of Latin letters mean nothing, and would give an English passage a tone at random.
_IS_TELLING = np.array([chr(point) in "!?~" for point in range(128)] + [True])
_CHINESE_OR_EMOJI = re.compile("[\u2600-\u27bf\u3400-\u9fff\U0001f300-\U0001faff]")


class Opening(NamedTuple):
    """The text that is read: the title, a line break and the start of the body."""

    text: str
    title_length: int

    @property
    def is_legible(self) -> bool:
        return bool(_CHINESE_OR_EMOJI.search(self.text))


class Grams(NamedTuple):
    """Every character and pair in a text."""

    buckets: NDArray[np.int64]
    starts: NDArray[np.intp]
    singles: int
    """So many characters come first, and the pairs follow."""


class Features(NamedTuple):
    """A sparse vector, in order of bucket."""

    buckets: NDArray[np.int32]
    values: NDArray[np.float32]


def opening_of(article: Article) -> Opening:
    title = article.title.strip()[:READ_CHARS]
    return Opening(f"{title}\n{article.content.lstrip()[:READ_CHARS]}", len(title))


def grams_of(text: str, breaks: NDArray[np.intp] | None = None, *, negation: bool = False) -> Grams:
    """No pair spans one of the `breaks`, which are where joined texts begin."""
    folded = fold(text)
    points = code_points(folded).astype(np.uint64)
    telling = _IS_TELLING.take(points.view(np.int64), mode="clip")
    is_pair = telling[:-1] | telling[1:]
    if breaks is not None:
        is_pair[breaks - 1] = False
    singles, pairs = telling.nonzero()[0], is_pair.nonzero()[0]
    pair_keys = points[:-1] << _POINT_BITS | points[1:]
    keys = np.concatenate((points.take(singles), pair_keys.take(pairs)))
    buckets = (keys * _GOLDEN_RATIO >> 64 - _BUCKET_BITS).view(np.int64)
    starts = np.concatenate((singles, pairs))
    if negation:
        edges = pairwise([0, *(() if breaks is None else breaks), len(folded)])
        denied = np.concatenate([denied_in(folded[start:end]) for start, end in edges])
        buckets += BUCKETS * denied.take(starts)
    return Grams(buckets, starts, len(singles))


def presence_in(opening: Opening, *, negation: bool = False) -> Features:
    return presence_in_each([opening], negation=negation)[1]


def presence_in_each(
    openings: Sequence[Opening], *, negation: bool
) -> tuple[NDArray[np.int32], Features]:
    """Each opening's buckets once, and more heavily if they occur in its title.

    The vectors follow one another, and the first array says whose each entry is.
    """
    lengths = [len(opening.text) for opening in openings]
    ends = np.cumsum(lengths)
    owners = np.arange(len(openings), dtype=np.int32).repeat(lengths)
    body_starts = ends - lengths + [opening.title_length for opening in openings]
    # The lowest bit sorts a bucket's occurrence in the title before those in the body.
    places = owners << _TWIN_BITS + 1 | (np.arange(ends[-1]) >= body_starts.take(owners))
    grams = grams_of("".join(opening.text for opening in openings), ends[:-1], negation=negation)
    marked = places.take(grams.starts) | grams.buckets.astype(np.int32) << 1
    marked.sort()
    is_first = np.ones(len(marked), dtype=bool)
    is_first[1:] = marked[1:] ^ marked[:-1] > 1
    marked = marked[is_first]
    features = Features(marked >> 1 & 2 * BUCKETS - 1, _TITLE_OR_BODY_EMPHASIS.take(marked & 1))
    return marked >> _TWIN_BITS + 1, features
