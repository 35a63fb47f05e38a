"""Commands that list past imports and undo them."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tingchao.commands.opening import current_store
from tingchao.commands.sources import print_rejects

if TYPE_CHECKING:
    from datetime import tzinfo

    from indexer.history.records import ImportRecord

app = typer.Typer(name="imports", help="List past imports, and undo one.", no_args_is_help=True)

ImportId = Annotated[str, typer.Argument(metavar="ID", help="From `imports list`.")]


@app.command("list")
def list_all(
    size: Annotated[int, typer.Option(min=1, max=10_000, help="How many to print.")] = 50,
    way: Annotated[
        Literal["command", "upload", "api", "folder", "subscription", "kafka"] | None,
        typer.Option(help="Only those that came this way."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Whole records, with how each file was read.")
    ] = False,
) -> None:
    """Print imports, newest first: id, time, way, who, name, counts and state."""
    import orjson

    from indexer.history.records import past_imports
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    settings = Settings()
    records, total = past_imports(open_store(settings), size, way=way)
    if as_json:
        imports = [each.model_dump(mode="json") for each in records]
        print(orjson.dumps({"imports": imports, "total": total}).decode())
        return
    for each in records:
        print(_line(each, settings.time_zone))


@app.command()
def undo(
    import_id: ImportId,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove what an import added, and put back what it replaced. Later edits stay."""
    from indexer.history.records import find_import
    from indexer.history.undoing import articles_standing, require_undoable
    from monitoring.changes import changing, undo_counting
    from tingchao.progress import progress_bar
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    store = open_store(settings := Settings())
    require_undoable(record := find_import(store, import_id))
    if record.state == "undone":
        print("That import is undone already. Nothing was changed.")
        return
    print(_line(record, settings.time_zone))
    print(
        f"Articles still as it wrote them: {(standing := articles_standing(store, import_id)):,}."
    )
    if not yes:
        typer.confirm("Undo it?", abort=True)
    with (
        changing(store, "import_undo", import_id=import_id) as change,
        progress_bar("Undoing", standing) as advance,
    ):
        done = undo_counting(store, import_id, change, advance).undo
    if done:
        print(f"Undone: {done.removed:,} removed, {done.restored:,} restored.")
    if done and done.kept:
        heirs = ", ".join(done.kept_by)
        print(f"Kept: {done.kept:,}, which these imports held too: {heirs}.")


@app.command()
def rejects(import_id: ImportId) -> None:
    """Print an import's rejected rows. Mend them and import the file."""
    from indexer.history.records import find_import
    from indexer.history.set_aside import rejects_as_lines

    find_import(store := current_store(), import_id)
    print_rejects(rejects_as_lines(store, import_id))


def _line(record: "ImportRecord", zone: "tzinfo") -> str:
    from tingchao.terminal import printable

    counts = ", ".join(
        f"{getattr(record, name):,} {name}"
        for name in ("new", "updated", "unchanged", "rejected", "blocked")
        if name == "new" or getattr(record, name)
    )
    moment = f"{record.at.astimezone(zone):%Y-%m-%d %H:%M:%S}"
    cells = (record.id, moment, record.way, record.by, record.name, counts, record.state)
    return "\t".join(map(printable, cells))
