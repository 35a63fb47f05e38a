"""What a copy changed, against the earliest article of its story."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal

from pydantic import BaseModel, Field

from corpus.text.folding import fold
from search.service import Service
from search.stories.articles import find_article
from search.stories.copies import copies_of

MAX_COMPARED_CHARS = 30_000

# Both patterns cover every character, so the pieces add up to the text.
_CLAUSE = re.compile(r"\s*[^，。！？；,!?;\n]{1,200}[，。！？；,!?;]*\s*|[\s\S]")
_WORD = re.compile(r"[0-9A-Za-z０-９]+\s*|[\s\S]\s*")
_MAX_REFINED_CHARS = 400
_MIN_REFINED_LIKENESS = 0.5

Change = Literal["same", "added", "removed"]


class Passage(BaseModel):
    change: Change = Field(
        description="`added` is only in the copy, `removed` only in the earliest."
    )
    text: str


class Differences(BaseModel):
    earliest_id: str
    title: list[Passage]
    content: list[Passage]
    whole: bool = Field(description="False if only the first 30,000 characters were compared.")


def differences_of(service: Service, article_id: str) -> Differences:
    copy = find_article(service, article_id)
    first = copies_of(service.store, article_id, size=1).hits
    earliest = find_article(service, first[0].id) if first else copy
    return Differences(
        earliest_id=earliest.id,
        title=compared(earliest.title, copy.title),
        content=compared(earliest.content[:MAX_COMPARED_CHARS], copy.content[:MAX_COMPARED_CHARS]),
        whole=max(len(earliest.content), len(copy.content)) <= MAX_COMPARED_CHARS,
    )


def compared(earlier: str, later: str) -> list[Passage]:
    """Script, width, case and spacing make no difference. What is the same is in `later`'s form."""
    runs = groupby((each for each in _by_clause(earlier, later) if each[1]), lambda each: each[0])
    return [Passage(change=change, text="".join(text for _, text in run)) for change, run in runs]


def _by_clause(earlier: str, later: str) -> Iterator[tuple[Change, str]]:
    # Character by character throughout would be slow, and find chance matches in other sentences.
    for same, old, new in _aligned(_CLAUSE, earlier, later):
        if not same and max(len(old), len(new)) <= _MAX_REFINED_CHARS:
            words = list(_aligned(_WORD, old, new))
            kept = sum(len(text) for same, _, text in words if same)
            if kept >= _MIN_REFINED_LIKENESS * min(len(old), len(new)):
                yield from (passage for each in words for passage in _passages(*each))
                continue
        yield from _passages(same, old, new)


def _aligned(unit: re.Pattern[str], earlier: str, later: str) -> Iterator[tuple[bool, str, str]]:
    old, new = unit.findall(earlier), unit.findall(later)
    matcher = SequenceMatcher(None, [*map(_plain, old)], [*map(_plain, new)])
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        before, after = "".join(old[start:end]), "".join(new[new_start:new_end])
        yield _plain(before) == _plain(after), before, after


def _passages(same: bool, old: str, new: str) -> list[tuple[Change, str]]:
    return [("same", new)] if same else [("removed", old), ("added", new)]


def _plain(text: str) -> str:
    return "".join(fold(text).split())
