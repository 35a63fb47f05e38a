"""How many plain questions are read rightly: `python -m benchmarks.questions`."""

import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from corpus.mentions import Names
from corpus.questions import parts_of, search_of, view_of
from corpus.text.words import segmenter_for

Reading = dict[str, Any]


class Outcome(NamedTuple):
    question: str
    right: Reading
    read: Reading

    @property
    def is_right(self) -> bool:
        """Every filter and the view are the same, and so are the keywords."""
        right, read = (each | {"q": ""} for each in (self.right, self.read))
        return right == read and _same_keywords(self.right.get("q", ""), self.read.get("q", ""))


def outcomes(name: str) -> Iterator[Outcome]:
    listed = tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))
    subjects = {name: Names(name, tuple(aliases)) for name, aliases in listed["subjects"].items()}
    for question, right in listed["questions"].items():
        parts = parts_of(question, today := listed["today"], segmenter_for(), subjects)
        read: Reading = {**search_of(parts), "view": view_of(parts)}
        implied = {"sort": "oldest"} if right.get("view") == "origin" else {"view": "results"}
        yield Outcome(question, *(_in_days(each, today) for each in (implied | right, read)))


def _in_days(reading: Reading, today: date) -> Reading:
    """So that 3d is the same as the three days that end today."""
    if (since := reading.get("since", "")).endswith("d"):
        since = str(today - timedelta(int(since[:-1]) - 1))
    return {"until": str(today)} | reading | {"since": since} if since else reading


def _same_keywords(right: str, read: str) -> bool:
    """A keyword may be cut into words, which loses no hit. Two may not be run together."""
    listed, found = right.split(), read.split()
    cuts, found_cuts = ({*accumulate(map(len, words))} for words in (listed, found))
    has_crumbs = any(len(word) == 1 and word not in listed for word in found)
    return "".join(listed) == "".join(found) and cuts <= found_cuts and not has_crumbs
