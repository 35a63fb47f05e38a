"""`dedup=simhash`: the greedy pass down the ranking, worked out for a few hits only.

A better-ranked twin hides a hit only if that twin was itself kept, and a worse-ranked twin counts
toward the first kept article near it. So we gather the hits' twins, then in rounds the
better-ranked twins of those, and run the greedy pass on what we have.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
from more_itertools import sliced

from corpus.reprints.fingerprints import greedy_keepers, near_any, packed, probe_terms
from phrases import say
from search.paging.ranking import Group, Position, Ranking
from search.paging.totals import added, terms_of
from search.query.errors import QueryError

MAX_CANDIDATES = 60_000
"""Distinct simhashes that one page may examine."""
_MAX_TERMS = 65_536


class SimhashJudge:
    def __init__(self, ranking: Ranking, from_top: bool) -> None:
        self._ranking = ranking
        self._from_top = from_top
        self._distance = ranking.search.max_distance
        self._probed = np.empty(0, dtype=np.int64)
        self._candidates: set[str] = set()
        self._groups: dict[str, Group] = {}

    def verdicts(self, met: Mapping[str, Position]) -> dict[str, Group | None]:
        gathered = frontier = self._twins(set(met))
        last = max(self._groups[simhash].best for simhash in met)
        while frontier and not self._from_top:
            frontier = self._twins_above(last, frontier) - gathered
            gathered = gathered | frontier

        ranked = sorted(self._groups, key=lambda simhash: self._groups[simhash].best)
        verdicts: dict[str, Group | None] = {}
        folded: defaultdict[str, list[Group]] = defaultdict(list)
        for simhash, place in zip(
            ranked, greedy_keepers(packed(ranked), self._distance), strict=True
        ):
            keeper = ranked[place]
            folded[keeper].append(self._groups[simhash])
            # Below the last hit we lack twins, so the pass may keep what it should not.
            if simhash in gathered and simhash != keeper and self._groups[keeper].best <= last:
                verdicts[simhash] = None
        for simhash in met.keys() & folded.keys():
            twins = folded[simhash]
            size, counts = sum(each.size for each in twins), added(each.counts for each in twins)
            verdicts[simhash] = Group(self._groups[simhash].best, size, counts)
        return verdicts

    def _twins_above(self, last: Position, simhashes: set[str]) -> set[str]:
        """The twins that could fold any of these simhashes, down to a last position."""
        last = min(last, max(self._groups[simhash].best for simhash in simhashes))
        return {twin for twin in self._twins(simhashes) if self._groups[twin].best < last}

    def _twins(self, simhashes: set[str]) -> set[str]:
        """The matching simhashes within the distance of any of these, with their groups known."""
        centres = packed(list(simhashes))
        self._probe(np.setdiff1d(probe_terms(centres, self._distance), self._probed))
        candidates = list(self._candidates)
        near = near_any(packed(candidates), centres, self._distance)
        twins = {candidates[index] for index in near.nonzero()[0]}
        self._groups |= self._ranking.groups("simhash", twins - self._groups.keys())
        return twins

    def _probe(self, terms: np.ndarray) -> None:
        self._probed = np.union1d(self._probed, terms)
        for some in sliced(terms, _MAX_TERMS):
            lookup = {"terms": {"segments": some.tolist()}}
            found = self._ranking.aggregate(
                {"simhashes": terms_of("simhash", MAX_CANDIDATES + 1)}, only=[lookup]
            )
            self._candidates.update(bucket["key"] for bucket in found["simhashes"]["buckets"])
            if len(self._candidates) > MAX_CANDIDATES:
                raise QueryError(say("search_error.too_many_simhashes", limit=MAX_CANDIDATES))
