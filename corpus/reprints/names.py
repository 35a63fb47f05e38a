"""The names of people, places and institutions, as far as jieba's dictionary knows them."""

from collections.abc import Iterator

import rjieba

_NAME_TAGS = frozenset(("nr", "nrfg", "nrt", "ns", "nt", "nz"))


def name_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each name starts and ends. The user's dictionary plays no part."""
    end = 0
    for word, tag in rjieba.tag(text):
        start, end = end, end + len(word)
        if tag in _NAME_TAGS and len(word) > 1:
            yield start, end
