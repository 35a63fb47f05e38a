"""How format 1 derived bands and searchable text. Frozen: an index keeps them until its upgrade.

Today's would not find the articles that such an index holds, so whatever is written to it or asked
of it meanwhile uses these. This file therefore repeats code rather than sharing it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xxhash
from numpy.typing import NDArray

from corpus.article import Article, key_of
from corpus.reprints.sketch import Sketch, sketch_of
from corpus.text.folding import fold
from corpus.text.points import code_points, distinct, text_of

LATIN_WORD = re.compile("([a-z0-9ß-öø-ɏ]+)")
_REPOST = re.compile(r"//\s?@[^\s:/]{1,30}\s?:?")
_DECORATION = re.compile(r"https?://[!-~]+|@[\w-]{1,30}|#[^#\n]{1,40}#|#\w{1,20}|\[\w{1,6}\]")
_CHARACTERS = np.arange(0x20001, dtype=np.uint32).view("U1")
_IS_LETTER, _IS_ALPHABETIC = np.strings.isalnum(_CHARACTERS), np.strings.islower(_CHARACTERS)
_FACTORS = np.array([xxhash.xxh3_64_intdigest(bytes([n])) | 1 for n in range(144)], np.uint64)


def format1_fenced(folded: str) -> str:
    return "\x01".join(LATIN_WORD.split(" ".join(folded.split())))


def format1_text_fields(article: Article) -> dict[str, str]:
    title = format1_fenced(fold(article.title))
    text = f"{title}\x02{format1_fenced(fold(article.content))}"
    return {
        "title_pairs": title,
        "text_pairs": text,
        "title_characters": "".join(set(title)),
        "text_characters": "".join(set(text)),
    }


def format1_sketch_of(article: Article) -> Sketch:
    return replace(sketch_of(article), bands=_bands_of(article))


def format1_sketches_of(articles: Sequence[Article]) -> list[Sketch]:
    return [*map(format1_sketch_of, articles)]


def _bands_of(article: Article) -> list[int]:
    title, body = _undecorated(article.title), _undecorated(article.content)
    title_letters, letters = _letters_of(title), _letters_of(body)
    if len(letters) < 10 and not letters.startswith(title_letters):
        body, letters = f"{title} {body}", title_letters + letters
    if len(letters) < 5:
        return []
    minima = (_FACTORS.astype(np.uint32)[:, np.newaxis] * _shingles_of(body)[:4096]).min(axis=1)
    bands = (minima * _FACTORS).reshape(48, 3).sum(axis=1) >> np.uint64(16)
    return [*bands.tolist(), key_of(title_letters + letters)]


def _undecorated(text: str) -> str:
    links = [_DECORATION.sub(" ", link) for link in _REPOST.split(fold(text))]
    quoted = max(reversed(links), key=len)
    return " ".join(link for link in links if link is quoted or len(link) > 40)


def _letters_of(text: str) -> str:
    points = code_points(text)
    return text_of(points[_IS_LETTER.take(points, mode="clip")])


def _shingles_of(text: str) -> NDArray[np.uint32]:
    points = code_points(text)
    kept, latin = _IS_LETTER.take(points, mode="clip"), _IS_ALPHABETIC.take(points, mode="clip")
    kept[2:] &= ~(latin[2:] & latin[1:-1] & latin[:-2])
    letters = points[kept].astype(np.uint64)
    hashes = np.zeros(max(len(letters) - 4, 1), np.uint64)
    for offset in range(min(5, len(letters))):
        hashes = (hashes + letters[offset : offset + len(hashes)]) * np.uint64(0x9E3779B97F4A7C15)
    return distinct((hashes >> np.uint64(32)).astype(np.uint32))
