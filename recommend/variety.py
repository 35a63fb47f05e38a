"""Keeps one topic from filling a list.

Stories are taken for one topic if a chain of similar keywords joins them. That is broader than
the topics of a search, and needs no text: to hold back one story too many costs little here.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from recommend.sources import Candidate, Catalogue

_ALIKE = 0.25
_FEWEST_PLACES, _MOST_PLACES = 3, 5

Vector = Mapping[str, float]


def varied_list(
    candidates: Sequence[Candidate], catalogue: Catalogue, size: int
) -> list[Candidate]:
    """Places that nothing else can take go back to the topics that were held back."""
    varied = VariedList(catalogue, size)
    varied.offer(candidates)
    return varied.chosen + [each._replace(score=0.0) for each in varied.held[: varied.room]]


class VariedList:
    """Takes candidates in order of merit, and holds back a topic's once it has its few places."""

    def __init__(self, catalogue: Catalogue, size: int) -> None:
        self.chosen: list[Candidate] = []
        self.held: list[Candidate] = []
        self._catalogue, self._size = catalogue, size
        self._most = min(max(math.ceil(size / 2), _FEWEST_PLACES), _MOST_PLACES)
        self._topics: list[list[Vector]] = []

    @property
    def room(self) -> int:
        return self._size - len(self.chosen)

    def offer(self, candidates: Iterable[Candidate]) -> None:
        waiting = iter(candidates)
        while self.room and (some := [*islice(waiting, self._size + len(self.held))]):
            cards = self._catalogue.cards([each.article_id for each in some])
            for each in some:
                if self.room and (card := cards.get(each.article_id)):
                    (self.chosen if self._admit(_unit(card.keywords)) else self.held).append(each)

    def _admit(self, vector: Vector) -> bool:
        joined, apart = [vector], []
        for topic in self._topics:
            if any(_cosine(vector, other) >= _ALIKE for other in topic):
                joined += topic
            else:
                apart.append(topic)
        if len(joined) > self._most:
            return False
        self._topics = [*apart, joined]
        return True


def _unit(keywords: Vector) -> Vector:
    length = math.hypot(*keywords.values()) or 1
    return {word: weight / length for word, weight in keywords.items()}


def _cosine(one: Vector, other: Vector) -> float:
    return math.fsum(one[word] * other[word] for word in one.keys() & other.keys())
