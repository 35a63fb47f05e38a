"""The stories of what is about to be written to one index, worked out in its turn or before."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from corpus.format1 import format1_sketches_of
from corpus.sketch import sketches_of
from engine.connection import Json
from engine.lease import Lease
from engine.store import IndexVersion, Store
from indexer import stories
from indexer.findings import Findings
from indexer.prepared import Prepared

Placements = dict[str, Json]
"""The story fields and the arrival of each article that must be stored, by its id."""


@dataclass(frozen=True)
class Rehearsal:
    after: int
    """The last turn that had finished when it began."""
    found: Findings
    placements: Placements


@dataclass(frozen=True)
class Placer:
    store: Store
    index: IndexVersion

    def place(
        self,
        arriving: Sequence[Prepared] = (),
        leaving: Collection[str] = (),
        named: Collection[str] = (),
        arrived: Mapping[str, int] | None = None,
        found: Findings | None = None,
    ) -> Placements:
        """See `stories.place`."""
        sketches = [each.sketch for each in arriving]
        if self._is_format1:
            sketches = format1_sketches_of([each.article() for each in arriving])
        found = found or self._findings(leaving)
        placements = stories.place(
            self.store, self.index.name, sketches, leaving, named, found, arrived
        )
        return _with_arrivals(placements, arrived or {})

    def rehearse(
        self,
        after: int,
        arriving: Sequence[Prepared],
        leaving: Collection[str],
        arrived: Mapping[str, int],
    ) -> Rehearsal:
        found = self._findings(leaving)
        return Rehearsal(after, found, self.place(arriving, leaving, (), arrived, found))

    def place_again(
        self,
        rehearsal: Rehearsal,
        arriving: Sequence[Prepared],
        leaving: Collection[str],
        arrived: Mapping[str, int],
    ) -> Placements:
        """In the turn. It gives what `place` would, and reads only what has changed."""
        if Lease(self.store, "write").is_idle_since(rehearsal.after):
            return _with_arrivals(rehearsal.placements, arrived)
        if not rehearsal.found.suits(self.index.name, leaving):
            return self.place(arriving, leaving, (), arrived)
        rehearsal.found.catch_up(rehearsal.after, leaving)
        return self.place(arriving, leaving, (), arrived, rehearsal.found)

    @property
    def _is_format1(self) -> bool:
        return bool(self.index.meta["fingerprints"] == 1)

    def _findings(self, outdated: Collection[str]) -> Findings:
        sketcher = format1_sketches_of if self._is_format1 else sketches_of
        return Findings(self.store, self.index.name, outdated, sketcher)


def _with_arrivals(placements: Placements, turns: Mapping[str, int]) -> Placements:
    return {
        article_id: fields | {"arrived": turns[article_id]} if article_id in turns else fields
        for article_id, fields in placements.items()
    }
