"""The command that lists the topics of a search."""

from typing import Annotated, Literal

import typer

from tingchao.commands import search_options
from tingchao.commands.opening import current_service
from tingchao.commands.output import Output, write_export
from tingchao.commands.search_options import search_from

app = typer.Typer()


@app.command()
def topics(
    context: typer.Context,
    query: search_options.Query = "",
    source: search_options.Sources = None,
    author: search_options.Authors = None,
    category: search_options.Categories = None,
    tone: search_options.Tones = None,
    since: search_options.Since = "",
    until: search_options.Until = "",
    monitor: Annotated[str, typer.Option(help="A monitor's id, in place of a query.")] = "",
    size: Annotated[int, typer.Option(min=1, max=5_000, help="Topics to list.")] = 30,
    order: Annotated[
        Literal["size", "time", "growth"],
        typer.Option(help="`time` lists the largest topics as a timeline."),
    ] = "size",
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's JSON.")] = False,
    output: Output = None,
    headers: search_options.Headers = "en",
    tag: search_options.Tags = None,
    exclude_source: search_options.Excluded = None,
    exclude_author: search_options.Excluded = None,
    exclude_category: search_options.Excluded = None,
    exclude_tag: search_options.Excluded = None,
) -> None:
    """Gather the stories of a search by the happening that they report."""
    from rich.console import Console

    from corpus.errors import InputError
    from search.analysis.topics import Topics, topics
    from search.export.topics import export_topics
    from search.monitors.saved import find_monitor
    from search.paging.results import on_latest
    from tingchao.terminal import topic_lines

    wanted = search_from(context.params)
    if monitor and (query or wanted.scope()):
        raise InputError("--monitor brings its own query and filters. Add only --since or --until.")

    def find() -> Topics:
        service = current_service()
        among = wanted
        if monitor:
            among = find_monitor(service, monitor).search(since=since, until=until)
        return on_latest(service, among, lambda ranking: topics(ranking, size, order))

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
