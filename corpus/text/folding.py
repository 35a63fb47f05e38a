"""Folding of width, case and traditional characters.

One character always folds to one character, whatever stands beside it. So a query folds like the
text that holds it, and an offset into folded text is an offset into the original.
"""

import unicodedata

import numpy as np
import opencc

from corpus.text.cleaning import composed
from corpus.text.points import code_points, distinct, text_of

# Traditional characters and their Hong Kong variants. Taiwan's table would also change some
# everyday simplified ones (么, 著).
_TO_SIMPLIFIED = opencc.OpenCC("hk2s")
_UNSEEN = 0
_folded_points = np.full(0x110000, _UNSEEN, dtype=np.uint32)


def fold(text: str) -> str:
    if not text:
        return text
    points = code_points(text)
    folded = _folded_points.take(points)
    if np.count_nonzero(folded) < len(folded):
        for point in distinct(points[folded == _UNSEEN]):
            _folded_points[point] = ord(_fold_character(chr(point)))
        folded = _folded_points[points]
    return text_of(folded)


def fold_typed(text: str) -> str:
    """For a keyword or a name that is sought in articles, whose accents are composed."""
    return fold(composed(text))


def _fold_character(character: str) -> str:
    if character == "\n":
        return character
    if character.isspace() or unicodedata.category(character) in ("Cc", "Cs"):
        return " "
    # Some results fold further (a variant to a traditional form to a simplified one), and a few
    # go round in a circle, where the lowest code point stands for the circle.
    trail: list[str] = []
    while character not in trail:
        trail.append(character)
        character = _fold_once(character)
    return min(trail[trail.index(character) :])


def _fold_once(character: str) -> str:
    for step in (_narrow, str.lower, _TO_SIMPLIFIED.convert):
        if len(result := step(character)) == 1:
            character = result
    return character


def _narrow(character: str) -> str:
    return unicodedata.normalize("NFKC", character)
