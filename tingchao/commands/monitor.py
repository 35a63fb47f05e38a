"""Commands for monitors."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tingchao.commands.opening import current_service
from tingchao.commands.search_options import Authors, Categories, Excluded, Sources, Tags, Tones

if TYPE_CHECKING:
    from search.monitors.alerts import Report

app = typer.Typer(name="monitor", help="Watch saved searches.", no_args_is_help=True)

MonitorId = Annotated[str, typer.Argument(help="From `monitor list`.")]


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What to call it.")],
    query: Annotated[str, typer.Argument(help="What to watch for.")],
    tone: Tones = None,
    surge: Annotated[
        int | None,
        typer.Option(min=2, help="Alert when a story gains this many copies in an hour."),
    ] = None,
    source: Sources = None,
    author: Authors = None,
    category: Categories = None,
    tag: Tags = None,
    exclude_source: Excluded = None,
    exclude_author: Excluded = None,
    exclude_category: Excluded = None,
    exclude_tag: Excluded = None,
) -> None:
    """Save a search as a monitor, and print its id."""
    from search.monitors.plans import Plan
    from search.monitors.rules import Alerts
    from search.monitors.saved import create_monitor
    from tingchao.audited import audited

    service = current_service()
    scope = {
        "source": source,
        "author": author,
        "category": category,
        "tag": tag,
        "tone": tone,
        "exclude_source": exclude_source,
        "exclude_author": exclude_author,
        "exclude_category": exclude_category,
        "exclude_tag": exclude_tag,
    }
    used = {field: values for field, values in scope.items() if values}
    plan = Plan.model_validate({"name": name, "q": query} | used)
    print(create_monitor(service, plan, Alerts(surge=surge)).id)
    audited(service.store, "monitor_add", name=name, q=query)


@app.command("list")
def list_all() -> None:
    """Print each monitor's id, name and query."""
    from search.monitors.saved import list_monitors
    from tingchao.terminal import printable

    for monitor in list_monitors(current_service()):
        print(monitor.id, printable(monitor.plan.name), printable(monitor.plan.query()), sep="\t")


@app.command()
def remove(monitor_id: MonitorId) -> None:
    """Delete a monitor."""
    from search.monitors.saved import delete_monitor, find_monitor
    from tingchao.audited import audited

    name = find_monitor(service := current_service(), monitor_id).plan.name
    delete_monitor(service, monitor_id)
    audited(service.store, "monitor_delete", monitor=name, monitor_id=monitor_id)


@app.command("flag")
def flag_articles(
    monitor_id: MonitorId,
    ids: Annotated[list[str], typer.Argument(help="An article of each story.")],
    flag: Annotated[
        Literal["important", "handled", "irrelevant", "none"] | None, typer.Option("--as")
    ] = None,
    note: str = "",
    assignee: Annotated[str | None, typer.Option(help="An empty one unassigns.")] = None,
) -> None:
    """Flag stories in a monitor, add a note to them, or assign them."""
    from search.access.callers import COMMAND_LINE
    from search.monitors.triage import Flagging, flag_stories
    from tingchao.audited import audited

    asked = Flagging(ids=ids, flag=flag, note=note, assignee=assignee)
    flag_stories(service := current_service(), monitor_id, COMMAND_LINE, asked)
    audited(service.store, "flag", monitor_id=monitor_id, ids=ids, flag=flag, assignee=assignee)


@app.command()
def check() -> None:
    """Print the stories and surges that are new since the last check, and send the alerts.

    Prints nothing when nothing is new, which suits cron. A running service sends alerts by itself,
    and none is sent by both.
    """
    from search.monitors.alerts import check_monitors

    service, failed = current_service(), False
    while True:
        wait = 0.0
        for report in check_monitors(service, service.webhook):
            _print(report)
            failed, wait = failed or bool(report.failure), max(wait, report.wait)
        if not wait:
            raise typer.Exit(int(failed))
        time.sleep(wait)  # A bot's rate held some back, and the next run may be a day away.


def _print(report: "Report") -> None:
    from rich.console import Console

    from tingchao.terminal import hit_lines, printable

    console, name = Console(soft_wrap=True), printable(report.monitor.plan.name)
    if spike := report.volume:
        print(f"== {name}: {spike.articles:,} in an hour, usually {spike.usual:,.0f}", end="\n\n")
    for surge in report.surges:
        print(f"== {name}: {surge.gained:,} copies in {surge.minutes:,} minutes", end="\n\n")
        console.print(hit_lines(surge), end="\n\n")
    if report.stories:
        print(f"== {name}: {len(report.stories):,} new", end="\n\n")
    for story in report.stories:
        console.print(hit_lines(story), end="\n\n")
    if report.failure:
        print(f"Error: {name}: {report.failure} The next check tries again.", file=sys.stderr)
