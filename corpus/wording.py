"""The words that an author wrote, without what platforms and reposters put around them."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from corpus.article import Article
from corpus.decoration import Parts, bare_title, parts_of, without_appendages, without_place
from corpus.folding import fold
from corpus.points import code_points, distinct, text_of
from corpus.spelling import clauses_of

SHINGLE_LETTERS = 5
MIN_BODY_LETTERS = 10
SHORT_LETTERS = 50
MAX_POST_LETTERS = 300

_MAX_TITLE_LETTERS = 120
_MAX_REMARKS = 20
_RULED = re.compile(r"[\W_]{8,}")
# The last entry, the first of the rare Chinese characters, stands for every code point above it.
_CHARACTERS = np.arange(0x20001, dtype=np.uint32).view("U1")
_IS_LETTER = np.strings.isalnum(_CHARACTERS)
_IS_ALPHABETIC = np.strings.islower(_CHARACTERS)
_MIX = np.uint64(0x9E3779B97F4A7C15) ** np.arange(SHINGLE_LETTERS, 0, -1, dtype=np.uint64)


class Wording(NamedTuple):
    title: str
    title_clauses: tuple[str, ...]
    body: str
    """With its punctuation. It includes the title where it says next to nothing itself."""
    text: str
    """The body's letters."""
    is_post: bool
    clauses: tuple[str, ...]
    """A post's clauses, each once: the card of a link repeats them."""
    comments: tuple[str, ...]
    hashtags: tuple[str, ...]


def wording_of(article: Article) -> Wording:
    content = without_appendages(article.content)
    if article.title:
        heading = parts_of(bare_title(fold(without_appendages(article.title))))
        title = letters_of(heading.wording)
        title_clauses = clauses_of(heading.wording[: 2 * _MAX_TITLE_LETTERS])
    else:
        heading, title, title_clauses, content = Parts("", [], []), "", [], without_place(content)
    body, comments, hashtags = parts_of(fold(content))
    text = letters_of(body)
    if len(text) < MIN_BODY_LETTERS and not text.startswith(title):
        body, text = f"{heading.wording} {body}", title + text
    # Exports that need a title give a post its own opening.
    is_post = len(text) <= (MAX_POST_LETTERS if text.startswith(title) else SHORT_LETTERS)
    if is_post:
        body = _RULED.sub(" ", body)
    return Wording(
        title[:_MAX_TITLE_LETTERS],
        tuple(title_clauses),
        body,
        text,
        is_post,
        tuple(dict.fromkeys(clauses_of(bare_title(body)))) if is_post else (),
        tuple(map(letters_of, (heading.comments + comments)[-_MAX_REMARKS:])),
        tuple((heading.hashtags + hashtags)[:_MAX_REMARKS]),
    )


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
    if not len(letters):
        return np.zeros(1, np.uint32)
    hashes = np.correlate(letters, _MIX[-len(letters) :])
    return distinct((hashes >> np.uint64(32)).astype(np.uint32))
