"""Commands for the feeds that are polled."""

import sys
from typing import Annotated

import typer

from tingchao.commands import sources
from tingchao.commands.opening import current_service

app = typer.Typer(name="subscriptions", help="Poll RSS, Atom and JSON Feed.", no_args_is_help=True)

Category = Annotated[str, typer.Option(help="Given to the articles.")]
Minutes = Annotated[int, typer.Option(min=1, max=1440, help="Between polls.")]
FullText = Annotated[bool, typer.Option("--full-text", help="Fetch the page behind a summary.")]


@app.command()
def add(
    url: Annotated[str, typer.Argument(help="The feed's address.")],
    name: Annotated[
        str, typer.Option(help="The articles' source. Default: the feed's title.")
    ] = "",
    category: Category = "",
    minutes: Minutes = 15,
    full_text: FullText = False,
) -> None:
    """Subscribe to a feed, or give a subscription these options, and print its id."""
    from indexer.intake.subscriptions.plans import Changes, Options, Subscription
    from indexer.intake.subscriptions.saved import change_subscription, subscribe
    from monitoring.changes import changing

    service = current_service()
    options = Options(name=name, category=category, minutes=minutes, full_text=full_text)
    wanted = Subscription.model_validate(dict(options) | {"url": url})
    changes = Changes.model_validate(options.model_dump(exclude_defaults=True))
    with changing(service.store, "subscribe", name=name, url=url) as change:
        source, known = subscribe(service.store, service.outbound.allowed, wanted)
        if known and changes.model_fields_set:
            change_subscription(service.store, service.outbound.allowed, source.id, changes)
            print("Note: It was there already, and now has these options.", file=sys.stderr)
        elif known:
            change.changed_nothing()
            print("Note: It was there already, and is left as it is.", file=sys.stderr)
    print(source.id)


@app.command()
def move(
    source_id: sources.SourceId,
    url: Annotated[str, typer.Argument(help="The feed's new address.")],
) -> None:
    """Give a subscription another address. Items that it has seen are not collected again."""
    from indexer.intake.subscriptions.plans import Changes
    from indexer.intake.subscriptions.saved import change_subscription
    from monitoring.changes import changing

    service = current_service()
    with changing(service.store, "subscription_change", source_id=source_id, url=url):
        change_subscription(service.store, service.outbound.allowed, source_id, Changes(url=url))


@app.command("import")
def import_opml(
    file: Annotated[typer.FileBinaryRead, typer.Argument(help="OPML, from a feed reader.")],
    category: Category = "",
    minutes: Minutes = 15,
    full_text: FullText = False,
) -> None:
    """Subscribe to every feed in an OPML file. Exit status 3 if some were refused."""
    from indexer.intake.subscriptions.opml import read_opml
    from indexer.intake.subscriptions.plans import Options
    from indexer.intake.subscriptions.saved import subscribe_all
    from monitoring.changes import changing
    from tingchao.import_report import FAILURE, PARTIAL_SUCCESS
    from tingchao.terminal import printable

    listed = read_opml(file, Options(category=category, minutes=minutes, full_text=full_text))
    service = current_service()
    with changing(service.store, "subscribe", file=file.name) as change:
        done = subscribe_all(service.store, service.outbound.allowed, listed)
        change.total(added=done.added)
    for refusal in done.refused:
        print(f"Refused: {printable(refusal)}", file=sys.stderr)
    print(f"{done.added:,} added, {done.known:,} there already, {len(done.refused):,} refused.")
    if done.refused:
        raise typer.Exit(PARTIAL_SUCCESS if done.added or done.known else FAILURE)


@app.command("list")
def list_all(as_json: sources.AsJson = False) -> None:
    """Print each subscription's id, state, name, address, last success and present error."""
    sources.print_sources("subscription", as_json)


app.command(help="End a subscription. Its articles stay.")(sources.remove)


@app.command()
def fetch(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Default: all but the paused.")
    ] = None,
    due: Annotated[bool, typer.Option("--due", help="Only those that are due, for cron.")] = False,
) -> None:
    """Poll subscriptions now. `tingchao serve` does so by itself.

    Exit status: 0 on success, 3 if some failed, 1 if all did.
    """
    from indexer.intake.sources.records import all_sources
    from indexer.intake.subscriptions.polling import due_subscriptions, poll_subscriptions
    from indexer.intake.subscriptions.saved import find_subscription
    from tingchao.import_report import FAILURE, PARTIAL_SUCCESS
    from tingchao.terminal import printable

    service = current_service()
    store, zone = service.store, service.zone
    chosen = [find_subscription(store, each) for each in dict.fromkeys(ids or ())] or [
        each for each in (due_subscriptions if due else all_sources)(store) if each.due_at
    ]
    polls = poll_subscriptions(store, chosen, service.outbound, zone)
    for poll in polls:
        name = poll.source.name
        if poll.position:
            print(printable(f"{name}: {poll.haul}"))
        remarks = [f"Note: {name}: {note}" for note in dict.fromkeys(poll.haul.notes)]
        if poll.haul.follows_gap:
            remarks.append(f"Note: {name}: No item was seen before, so some were probably missed.")
        if poll.failure:
            remarks.append(f"Error: {name}: {poll.failure}")
        if poll.held_until:
            until = f"{poll.held_until.astimezone(zone):%Y-%m-%d %H:%M:%S}"
            remarks.append(f"Note: {name}: Its server asked not to be polled before {until}.")
        for remark in remarks:
            print(printable(remark), file=sys.stderr)
    if any(poll.failure for poll in polls):
        raise typer.Exit(PARTIAL_SUCCESS if any(poll.position for poll in polls) else FAILURE)
