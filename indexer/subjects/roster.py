"""The subjects as they stand at one moment, and judging articles against them all.

An article's `judged_in` is the turn of the roster that it was judged against. So it still waits
for a subject exactly if that subject has changed in a later turn, whichever way it was stored.
This needs no engine, and runs in an import's workers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple
from zlib import crc32

from corpus.article import Article
from corpus.mentions import Names
from corpus.mentions.finding import Finder, Text
from corpus.mentions.model import MentionModel, shipped_model
from indexer.subjects.verdicts import Judgement, Verdict


class Judged(NamedTuple):
    turn: int
    """The roster's."""
    judgements: dict[str, Judgement]
    """By the id of each subject that the article names."""
    model: int = 0
    """The roster's `model_key`."""


@dataclass(frozen=True)
class Roster:
    subjects: Mapping[str, Names] = field(default_factory=dict)
    turn: int = 0
    """Of the last change to any of them."""
    adjustment: bytes | None = field(default=None, repr=False)
    """What the team's corrections have taught the model."""

    @property
    def model(self) -> MentionModel:
        return _adjusted(self.adjustment)

    @cached_property
    def model_key(self) -> int:
        return crc32(self.adjustment or b"")

    def stands_by(self, judged: Judged) -> bool:
        return (judged.turn, judged.model) == (self.turn, self.model_key)

    def judge(self, articles: Sequence[Article]) -> list[Judged]:
        """The model reads only the articles in which a name occurs."""
        finder = Finder(self.subjects)
        return [
            Judged(self.turn, self._judgements(Text(each), finder), self.model_key)
            for each in articles
        ]

    def _judgements(self, text: Text, finder: Finder[str]) -> dict[str, Judgement]:
        if not (named := finder.named_in(text)):
            return {}
        mentions = self.model.judge((text, self.subjects[id_]) for id_ in named)
        return {
            id_: Judgement(Verdict(each.role, each.tone, each.risk), each.evidence.text)
            for id_, each in zip(named, mentions, strict=True)
            if each
        }


@lru_cache(maxsize=2)
def _adjusted(adjustment: bytes | None) -> MentionModel:
    return shipped_model().adjusted(adjustment)
