"""Commands that delete a search's matches, and that keep the blocklist."""

from typing import Annotated, Literal

import typer

from tingchao.commands.opening import current_service, current_store
from tingchao.commands.search_options import Query, Since, Until, WithFilters, search_from

app = typer.Typer()
blocklist = typer.Typer(help="Keep sources and authors out.", no_args_is_help=True)
app.add_typer(blocklist, name="blocklist")


@app.command(cls=WithFilters)
def delete(
    context: typer.Context,
    query: Query = "",
    since: Since = "",
    until: Until = "",
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Count the articles that match, and delete them for good."""
    from rich.console import Console

    from monitoring.changes import changing
    from search.stories.deleting import count_to_delete, delete_counted
    from tingchao.progress import progress_bar
    from tingchao.terminal import hit_lines, printable

    search, service = search_from(context), current_service()
    counted = count_to_delete(service, search)
    for hit in counted.sample[:3]:
        Console(soft_wrap=True).print(hit_lines(hit), end="\n\n")
    for each in counted.expanded:
        print(printable(f"{each.keyword} also stands for {', '.join(each.synonyms)}."))
    for warning in counted.warnings:
        print(printable(f"Warning: {warning}"))
    print(f"Matching articles: {counted.articles:,}.")
    if not counted.articles:
        return
    if not yes:
        typer.confirm("Delete them? This cannot be undone.", abort=True)
    with (
        changing(service.store, "delete") as change,
        progress_bar("Deleting", counted.articles) as advance,
    ):
        done = delete_counted(service, search, counted.confirmation, change, advance)
    left = done.counted - done.deleted
    print(
        f"Deleted: {done.deleted:,}." + f" Changed or gone since the count: {left:,}." * (left > 0)
    )


@blocklist.command()
def add(
    field: Annotated[Literal["source", "author"], typer.Argument(help="What the name is of.")],
    names: Annotated[list[str], typer.Argument(metavar="NAME...", help="Whole names.")],
) -> None:
    """Let in no more of their articles, and print the entries' ids. Stored articles stay."""
    from accounts.callers import COMMAND_LINE
    from indexer.writing.blocklist import block
    from monitoring.changes import changing

    store = current_store()
    for name in names:
        with changing(store, "block", field=field, name=name):
            listed = block(store, field, name, COMMAND_LINE.name)
        print(listed.id)


@blocklist.command("list")
def list_all() -> None:
    """Print each entry's id, field and name, newest first."""
    from indexer.writing.blocklist import all_blocks
    from tingchao.terminal import printable

    for each in all_blocks(current_store()):
        print(each.id, each.field, printable(each.name), sep="\t")


@blocklist.command()
def remove(
    block_id: Annotated[str, typer.Argument(metavar="ID", help="From `blocklist list`.")],
) -> None:
    """Let their articles in again. What was left out has to be imported anew."""
    from indexer.writing.blocklist import unblock
    from monitoring.changes import changing

    with changing(store := current_store(), "unblock", block_id=block_id):
        unblock(store, block_id)
