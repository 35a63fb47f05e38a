"""Words, for ranking, simhash and keywords. Matching does not depend on them."""

import re
from functools import lru_cache

import rjieba

from corpus.text.folding import fold

_HAS_LETTER_OR_DIGIT = re.compile(r"[^\W_]").search


class Segmenter:
    """jieba's segmentation, with the user's own words added."""

    def __init__(self, user_words: tuple[str, ...] = ()) -> None:
        self._jieba = rjieba.Jieba() if user_words else rjieba
        for word in user_words:
            self._jieba.add_word(fold(word), None, None)

    def words(self, folded: str) -> list[str]:
        """The words of folded text, without punctuation and spaces."""
        return [
            word for word in self._jieba.cut(folded) if word.isalnum() or _HAS_LETTER_OR_DIGIT(word)
        ]

    def known_pieces(self, folded: str) -> list[str]:
        """All of the text, in the dictionary's words and single characters. No word is guessed."""
        return list(self._jieba.cut(folded, False))

    def long_words(self, folded: str) -> list[str]:
        """Those of two characters or more."""
        return [
            word
            for word in self._jieba.cut(folded)
            if len(word) > 1 and (word.isalnum() or _HAS_LETTER_OR_DIGIT(word))
        ]


@lru_cache(maxsize=2)
def segmenter_for(user_words: tuple[str, ...] = ()) -> Segmenter:
    """A shared segmenter: building one takes a quarter of a second."""
    return Segmenter(user_words)
