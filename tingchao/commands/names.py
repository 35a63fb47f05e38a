"""The command that finds the exact names that filters take."""

from typing import Annotated, Literal

import typer

from tingchao.commands.opening import current_service

app = typer.Typer()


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
