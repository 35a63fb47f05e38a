"""Commands for the directory of outlets."""

from typing import Annotated, Any

import typer

from tingchao.commands.opening import current_store

app = typer.Typer(
    name="outlets", help="Keep the directory of outlets, tiers and platforms.", no_args_is_help=True
)

OutletId = Annotated[str, typer.Argument(help="From `outlets list`.")]
Aliases = Annotated[
    list[str] | None, typer.Option("--alias", help="Another name; may be repeated.")
]
Domains = Annotated[list[str] | None, typer.Option("--domain", help="May be repeated.")]
Tier = Annotated[str | None, typer.Option(help="Such as central, provincial or local.")]
Platform = Annotated[str | None, typer.Option(help="Such as web, print or wechat.")]


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="As charts will show it.")],
    aliases: Aliases = None,
    domains: Domains = None,
    tier: Tier = None,
    platform: Platform = None,
) -> None:
    """Add an outlet, and print its id."""
    from corpus.outlets.directory import Listing
    from monitoring.changes import changing
    from search.query.outlets.entries import add_outlet

    stated = _given(name=name, aliases=aliases, domains=domains, tier=tier, platform=platform)
    with changing(store := current_store(), "outlets", name=name):
        added = add_outlet(store, Listing(**stated))
    print(added.id)


@app.command("list")
def list_all(
    part: Annotated[str, typer.Argument(help="Only those with this in a name or a domain.")] = "",
) -> None:
    """Print each outlet's id, name, tier, platform, origin, other names and domains."""
    from search.query.outlets.entries import list_outlets
    from tingchao.terminal import printable

    for each in list_outlets(current_store(), part):
        others = ", ".join(each.aliases + each.domains)
        cells = (each.id, each.name, each.tier, each.platform, each.origin, others)
        print(*map(printable, cells), sep="\t")


@app.command()
def change(
    outlet_id: OutletId,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    aliases: Aliases = None,
    domains: Domains = None,
    tier: Tier = None,
    platform: Platform = None,
) -> None:
    """Replace what is given, and keep the rest. A shipped outlet can be changed too."""
    from corpus.outlets.directory import Listing
    from engine.editing import AsRead
    from monitoring.changes import changing
    from search.query.outlets.entries import change_outlet, find_outlet

    stated = _given(name=name, aliases=aliases, domains=domains, tier=tier, platform=platform)
    with changing(store := current_store(), "outlets", outlet_id=outlet_id):
        read = find_outlet(store, outlet_id)
        change_outlet(store, outlet_id, Listing(**read.editable() | stated), AsRead(read.version))


@app.command()
def remove(outlet_id: OutletId) -> None:
    """Delete an outlet that was added, or put a shipped one back as it was."""
    from monitoring.changes import changing
    from search.query.outlets.entries import remove_outlet

    with changing(store := current_store(), "outlets_delete", outlet_id=outlet_id):
        remove_outlet(store, outlet_id)


@app.command("import")
def import_file(
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(help="CSV or Excel, headed name, aliases, domains, tier and platform."),
    ],
) -> None:
    """Add or change the outlets of a table."""
    from monitoring.changes import changing
    from search.query.outlets.entries import load_outlets
    from search.query.outlets.tables import read_listings

    listings = read_listings(file)
    with changing(store := current_store(), "outlets", file=file.name) as change:
        loaded = load_outlets(store, listings)
        change.total(added=loaded.added, updated=loaded.updated)
    print(f"{loaded.added:,} added, {loaded.updated:,} updated, {loaded.unchanged:,} unchanged.")


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
