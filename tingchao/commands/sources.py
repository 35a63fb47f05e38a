"""Commands for every kind of source: subscriptions, watched folders and Kafka topics."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from tingchao.commands.opening import current_store

if TYPE_CHECKING:
    from indexer.intake.sources.records import SourceKind

app = typer.Typer(name="sources", help="See how collecting goes.", no_args_is_help=True)

SourceId = Annotated[str, typer.Argument(metavar="ID", help="From the list.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print what the API gives.")]


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """Print each source's id, state, name, address, last success and present error."""
    print_sources(None, as_json)


@app.command()
def rejects(
    source_id: SourceId,
    clear: Annotated[bool, typer.Option("--clear", help="Delete them instead.")] = False,
) -> None:
    """Print the rows or messages that a source set aside. Mend them and import the file."""
    from indexer.history.set_aside import clear_set_aside, set_aside_lines
    from indexer.intake.sources.records import find_source
    from monitoring.changes import changing

    find_source(store := current_store(), source_id)
    if clear:
        with changing(store, "source_clear", source_id=source_id):
            clear_set_aside(store, source_id)
        return
    print_rejects(set_aside_lines(store, source_id))


@app.command()
def remove(source_id: SourceId) -> None:
    """Remove a source and what it set aside. Its articles stay."""
    from indexer.intake.sources.overview import remove_source
    from monitoring.changes import changing

    with changing(store := current_store(), "source_remove", source_id=source_id):
        remove_source(store, source_id)


def print_rejects(lines: Iterable[str]) -> None:
    from tingchao.terminal import printable

    for line in lines:
        sys.stdout.buffer.write(printable(line.removesuffix("\n")).encode() + b"\n")


def print_sources(kind: "SourceKind | None", as_json: bool) -> None:
    import orjson

    from indexer.intake.sources.overview import list_sources
    from tingchao.settings import Settings
    from tingchao.terminal import printable
    from tingchao.wiring import open_store

    settings = Settings()
    statuses = list_sources(open_store(settings), kind, with_paths=True)
    if as_json:
        listed = [each.model_dump(mode="json") for each in statuses]
        print(orjson.dumps({f"{kind or 'source'}s": listed}).decode())
        return
    for each in statuses:
        last = each.succeeded_at
        facts = [
            each.id,
            each.state,
            each.name,
            each.subscription.url if each.subscription else each.kind,
            f"{last.astimezone(settings.time_zone):%Y-%m-%d %H:%M}" if last else "never",
            *([each.error] if each.failures and each.error else []),
        ]
        print(*map(printable, facts), sep="\t")
