"""Commands for briefings."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from phrases import Language
from tingchao.commands.monitor import MonitorId
from tingchao.commands.opening import current_service, current_store
from tingchao.commands.output import write_whole
from tingchao.commands.search_options import Since, Until

if TYPE_CHECKING:
    from monitoring.briefings.contents import Briefing

app = typer.Typer(name="briefing", help="Make and schedule briefings.", no_args_is_help=True)

Output = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", dir_okay=False, help="A .docx, .html or .json file. Else JSON is printed."
    ),
]


@app.command()
def make(
    monitor_id: MonitorId,
    since: Since = "",
    until: Until = "",
    output: Output = None,
    language: Language = "zh",
    title: Annotated[str, typer.Option(help="In place of the monitor's name.")] = "",
    summary: Annotated[str, typer.Option(help="Your own words, which open it.")] = "",
    issue: Annotated[str, typer.Option(help="Its issue number.")] = "",
    drop: Annotated[list[str] | None, typer.Option(help="An item's `key` in the JSON.")] = None,
    first: Annotated[list[str] | None, typer.Option(help="Likewise; it heads its list.")] = None,
) -> None:
    """Make a monitor's briefing for a period, by default the last 24 hours."""
    from monitoring.briefings.contents import Edits, edited
    from monitoring.briefings.gathering import briefing_for
    from monitoring.monitors import find_monitor

    edits = Edits(title=title, summary=summary, issue=issue, drop=drop or [], first=first or [])
    service = current_service()
    briefing = briefing_for(service, find_monitor(service, monitor_id), since, until)
    _write(edited(briefing, edits), output, language)


@app.command()
def schedule(
    monitor_id: MonitorId,
    every: Literal["daily", "weekly"],
    at: Annotated[str, typer.Option(help="Each period ends at this time of day.")] = "08:00",
    weekday: Annotated[int, typer.Option(min=1, max=7, help="1 is Monday.")] = 1,
    language: Language = "zh",
    off: Annotated[bool, typer.Option("--off", help="End this schedule.")] = False,
) -> None:
    """Have a briefing made, kept and sent each day or week."""
    from monitoring.briefings.schedules import Timing, remove_schedule, set_schedule
    from monitoring.changes import changing
    from monitoring.monitors import find_monitor

    timing = Timing.model_validate({"at": at.zfill(5), "weekday": weekday, "language": language})
    monitor = find_monitor(service := current_service(), monitor_id)
    action = "schedule_remove" if off else "schedule"
    with changing(service.store, action, monitor_id=monitor.id, every=every):
        if off:
            remove_schedule(service.store, monitor.id, every)
            return
        made = set_schedule(service, monitor.id, every, timing)
    print(f"The next is due at {made.next_due(service.zone):%Y-%m-%d %H:%M}.")


@app.command("list")
def list_kept(
    monitor_id: MonitorId, size: Annotated[int, typer.Option(min=1, max=1_000)] = 30
) -> None:
    """Print the id, number of articles and state of each briefing that a schedule has made."""
    from monitoring.briefings.kept import kept_briefings
    from monitoring.monitors import find_monitor

    monitor = find_monitor(service := current_service(), monitor_id)
    for kept in kept_briefings(service.store, monitor.id, size):
        print(kept.id, kept.briefing.articles, kept.state, sep="\t")


@app.command()
def get(
    monitor_id: MonitorId,
    briefing_id: Annotated[str, typer.Argument(help="From `briefing list`.")],
    output: Output = None,
) -> None:
    """Write a scheduled briefing as it was made."""
    from monitoring.briefings.kept import find_kept

    kept = find_kept(current_store(), monitor_id, briefing_id)
    _write(kept.briefing, output, kept.language)


@app.command()
def run() -> None:
    """Make and send the briefings that are due, as a running service does by itself."""
    from monitoring.briefings.rounds import run_schedules
    from tingchao.terminal import printable

    failures = run_schedules(current_service())
    for failure in failures:
        print(f"Error: {printable(failure)} The next run tries again.", file=sys.stderr)
    raise typer.Exit(int(bool(failures)))


def _write(briefing: "Briefing", output: Path | None, language: Language) -> None:
    from monitoring.briefings.files import file_of
    from monitoring.documents.files import MEDIA_TYPES
    from monitoring.documents.letterhead import letterhead_of

    if output:
        paper = letterhead_of(current_store())
        write_whole(
            output, MEDIA_TYPES, lambda kind: [file_of(briefing, kind, language, paper).content]
        )
    else:
        print(briefing.model_dump_json())
