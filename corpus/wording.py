"""The words that an author wrote, without what platforms and reposters put around them."""

import numpy as np
from numpy.typing import NDArray

from corpus.decoration import parts_of
from corpus.points import code_points, distinct, text_of

SHINGLE_LETTERS = 5

# The last entry, the first of the rare Chinese characters, stands for every code point above it.
_CHARACTERS = np.arange(0x20001, dtype=np.uint32).view("U1")
_IS_LETTER = np.strings.isalnum(_CHARACTERS)
_IS_ALPHABETIC = np.strings.islower(_CHARACTERS)
_MIX = np.uint64(0x9E3779B97F4A7C15)


def undecorated(folded: str) -> str:
    """The text without links, mentions, hashtags and the short comments of a repost chain."""
    return parts_of(folded).wording


def letters_of(text: str) -> str:
    """Letters and digits only: reprints change punctuation and spacing freely."""
    points = code_points(text)
    return text_of(points[_IS_LETTER.take(points, mode="clip")])


def shingles_of(text: str) -> NDArray[np.uint32]:
    """The sorted hashes of every run of five letters.

    A word in an alphabet counts as its first two letters, so that a run spans about as many words
    in English as in Chinese.
    """
    points = code_points(text)
    kept = _IS_LETTER.take(points, mode="clip")
    alphabetic = _IS_ALPHABETIC.take(points, mode="clip")
    kept[2:] &= ~(alphabetic[2:] & alphabetic[1:-1] & alphabetic[:-2])
    letters = points[kept].astype(np.uint64)
    runs = max(len(letters) - SHINGLE_LETTERS + 1, 1)
    hashes = np.zeros(runs, np.uint64)
    for offset in range(min(SHINGLE_LETTERS, len(letters))):
        hashes += letters[offset : offset + runs]
        hashes *= _MIX
    return distinct((hashes >> np.uint64(32)).astype(np.uint32))
