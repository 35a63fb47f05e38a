"""Commands that search, export, list topics and compare."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tingchao.commands.opening import current_service
from tingchao.commands.output import Output, write_export
from tingchao.commands.search_options import (
    Dedup,
    Headers,
    MaxDistance,
    Query,
    Similarity,
    Since,
    Sort,
    Topic,
    Until,
    WithFilters,
    search_from,
    warned_search_from,
)
from tingchao.commands.subjects import subject_called

app = typer.Typer()


@app.command(cls=WithFilters)
def search(
    context: typer.Context,
    query: Query = "",
    since: Since = "",
    until: Until = "",
    sort: Sort = "relevance",
    dedup: Dedup = None,
    max_distance: MaxDistance = None,
    similarity: Similarity = None,
    size: Annotated[int, typer.Option(min=1, max=100, help="Results on a page.")] = 20,
    cursor: Annotated[str, typer.Option(help="Go on from an earlier page.")] = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's JSON.")] = False,
    topic: Topic = "",
    exact: Annotated[bool, typer.Option("--exact", help="Never read it as a question.")] = False,
) -> None:
    """Search, and show each story once. A plain question in Chinese works too."""
    from rich.console import Console

    from search.paging.asking import as_question
    from search.paging.counting import count
    from search.paging.heat import MAX_HOT_RESULTS
    from search.paging.results import on_latest, search_page
    from search.query.syntax import parse
    from tingchao.answers import answer_lines, reading_lines
    from tingchao.terminal import hit_lines, query_notes, warn_if_partial

    wanted = search_from(context)
    parse(query)  # A fault in it is told without waiting for the engine.
    service = current_service()
    console = Console(soft_wrap=True)
    if reading := None if exact or as_json else as_question(service, query):
        wanted = wanted.model_copy(update=reading.changes)
        print(*reading_lines(service, reading), sep="\n", end="\n\n")
        if answer := answer_lines(service, wanted, reading.view):
            console.print(*answer, sep="\n\n")
            return
    page = search_page(service, wanted, size, cursor)
    if as_json:
        print(page.model_dump_json())
        return
    for hit in page.hits:
        console.print(hit_lines(hit), end="\n\n")
    total = on_latest(service, wanted, count)
    qualifier = "" if total.exact else "at least " if wanted.dedup == "simhash" else "about "
    print(f"{total.articles:,} articles, {qualifier}{total.results:,} results.")
    warn_if_partial(page.pending)
    for note in query_notes(page):
        print(note)
    if page.past_heat_limit:
        print(f"Only the first {MAX_HOT_RESULTS:,} are ranked by heat. Narrow the search.")
    if page.has_next:
        print(f"Next page: --cursor={page.next_cursor}")


@app.command(cls=WithFilters)
def export(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", dir_okay=False, help="An .xlsx, .csv or .jsonl file.")
    ],
    query: Query = "",
    since: Since = "",
    until: Until = "",
    sort: Sort = "relevance",
    dedup: Dedup = None,
    max_distance: MaxDistance = None,
    similarity: Similarity = None,
    headers: Headers = "en",
    topic: Topic = "",
) -> None:
    """Write every result of a search to a file, with its copies and first publisher."""
    from search.export.results import export
    from search.paging.coverage import pending_of
    from search.paging.results import on_latest
    from tingchao.terminal import warn_if_partial

    wanted = warned_search_from(context)
    if wanted.subject:
        warn_if_partial(on_latest(current_service(), wanted, pending_of))
    write_export(output, lambda kind: export(current_service(), wanted, kind, headers))


@app.command()
def names(
    field: Annotated[Literal["source", "author", "category", "tag"], typer.Argument()],
    text: Annotated[str, typer.Argument(help="A part of the name.")] = "",
    query: Annotated[str, typer.Option(help="Only among this query's matches.")] = "",
    size: Annotated[int, typer.Option(min=1, max=100, help="Names to list.")] = 20,
) -> None:
    """List sources, authors, categories or tags with their articles, commonest first."""
    from search.analysis.names import names_among
    from search.paging.results import on_latest
    from search.query.criteria import Search
    from tingchao.terminal import printable

    service, search = current_service(), Search(q=query)
    found = on_latest(service, search, lambda ranking: names_among(ranking, field, text, size))
    for share in found.names:
        print(share.articles, printable(share.name), sep="\t")
    if found.has_more:
        typer.echo("There are more. Give more of the name, or raise --size.", err=True)


@app.command(cls=WithFilters)
def topics(
    context: typer.Context,
    query: Query = "",
    since: Since = "",
    until: Until = "",
    monitor: Annotated[str, typer.Option(help="A monitor's id, in place of a query.")] = "",
    size: Annotated[int, typer.Option(min=1, max=5_000, help="Topics to list.")] = 30,
    order: Annotated[
        Literal["size", "time", "growth"],
        typer.Option(help="`time` lists the largest topics as a timeline."),
    ] = "size",
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's JSON.")] = False,
    output: Output = None,
    headers: Headers = "en",
) -> None:
    """Gather the stories of a search by the happening that they report."""
    from rich.console import Console

    from corpus.errors import InputError
    from monitoring.monitors import find_monitor
    from search.analysis.topics import Topics, topics
    from search.export.figures import export_topics
    from search.paging.results import on_latest
    from tingchao.terminal import topic_lines, warn_if_partial

    wanted = warned_search_from(context)
    if monitor and (query or wanted.scope()):
        raise InputError("--monitor brings its own query and filters. Add only --since or --until.")

    def find() -> Topics:
        service = current_service()
        among = wanted
        if monitor:
            among = find_monitor(service, monitor).search(since=since, until=until)
        found = on_latest(service, among, lambda ranking: topics(ranking, size, order))
        warn_if_partial(found.pending)
        return found

    if output:
        write_export(output, lambda kind: export_topics(find(), kind, headers))
        return
    found = find()
    if as_json:
        print(found.model_dump_json())
        return
    console = Console(soft_wrap=True)
    for topic in found.topics:
        console.print(topic_lines(topic), end="\n\n")
    stories = f"{found.stories:,} stories"
    if found.covered < found.stories:
        stories = f"the {found.covered:,} most copied of {stories}"
    print(f"{len(found.topics):,} of {found.found:,} topics, among {stories}.")


@app.command()
def voices(
    queries: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]...")] = None,
    subject: Annotated[
        list[str] | None, typer.Option(help="A subject's name or id. Repeatable.")
    ] = None,
    monitor: Annotated[list[str] | None, typer.Option(help="A monitor's id. Repeatable.")] = None,
    since: Since = "",
    until: Until = "",
    output: Output = None,
    headers: Headers = "en",
) -> None:
    """Compare the share of voice of up to six subjects, queries and monitors."""
    from monitoring.voices import to_compare
    from search.analysis.voices import compare
    from search.export.figures import export_voices
    from tingchao.terminal import printable, warn_if_partial

    service = current_service()
    subject_ids = [subject_called(service.store, each).id for each in subject or ()]
    compared = to_compare(service, subject_ids, monitor or (), queries or ())
    found = compare(service, compared, since, until)
    warn_if_partial(sum(each.pending or 0 for each in found.voices))
    if output:
        write_export(output, lambda kind: export_voices(found, kind, headers))
        return
    for voice in found.voices:
        tones = (f"{articles:,} {tone}" for tone, articles in (voice.tones or {}).items())
        figures = f"{voice.share:.1%}", f"{voice.articles:,} articles", f"{voice.stories:,} stories"
        print(printable(voice.name), *figures, *tones, sep="\t")
