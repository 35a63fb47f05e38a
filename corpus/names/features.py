"""What the tagger sees at each character: its neighbours, and jieba's words with their classes.

Each feature is hashed to a bucket, so the weights hold no text. A change here needs new weights.
"""

from collections.abc import Iterator
from operator import itemgetter
from zlib import crc32

import numpy as np
import rjieba
from numpy.typing import NDArray

from corpus.text.points import code_points

_BUCKET_BITS = 20
BUCKETS = 2**_BUCKET_BITS

_MIXER = np.uint32(0x9E3779B1)
_LONG_WORD = 5

Keys = NDArray[np.uint32]


def buckets_of(folded: str) -> Iterator[Keys]:
    """For each kind of feature in turn, its bucket at every character."""
    for kind, parts in enumerate(_features(folded), start=1):
        keys = np.full(len(folded), kind << 24, dtype=np.uint32)
        for part in parts:
            keys ^= part
            keys *= _MIXER
            keys ^= keys >> 15
        keys *= _MIXER
        keys >>= 32 - _BUCKET_BITS
        yield keys


def _features(folded: str) -> Iterator[tuple[Keys, ...]]:
    points = code_points(folded)
    shapes = points.copy()
    shapes[(points >= ord("0")) & (points <= ord("9"))] = ord("0")
    shapes[(points >= ord("a")) & (points <= ord("z"))] = ord("a")
    at = {offset: _shifted(shapes, offset) for offset in range(-2, 3)}
    yield from ((each,) for each in at.values())
    yield from ((at[offset], at[offset + 1]) for offset in range(-2, 2))
    yield at[-1], at[1]

    tagged = rjieba.tag(folded, False)  # Guessing at unknown words adds time and no accuracy.
    lengths = np.fromiter(map(len, map(itemgetter(0), tagged)), np.intp, len(tagged))
    tags = list(map(itemgetter(1), tagged))
    codes = {tag: crc32(tag.encode()) for tag in set(tags)}
    classes = np.fromiter(map(codes.__getitem__, tags), np.uint32, len(tags))
    ends = lengths.cumsum()
    starts = ends - lengths
    owners = np.arange(len(tagged)).repeat(lengths)
    depths = (np.arange(len(points)) - starts[owners]).astype(np.uint32)
    scrambled = (points + (depths << 21)) * _MIXER
    words = np.add.reduceat(scrambled ^ scrambled >> 15, starts, dtype=np.uint32)

    def near(values: Keys, offset: int = 0) -> Keys:
        return _shifted(values, offset).take(owners)

    place = ((depths == 0) + 2 * (depths == lengths[owners] - 1)).astype(np.uint32)
    sizes = lengths.clip(max=_LONG_WORD).astype(np.uint32)
    tag, before, after = (near(classes + sizes.clip(max=2), offset) for offset in (0, -1, 1))
    last = shapes[ends - 1]
    yield place, at[0]
    yield place, tag, near(sizes)
    yield place, tag, before
    yield place, tag, after
    yield place, tag, before, after
    yield place, before, near(classes, -2)
    yield place, after, near(classes, 2)
    yield place, tag, near(shapes[starts])
    yield place, tag, near(last)
    yield place, tag, near(words, -1)
    yield place, tag, near(words, 1)
    yield place, near(last, 1)
    yield place, near(last, 2)
    yield from ((place, near(words, offset)) for offset in range(-2, 3))


def _shifted(values: Keys, offset: int) -> Keys:
    return np.pad(values, 2, constant_values=ord("\n"))[2 + offset : 2 + offset + len(values)]
