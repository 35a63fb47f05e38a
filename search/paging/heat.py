"""The hot results of `sort=copies` and `sort=engagement`, hottest first.

Heat is a sum over a result's matching copies, so no article can store it. One aggregation on the
walk's snapshot ranks the results that have any, and the rest follow in the ranking's own order.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from engine.snapshots import Snapshot
from search.paging.counting import MAX_EXACT_SIMHASH_MATCHES, greedy_pass, leading_values
from search.paging.pager import FOLDED_FIELD, Result, judge_for, read_page
from search.paging.ranking import Hit, Position, Ranking
from search.query.errors import QueryError

MAX_HOT_RESULTS = 10_000
HOT = -(2.0**127)
"""The `minus_score` of a hot result: before any real one, and exact in a cursor's 32 bits."""
_CANDIDATES_A_SHARD = 250_000

Hottest = Mapping[Any, Position]
"""The place of each hot value of the folded field, in order: (`HOT`, minus its heat, a tie)."""


def read_by_heat(
    ranking: Ranking, size: int, after: Position | None = None, backward: bool = False
) -> tuple[list[Result], bool]:
    """Like `read_page`, with the hot results before all others."""
    hot = _hottest(ranking)
    others = [{"bool": {"must_not": {"terms": {FOLDED_FIELD[ranking.search.dedup]: list(hot)}}}}]
    among_others = after if after and after.minus_score != HOT else None
    if backward:
        rest, more = read_page(ranking, size, after, True, others) if among_others else ([], False)
        ahead = [value for value, place in hot.items() if after and place < after][::-1]
        room = size - len(rest)
        return rest + _results(ranking, hot, ahead[:room]), more or len(ahead) > room
    ahead = [value for value, place in hot.items() if not after or place > after]
    results = _results(ranking, hot, ahead[:size])
    if len(ahead) > size:
        return results, True
    rest, more = read_page(ranking, size - len(results), among_others, only=others)
    return results + rest, more


def is_past_limit(ranking: Ranking, result: Result) -> bool:
    """Whether a result has heat, but was not ranked by it."""
    has_heat = {"copies": result.copies > 1, "engagement": result.hit.document.get("engagement")}
    return bool(has_heat.get(ranking.search.sort)) and result.hit.position.minus_score != HOT


def _results(ranking: Ranking, hot: Hottest, values: Sequence[Any]) -> list[Result]:
    if not values:
        return []
    best = ranking.best_hits(FOLDED_FIELD[ranking.search.dedup], values)
    met = {value: hit.position for value, hit in best.items()}
    # Near simhashes that rank better may be anywhere; equal values were all in that lookup.
    groups = judge_for(ranking, from_top=ranking.search.dedup != "simhash").verdicts(met)
    return [
        Result(Hit(hot[value], best[value].document), group.size, group.counts)
        for value in values
        if (group := groups[value])
    ]


def _hottest(ranking: Ranking) -> Hottest:
    by_copies = ranking.search.sort == "copies"
    if by_copies and ranking.search.dedup == "off":
        return {}
    if ranking.search.dedup == "simhash":
        return _hottest_simhashes(ranking, by_copies)
    only = [] if by_copies else [{"range": {"engagement": {"gt": 0}}}]
    query, field = orjson.dumps(ranking.query(only)), FOLDED_FIELD[ranking.search.dedup]
    return _hottest_values(ranking.snapshot, query, field, by_copies)


@lru_cache(maxsize=8)
def _hottest_values(snapshot: Snapshot, query: bytes, field: str, by_copies: bool) -> Hottest:
    """Remembered, so that a walk ranks once and not for every page."""
    # A result may span shards, so there each has to report far more than its own hottest.
    candidates = MAX_HOT_RESULTS if snapshot.shards == 1 else _CANDIDATES_A_SHARD
    terms = {"field": field, "size": MAX_HOT_RESULTS, "shard_size": candidates}
    terms |= {"order": [{"_count" if by_copies else "heat": "desc"}, {"_key": "asc"}]}
    hot = (
        {"terms": terms | {"min_doc_count": 2}}
        if by_copies
        else {"terms": terms, "aggs": {"heat": {"sum": {"field": "engagement"}}}}
    )
    answer = snapshot.search({"size": 0, "query": orjson.loads(query), "aggs": {"hot": hot}})
    return {
        bucket["key"]: Position(
            HOT, -int(bucket["doc_count"] if by_copies else bucket["heat"]["value"]), bucket["key"]
        )
        for bucket in answer["aggregations"]["hot"]["buckets"]
    }


def _hottest_simhashes(ranking: Ranking, by_copies: bool) -> Hottest:
    """The engine cannot group near simhashes, so this takes the greedy pass over every match."""
    if ranking.total() > MAX_EXACT_SIMHASH_MATCHES:
        raise QueryError(
            f"With dedup=simhash, this order has a limit of {MAX_EXACT_SIMHASH_MATCHES:,} matches. "
            "Narrow the query, or use dedup=story."
        )
    simhashes, keepers = greedy_pass(ranking)
    shares = [1] * len(simhashes) if by_copies else leading_values(ranking, "engagement")
    heats: Counter[int] = Counter()
    for keeper, share in zip(keepers.tolist(), shares, strict=True):
        heats[keeper] += share
    least = 2 if by_copies else 1
    places = sorted(Position(HOT, -heat, keeper) for keeper, heat in heats.items() if heat >= least)
    return {simhashes[place.key]: place for place in places[:MAX_HOT_RESULTS]}
