"""Commands for monitors."""

import sys
from typing import Annotated

import typer

from tingchao.commands.search import Tones

app = typer.Typer(name="monitor", help="Watch saved searches.", no_args_is_help=True)


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What to call it.")],
    query: Annotated[str, typer.Argument(help="What to watch for.")],
    tone: Tones = None,
) -> None:
    """Save a search as a monitor, and print its id."""
    from search.monitors.plans import Plan
    from search.monitors.saved import create_monitor
    from tingchao.audited import audited
    from tingchao.server import open_service
    from tingchao.settings import Settings

    service = open_service(Settings())
    plan = Plan.model_validate({"name": name, "q": query, "tone": tone or ()})
    print(create_monitor(service, plan).id)
    audited(service.store, "monitor_add", name=name, q=query)


@app.command("list")
def list_all() -> None:
    """Print each monitor's id, name and query."""
    from search.monitors.saved import list_monitors
    from tingchao.server import open_service
    from tingchao.settings import Settings
    from tingchao.terminal import printable

    for monitor in list_monitors(open_service(Settings())):
        print(monitor.id, printable(monitor.plan.name), printable(monitor.plan.query()), sep="\t")


@app.command()
def remove(monitor_id: Annotated[str, typer.Argument(help="From `monitor list`.")]) -> None:
    """Delete a monitor."""
    from search.monitors.saved import delete_monitor
    from tingchao.audited import audited
    from tingchao.server import open_service
    from tingchao.settings import Settings

    delete_monitor(service := open_service(Settings()), monitor_id)
    audited(service.store, "monitor_delete", monitor_id=monitor_id)


@app.command()
def check() -> None:
    """Print the stories that are new since the last check, and post them to the webhook, if set.

    Prints nothing when nothing is new, which suits cron. A running service posts to the webhook by
    itself, and no story is posted by both.
    """
    from rich.console import Console

    from search.monitors.alerts import check_monitors
    from tingchao.server import open_service
    from tingchao.settings import Settings
    from tingchao.terminal import hit_lines, printable
    from tingchao.wiring import webhook_of

    settings = Settings()
    console, failed = Console(soft_wrap=True), False
    for report in check_monitors(open_service(settings), webhook_of(settings)):
        name = printable(report.monitor.plan.name)
        if report.stories:
            print(f"== {name}: {len(report.stories):,} new", end="\n\n")
            for story in report.stories:
                console.print(hit_lines(story), end="\n\n")
        if report.failure:
            failed = True
            print(f"Error: {name}: {report.failure}. The next check tries again.", file=sys.stderr)
    raise typer.Exit(int(failed))
