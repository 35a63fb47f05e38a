"""The hot results of `sort=copies`, `sort=engagement` and `sort=risk`, hottest first.

Heat is a sum over a result's matching copies, so no article can store it. One aggregation on the
walk's snapshot ranks the results that have any, and the rest follow in the ranking's own order.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from engine.snapshots import Snapshot
from indexer.subjects.verdicts import mentions_in
from phrases import say
from search.paging.counting import MAX_EXACT_SIMHASH_MATCHES, greedy_pass, leading_values
from search.paging.pager import FOLDED_FIELD, Result, judge_for, read_page
from search.paging.ranking import Hit, Position, Ranking
from search.paging.risks import Harm, harms_by, worst_first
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
    document = result.hit.document
    has_heat = {"copies": result.copies > 1, "engagement": document.get("engagement")}
    if ranking.search.sort == "risk":
        has_heat["risk"] = mentions_in(document)[ranking.search.subject_id].tone == "negative"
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
    if ranking.search.sort == "risk":
        return _riskiest(ranking)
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
    simhashes, keepers = _whole_greedy_pass(ranking)
    shares = [1] * len(simhashes) if by_copies else leading_values(ranking, "engagement")
    heats: Counter[int] = Counter()
    for keeper, share in zip(keepers, shares, strict=True):
        heats[keeper] += share
    least = 2 if by_copies else 1
    places = sorted(Position(HOT, -heat, keeper) for keeper, heat in heats.items() if heat >= least)
    return {simhashes[place.key]: place for place in places[:MAX_HOT_RESULTS]}


def _riskiest(ranking: Ranking) -> Hottest:
    query, field = orjson.dumps(ranking.query()), FOLDED_FIELD[ranking.search.dedup]
    if ranking.search.dedup != "simhash":
        return _riskiest_values(ranking.snapshot, query, field, ranking.search.subject_id)
    simhashes, keepers = _whole_greedy_pass(ranking)
    kept_for = {each: simhashes[keeper] for each, keeper in zip(simhashes, keepers, strict=True)}
    harms: dict[str, Harm] = {}
    own = harms_by(field, ranking.snapshot, ranking.query(), ranking.search.subject_id)
    for simhash, harm in own.items():
        harms[kept_for[simhash]] = harm.joined(harms.get(kept_for[simhash]))
    return _by_risk(harms)


@lru_cache(maxsize=8)
def _riskiest_values(snapshot: Snapshot, query: bytes, field: str, subject_id: str) -> Hottest:
    return _by_risk(harms_by(field, snapshot, orjson.loads(query), subject_id))


def _by_risk(harms: Mapping[Any, Harm]) -> Hottest:
    ranked = enumerate(worst_first(harms)[:MAX_HOT_RESULTS])
    return {value: Position(HOT, -int(harms[value].risk), place) for place, value in ranked}


def _whole_greedy_pass(ranking: Ranking) -> tuple[list[str], list[int]]:
    """The engine cannot group near simhashes, so this takes the greedy pass over every match."""
    if ranking.total() > MAX_EXACT_SIMHASH_MATCHES:
        raise QueryError(say("search_error.too_many_matches", limit=MAX_EXACT_SIMHASH_MATCHES))
    simhashes, keepers = greedy_pass(ranking)
    return simhashes, keepers.tolist()
