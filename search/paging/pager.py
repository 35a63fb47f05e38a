"""Pages of a ranking in which each result stands once.

Read a batch of hits, ask a judge which of them are shown, and read on until there is one result
more than the page holds. Nothing is remembered between pages but a position.
"""

from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from more_itertools import unique_everseen

from engine.ahead import read_ahead
from engine.connection import Json
from search.paging.ranking import Group, Hit, Position, Ranking
from search.paging.simhash_judge import SimhashJudge
from search.paging.totals import Counts

FOLDED_FIELD = {"story": "story", "exact": "body_key", "simhash": "simhash", "off": "key"}

_MAX_BATCH = 500
_MAX_SKIPPED_GROUPS = 10_000
_COPIES_WORTH_SKIPPING = 5


@dataclass(frozen=True, slots=True)
class Result:
    hit: Hit
    copies: int
    counts: Counts | None = None
    """Summed over the copies. If None, the hit's own."""


class Judge(Protocol):
    def verdicts(self, met: Mapping[Any, Position]) -> dict[Any, Group | None]:
        """The result that each value shows, or None if it is folded. May judge more values.

        `met` says where the pager first met each value.
        """


def read_page(
    ranking: Ranking,
    size: int,
    after: Position | None = None,
    backward: bool = False,
    only: Sequence[Json] = (),
) -> tuple[list[Result], bool]:
    """Up to `size` results beyond a position, nearest first, and whether more follow."""
    if ranking.search.dedup == "off":
        hits = ranking.hits(size + 1, after, backward, only)
        return [Result(hit, 1) for hit in hits[:size]], len(hits) > size

    field = FOLDED_FIELD[ranking.search.dedup]
    judge = judge_for(ranking, from_top=not (after or backward or only))
    results: list[Result] = []
    judged: dict[Any, Group | None] = {}
    batch_size = size + 1 + size // 4
    while len(results) <= size:
        batch = ranking.hits(batch_size, after, backward, [*only, *_unfolded(field, judged)])
        met = {hit.document[field]: hit.position for hit in reversed(batch)}
        if fresh := {value: met[value] for value in met.keys() - judged.keys()}:
            judged |= judge.verdicts(fresh)
        for hit in batch:
            shown = judged[hit.document[field]]
            if shown and shown.best.key == hit.position.key:
                results.append(Result(hit, shown.size, shown.counts))
        if len(batch) < batch_size:
            break
        after, batch_size = batch[-1].position, max(batch_size, min(2 * batch_size, _MAX_BATCH))
    return results[:size], len(results) > size


def read_through(ranking: Ranking, batch_size: int) -> Iterator[list[Result]]:
    """All pages of a ranking folded by equal values. From the top, the first met is the best."""
    field = FOLDED_FIELD[ranking.search.dedup]
    copied: set[Any] = set()
    for batch in read_ahead(_past_floods(ranking, field, batch_size)):
        firsts = unique_everseen(batch, key=lambda hit: hit.document[field])
        best = {value: hit for hit in firsts if (value := hit.document[field]) not in copied}
        totals = ranking.totals(field, best) if best else {}
        copied.update(value for value, each in totals.items() if each.size > 1)
        yield [Result(hit, totals[value].size, totals[value].counts) for value, hit in best.items()]


def _past_floods(ranking: Ranking, field: str, batch_size: int) -> Iterator[list[Hit]]:
    """The hits in order, without the rest of any value that one batch has held many times."""
    floods: deque[Any] = deque(maxlen=_MAX_SKIPPED_GROUPS)
    yield (batch := ranking.hits(batch_size, None))
    while len(batch) == batch_size:
        times = Counter(hit.document[field] for hit in batch)
        floods += (value for value in times if times[value] >= _COPIES_WORTH_SKIPPING)
        others = {"bool": {"must_not": {"terms": {field: list(floods)}}}}
        yield (batch := ranking.hits(batch_size, batch[-1].position, only=[others]))


@dataclass(frozen=True)
class EqualityJudge:
    """Among the matches that share a value, the best-ranked is shown."""

    ranking: Ranking
    field: str
    from_top: bool

    def verdicts(self, met: Mapping[Any, Position]) -> dict[Any, Group | None]:
        if not self.from_top:
            return {**self.ranking.groups(self.field, met)}
        totals = self.ranking.totals(self.field, met)
        return {value: Group(met[value], each.size, each.counts) for value, each in totals.items()}


def judge_for(ranking: Ranking, from_top: bool) -> Judge:
    """A judge that starts `from_top` meets every better-ranked hit, and need not look for any."""
    if ranking.search.dedup == "simhash":
        return SimhashJudge(ranking, from_top)
    return EqualityJudge(ranking, FOLDED_FIELD[ranking.search.dedup], from_top)


def _unfolded(field: str, judged: dict[Any, Group | None]) -> Sequence[Json]:
    """Leaves out the copies known to be folded, which crosses a flood in one step."""
    values = list(judged)[-_MAX_SKIPPED_GROUPS:]
    if not values:
        return []
    shown = [group.best.key for value in values if (group := judged[value])]
    folded = {"filter": {"terms": {field: values}}, "must_not": {"terms": {"key": shown}}}
    return [{"bool": {"must_not": {"bool": folded}}}]
