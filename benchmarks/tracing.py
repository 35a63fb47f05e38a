"""What tracing finds of a comparison with every article, and what it costs: docs/tracing.md.

It reads the index that `TINGCHAO_INDEX` names, and changes no article.
"""

import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.measure import Timing, comparison, figure, heading, seconds
from corpus.text.folding import fold
from corpus.tracing.alignment import aligned
from corpus.tracing.prose import LEFT_OUT, Prose
from engine.connection import Json
from search.paging.results import search_page
from search.query.criteria import Search
from search.service import Service
from search.stories.candidates import prose_of
from search.stories.tracing import MAX_TRACE_SIZE, trace, traced_article, without_boilerplate
from tingchao.settings import Settings
from tingchao.wiring import open_service

# The rule was written with a look at these, so their stories are not measured.
_TUNED_ON = Path(__file__).with_name("tracing_tuned_on.txt").read_text().split()
_FIELDS = ["id", "story", "title", "content", "extra"]
_ABOUT_2000_CHARS = range(1_800, 2_201)
_ANY_REPORT = range(200, 10_001)
_RUN_CHARS, _LEAST_RUNS = 12, 50
_TIMED, _WARM_UP = 60, 20


def main(
    articles: Annotated[int, typer.Option(help="For recall; 0 for none.")] = 100,
    seed: Annotated[int, typer.Option(help="Chooses the articles.")] = 2026,
    query: Annotated[str, typer.Option(help="For the page of results.")] = "发展",
) -> None:
    service = open_service(Settings())
    size = service.store.engine.count(service.store.index("articles"))
    heading(f"Tracing among {size:,} articles, on {service.store.engine.version}")
    if articles:
        report_recall(service, list(islice(_chosen(service, _ANY_REPORT, seed), articles)))
    report_cost(service, query, seed)


def report_cost(service: Service, query: str, seed: int = 2026) -> None:
    """Each article is traced once, so that nothing of it is cached, and then a page is read."""

    def traced(article: Json) -> None:
        trace(service, traced_article(service, article["id"]))

    page = partial(search_page, service, Search(q=query))
    chosen = islice(_chosen(service, _ABOUT_2000_CHARS, seed), _WARM_UP + _TIMED)
    pairs = [(seconds(partial(traced, each)), seconds(page)) for each in chosen][_WARM_UP:]
    ours, baseline = map(Timing.of, zip(*pairs, strict=True))
    work = f"tracing {len(pairs)} articles of about 2,000 characters"
    comparison(work, ours, f"page 1 of {query}: {baseline}", ours.median / baseline.median)
    comparison("the same, p95", f"{ours.p95 * 1000:,.1f} ms", "", ours.p95 / baseline.median)


def report_recall(service: Service, chosen: Sequence[Json]) -> None:
    """Both references leave out what the trace of that article took for boilerplate."""
    found, texts = [], []
    for each in chosen:
        traced = traced_article(service, each["id"])
        found.append({int(hit.story_id, 16) for hit in trace(service, traced, MAX_TRACE_SIZE).hits})
        texts.append(without_boilerplate(service, traced))
    kept = [{run for part in _kept_parts(text) for run in _runs(part)} for text in texts]
    by_rule, by_runs = set(), set()
    for other in service.store.engine.scan(service.store.index("articles"), {"_source": _FIELDS}):
        document = other["_source"]
        that, runs = prose_of(document), _runs(document["content"])
        for number, own in enumerate(chosen):
            if own["story"] != document["story"]:
                if aligned(texts[number], that).is_enough:
                    by_rule.add((number, document["story"]))
                if len(kept[number] & runs) >= _LEAST_RUNS:
                    by_runs.add((number, document["story"]))
    for name, expected in (
        ("aligning with every article", by_rule),
        (f"counting {_LEAST_RUNS} shared runs of {_RUN_CHARS} characters", by_runs),
    ):
        hits = sum(story in found[number] for number, story in expected)
        share = f"{hits:,} of {len(expected):,}, {hits / len(expected):.1%}"
        figure(f"stories found for {len(chosen)} articles, of those by {name}", share)


def _kept_parts(prose: Prose) -> list[str]:
    spans = zip(prose.units, prose.starts, prose.ends, strict=True)
    kept = (unit if unit == LEFT_OUT else prose.text[start:end] for unit, start, end in spans)
    return "".join(kept).split(LEFT_OUT)


def _runs(text: str) -> set[str]:
    letters = "".join(filter(str.isalnum, fold(text)))
    return {letters[at : at + _RUN_CHARS] for at in range(len(letters) - _RUN_CHARS + 1)}


def _chosen(service: Service, lengths: range, seed: int) -> Iterator[Json]:
    """One article a story, in the order of their keys, which are hashes, from a random one on."""
    engine, index = service.store.engine, service.store.index("articles")
    met = {each["story"] for each in engine.get(index, _TUNED_ON, ["story"]).values()}
    start = random.Random(seed).getrandbits(63)
    for side in ("gte", "lt"):
        body = {"query": {"range": {"key": {side: start}}}, "sort": ["key"], "_source": _FIELDS}
        for hit in engine.scan(index, body):
            article = hit["_source"]
            if len(article["content"]) in lengths and article["story"] not in met:
                met.add(article["story"])
                yield article


if __name__ == "__main__":
    typer.run(main)
