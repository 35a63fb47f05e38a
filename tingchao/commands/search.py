"""Commands that search and export."""

from pathlib import Path
from typing import Annotated

import typer

from tingchao.commands.opening import current_service
from tingchao.commands.output import write_export
from tingchao.commands.search_options import (
    Authors,
    Categories,
    Dedup,
    Excluded,
    Headers,
    MaxDistance,
    Query,
    Similarity,
    Since,
    Sort,
    Sources,
    Tags,
    Tones,
    Topic,
    Until,
    search_from,
)

app = typer.Typer()


@app.command()
def search(
    context: typer.Context,
    query: Query = "",
    source: Sources = None,
    category: Categories = None,
    since: Since = "",
    until: Until = "",
    sort: Sort = "relevance",
    dedup: Dedup = None,
    max_distance: MaxDistance = None,
    similarity: Similarity = None,
    size: Annotated[int, typer.Option(min=1, max=100, help="Results on a page.")] = 20,
    cursor: Annotated[str, typer.Option(help="Go on from an earlier page.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's JSON.")] = False,
    author: Authors = None,
    tone: Tones = None,
    topic: Topic = "",
    tag: Tags = None,
    exclude_source: Excluded = None,
    exclude_author: Excluded = None,
    exclude_category: Excluded = None,
    exclude_tag: Excluded = None,
) -> None:
    """Search, and show each story once."""
    from rich.console import Console

    from search.paging.counting import count
    from search.paging.heat import MAX_HOT_RESULTS
    from search.paging.results import on_latest, search_page
    from search.query.syntax import parse
    from tingchao.terminal import hit_lines, query_notes

    wanted = search_from(context.params)
    parse(query)  # A fault in it is told without waiting for the engine.
    service = current_service()
    page = search_page(service, wanted, size, cursor)
    if as_json:
        print(page.model_dump_json())
        return
    console = Console(soft_wrap=True)
    for hit in page.hits:
        console.print(hit_lines(hit), end="\n\n")
    total = on_latest(service, wanted, count)
    qualifier = "" if total.exact else "at least " if wanted.dedup == "simhash" else "about "
    print(f"{total.articles:,} articles, {qualifier}{total.results:,} results.")
    for note in query_notes(page):
        print(note)
    if page.past_heat_limit:
        print(f"Only the first {MAX_HOT_RESULTS:,} are ranked by heat. Narrow the search.")
    if page.has_next:
        print(f"Next page: --cursor={page.next_cursor}")


@app.command()
def export(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="An .xlsx, .csv or .jsonl file.")
    ],
    query: Query = "",
    source: Sources = None,
    category: Categories = None,
    since: Since = "",
    until: Until = "",
    sort: Sort = "relevance",
    dedup: Dedup = None,
    max_distance: MaxDistance = None,
    similarity: Similarity = None,
    headers: Headers = "en",
    author: Authors = None,
    tone: Tones = None,
    topic: Topic = "",
    tag: Tags = None,
    exclude_source: Excluded = None,
    exclude_author: Excluded = None,
    exclude_category: Excluded = None,
    exclude_tag: Excluded = None,
) -> None:
    """Write every result of a search to a file, with its copies and first publisher."""
    from search.export.results import export

    wanted = search_from(context.params)
    write_export(output, lambda kind: export(current_service(), wanted, kind, headers))
