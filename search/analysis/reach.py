"""How far a search reaches: its articles by outlet, tier, platform and region."""

from collections import Counter, defaultdict

from pydantic import BaseModel, Field

from corpus.outlets.directory import VALUES, Placing, Trait
from corpus.regions import Region, provinces, region_named
from search.paging.ranking import Ranking
from search.query.outlets.entries import directory_of
from search.query.outlets.sources import articles_by_source
from search.query.regions import region_clause

_TOP_OUTLETS = 10


class Share(BaseModel):
    name: str
    articles: int


class OutletShare(Share):
    sources: list[str] = Field(description="Its names among the matches, as `source` takes them.")


class Reach(BaseModel):
    """Each list has the largest first, and leaves out what has no article."""

    outlets: list[OutletShare] = Field(default=[], description="The leading ten.")
    tiers: list[Share] = Field(default=[], description="Each match is in exactly one.")
    platforms: list[Share] = Field(default=[], description="Likewise.")
    regions: list[Share] = Field(
        default=[],
        description="Provinces, or the parts of the search's region. An article may name several.",
    )


def reach(ranking: Ranking) -> Reach:
    """A share's `name`, as the filter of its kind, finds as many articles as it counts."""
    placed = _placed_sources(ranking)
    return Reach(
        outlets=_by_outlet(placed)[:_TOP_OUTLETS],
        tiers=_by_trait(placed, "tier"),
        platforms=_by_trait(placed, "platform"),
        regions=_by_region(ranking),
    )


def top_outlets(ranking: Ranking) -> list[OutletShare]:
    return _by_outlet(_placed_sources(ranking))[:_TOP_OUTLETS]


def unlisted_sources(ranking: Ranking) -> list[Share]:
    """Those that the directory does not know yet."""
    placed = _placed_sources(ranking)
    return _ranked(Counter({name: n for name, n, at in placed if name and not at.is_listed}))


_Placed = list[tuple[str, int, Placing]]


def _placed_sources(ranking: Ranking) -> _Placed:
    placing = directory_of(ranking.snapshot.store).placing
    counts = Counter[str]()
    for source, articles in articles_by_source(ranking.snapshot.search, ranking.query()):
        counts[source] += articles
    return [(source, articles, placing(source)) for source, articles in counts.most_common()]


def _by_outlet(placed: _Placed) -> list[OutletShare]:
    counts, sources = Counter[str](), defaultdict(list)
    for source, articles, at in placed:
        if source:
            counts[at.outlet] += articles
            sources[at.outlet].append(source)
    return [
        OutletShare(name=name, articles=n, sources=sources[name])
        for name, n in counts.most_common()
    ]


def _by_trait(placed: _Placed, trait: Trait) -> list[Share]:
    counts = Counter(dict.fromkeys(VALUES[trait], 0))
    for _, articles, at in placed:
        counts[getattr(at, trait)] += articles
    return _ranked(counts)


def _by_region(ranking: Ranking) -> list[Share]:
    clauses = {each.label: region_clause([each.label]) for each in _charted_regions(ranking)}
    buckets = ranking.aggregate({"each": {"filters": {"filters": clauses}}})["each"]["buckets"]
    return _ranked(Counter({label: buckets[label]["doc_count"] for label in clauses}))


def _charted_regions(ranking: Ranking) -> list[Region]:
    """Only what lies within the search's regions, so that choosing one narrows it."""
    names = dict(ranking.search.filters()).get("region", ())
    chosen = list(dict.fromkeys(map(region_named, names)))
    if len(chosen) == 1:
        return chosen[0].parts or chosen
    return chosen or provinces()


def _ranked(counts: Counter[str]) -> list[Share]:
    return [Share(name=name, articles=n) for name, n in counts.most_common() if n]
