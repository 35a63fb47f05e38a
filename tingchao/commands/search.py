"""Commands that search and export."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

if TYPE_CHECKING:
    from search.export.results import Format
    from search.query.criteria import Search

app = typer.Typer()

Kind = TypeVar("Kind", bound=str)

Query = Annotated[
    str, typer.Argument(help='Such as "云溪+(停水|断水) -招聘". Put -- before a leading minus.')
]
Sources = Annotated[list[str] | None, typer.Option(help="Only this source; may be repeated.")]
Categories = Annotated[list[str] | None, typer.Option(help="Only this category; may be repeated.")]
Authors = Annotated[list[str] | None, typer.Option(help="Only this author; may be repeated.")]
Tags = Annotated[list[str] | None, typer.Option(help="Only this tag; may be repeated.")]
Excluded = Annotated[list[str] | None, typer.Option(help="Leave this one out; may be repeated.")]
Tones = Annotated[
    list[str] | None, typer.Option(help="Only negative, neutral or positive; may be repeated.")
]
Topic = Annotated[str, typer.Option(help="Only this topic's stories; see `tingchao topics`.")]
Since = Annotated[str, typer.Option(help="A date, an ISO 8601 time, or an age such as 24h or 7d.")]
Until = Annotated[str, typer.Option(help="Likewise; a date includes its whole day.")]
Sort = Annotated[
    Literal["relevance", "newest", "oldest", "copies", "engagement"],
    typer.Option(help="The order."),
]
Dedup = Annotated[
    Literal["story", "simhash", "exact", "off"] | None,
    typer.Option(help="What to fold into one result.", show_default="story"),
]
MaxDistance = Annotated[
    int | None, typer.Option(min=0, max=9, help="Fold simhashes this many bits apart.")
]
Similarity = Annotated[
    float | None, typer.Option(help="The same as a share of equal bits, 0.85 to 1.")
]
Headers = Annotated[Literal["en", "zh"], typer.Option(help="The language of a table's first row.")]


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
    from tingchao.server import open_service
    from tingchao.settings import Settings
    from tingchao.terminal import hit_lines, query_notes

    wanted = search_from(context.params)
    parse(query)  # A fault in it is told without waiting for the engine.
    service = open_service(Settings())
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
    from tingchao.server import open_service
    from tingchao.settings import Settings

    wanted = search_from(context.params)
    write_export(output, lambda kind: export(open_service(Settings()), wanted, kind, headers))


def write_export(output: Path, pieces_in: Callable[["Format"], Iterable[bytes]]) -> None:
    from search.export.results import MEDIA_TYPES

    write_whole(output, MEDIA_TYPES, pieces_in)


def write_whole(
    output: Path, kinds: Iterable[Kind], pieces_in: Callable[[Kind], Iterable[bytes]]
) -> None:
    """In the kind of file that the output's name ends in."""
    from corpus.errors import InputError

    formats = {f".{name}": name for name in kinds}
    if output.suffix.lower() not in formats:
        raise InputError(f"The output's name must end in one of {', '.join(formats)}.")
    pieces = pieces_in(formats[output.suffix.lower()])
    # A failed export must neither pass for a whole one nor destroy an earlier one.
    unfinished = output.with_name(f"{output.name}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(pieces)
        unfinished.replace(output)
    finally:
        unfinished.unlink(missing_ok=True)
    print(f"Wrote {output}.", file=sys.stderr)


def search_from(options: dict[str, Any]) -> "Search":
    from corpus.errors import InputError
    from search.query.criteria import Search, distance_for

    stated = {name: value for name, value in options.items() if value is not None}
    if "similarity" in stated:
        if "max_distance" in stated:
            raise InputError("Give --similarity or --max-distance, not both.")
        stated["max_distance"] = distance_for(stated["similarity"])
    if "max_distance" in stated and stated.setdefault("dedup", "simhash") != "simhash":
        raise InputError("--similarity and --max-distance go with --dedup simhash.")
    return Search.model_validate(stated | {"q": stated["query"]})
