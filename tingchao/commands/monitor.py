"""Commands for monitors."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tingchao.commands.opening import current_service
from tingchao.commands.search_options import WithFilters, filters_in
from tingchao.commands.subjects import judge_with_progress

if TYPE_CHECKING:
    from monitoring.alerts import Report

app = typer.Typer(name="monitor", help="Watch saved searches.", no_args_is_help=True)

MonitorId = Annotated[str, typer.Argument(help="From `monitor list`.")]


@app.command(cls=WithFilters)
def add(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="What to call it.")],
    query: Annotated[str, typer.Argument(help="What to watch for.")] = "",
    about: Annotated[
        list[str] | None,
        typer.Option(
            help="The name of a firm, body or person: makes a subject. Repeat for aliases."
        ),
    ] = None,
    surge: Annotated[
        int | None,
        typer.Option(min=2, help="Alert when a story gains this many copies in an hour."),
    ] = None,
) -> None:
    """Save a search as a monitor, and print its id."""
    from corpus.errors import InputError
    from monitoring.changes import changing
    from monitoring.monitors import create_monitor
    from monitoring.plans import Plan
    from monitoring.rules import Alerts
    from monitoring.subjects import with_subject

    service = current_service()
    stated = {"name": name, "q": query, "subjects": about or ()}
    plan = Plan.model_validate(stated | filters_in(context))
    if about and plan.subject:
        raise InputError("Give --about or --subject, not both.")
    with changing(service.store, "monitor_add", **stated):
        monitor = create_monitor(service, with_subject(service, plan), Alerts(surge=surge))
    print(monitor.id, flush=True)
    if about:
        judge_with_progress(service.store)


@app.command()
def convert(monitor_id: MonitorId) -> None:
    """Watch a subject in place of a monitor's subject words, and print the subject's id."""
    from monitoring.changes import changing
    from monitoring.subjects import change_to_subject

    service = current_service()
    with changing(service.store, "monitor_change", monitor_id=monitor_id):
        monitor = change_to_subject(service, monitor_id)
    print(monitor.plan.subject, flush=True)
    judge_with_progress(service.store)


@app.command("list")
def list_all() -> None:
    """Print each monitor's id, name and query."""
    from indexer.subjects.records import list_subjects
    from monitoring.monitors import list_monitors, query_of
    from tingchao.terminal import printable

    service = current_service()
    subjects = {each.id: each for each in list_subjects(service.store)}
    for monitor in list_monitors(service):
        query = query_of(monitor.plan, subjects.get(monitor.plan.subject))
        print(monitor.id, printable(monitor.plan.name), printable(query), sep="\t")


@app.command()
def remove(monitor_id: MonitorId) -> None:
    """Delete a monitor."""
    from monitoring.changes import changing
    from monitoring.monitors import delete_monitor

    service = current_service()
    with changing(service.store, "monitor_delete", monitor_id=monitor_id):
        delete_monitor(service, monitor_id)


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
    from accounts.callers import COMMAND_LINE
    from monitoring.changes import changing
    from monitoring.triage import Flagging, flag_stories

    asked = Flagging(ids=ids, flag=flag, note=note, assignee=assignee)
    service = current_service()
    with changing(
        service.store, "flag", monitor_id=monitor_id, ids=ids, flag=flag, assignee=assignee
    ):
        flag_stories(service, monitor_id, COMMAND_LINE, asked)


@app.command()
def check() -> None:
    """Print the stories and surges that are new since the last check, and send the alerts.

    Prints nothing when nothing is new, which suits cron. A running service sends alerts by itself,
    and none is sent by both.
    """
    from monitoring.alerts import check_monitors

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
