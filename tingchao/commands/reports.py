"""Commands for reviews, special reports and the letterhead."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from phrases import Language
from tingchao.commands.opening import current_service, current_store
from tingchao.commands.output import write_whole
from tingchao.commands.search_options import (
    Query,
    Since,
    Topic,
    Until,
    WithFilters,
    warned_search_from,
)

if TYPE_CHECKING:
    from monitoring.reports.contents import Report

app = typer.Typer()
drafts = typer.Typer(name="report", help="Drafts of special reports.", no_args_is_help=True)
app.add_typer(drafts)

Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Write a .docx, .html or .json file."),
]


@app.command(cls=WithFilters)
def review(
    context: typer.Context,
    query: Query = "",
    since: Since = "",
    until: Until = "",
    topic: Topic = "",
    monitor: Annotated[str, typer.Option(help="A monitor's id, in place of a query.")] = "",
    size: Annotated[int, typer.Option(min=1, max=50, help="Milestones at most.")] = 15,
    output: Output = None,
    language: Language = "zh",
    title: Annotated[str, typer.Option(help="By default it is named after the search.")] = "",
    issue: Annotated[str, typer.Option(help="Its issue number.")] = "",
    keep: Annotated[bool, typer.Option("--keep", help="Keep it as a draft to edit.")] = False,
) -> None:
    """Tell how an affair unfolded and who said what, as a special report."""
    from accounts.callers import COMMAND_LINE
    from corpus.errors import InputError
    from monitoring.changes import changing
    from monitoring.monitors import find_monitor
    from monitoring.reports.drafts import keep_draft
    from monitoring.reports.gathering import ReportRequest, make_report

    wanted = warned_search_from(context)
    if monitor and (query or wanted.scope()):
        raise InputError("--monitor brings its own query and filters. Add only --since or --until.")

    def make() -> "Report":
        service, among = current_service(), wanted
        if monitor:
            among = find_monitor(service, monitor).search(since=since, until=until)
        stated = dict(among) | {"topic": topic}
        asked = ReportRequest(**stated, size=size, language=language, title=title, issue=issue)
        report = make_report(service, asked)
        if not keep:
            return report
        with changing(service.store, "report_add", q=query, monitor_id=monitor):
            draft = keep_draft(service.store, report, COMMAND_LINE)
        typer.echo(f"Edit it at {service.public_url}/reports/{draft.id}", err=True)
        return draft.report

    _write(make, output)


@drafts.command("list")
def list_kept(size: Annotated[int, typer.Option(min=1, max=1_000)] = 30) -> None:
    """Print each draft's id, the time of its last change, and its title."""
    from monitoring.reports.drafts import list_drafts
    from tingchao.terminal import printable

    for each in list_drafts(store := current_store(), size):
        changed = f"{each.changed_at.astimezone(store.zone):%Y-%m-%d %H:%M}"
        print(each.id, changed, printable(each.report.title), sep="\t")


@drafts.command()
def get(
    report_id: Annotated[str, typer.Argument(help="From `report list`.")], output: Output = None
) -> None:
    """Print a draft as it was last saved, or write it to a file."""
    from monitoring.reports.drafts import find_draft

    _write(lambda: find_draft(current_store(), report_id).report, output)


@app.command()
def letterhead(
    context: typer.Context,
    issuer: Annotated[str | None, typer.Option(help="Your team or office.")] = None,
    report_masthead: Annotated[str | None, typer.Option(help="In place of 舆情专报.")] = None,
    briefing_masthead: Annotated[str | None, typer.Option(help="In place of 舆情简报.")] = None,
    next_report: Annotated[int | None, typer.Option(help="An issue number; 0 for none.")] = None,
    next_briefing: Annotated[int | None, typer.Option(help="For scheduled briefings.")] = None,
    recipients: Annotated[str | None, typer.Option(help="报送, printed at the end.")] = None,
    copied_to: Annotated[str | None, typer.Option(help="抄送, likewise.")] = None,
    template: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A Word file whose look is to be used."),
    ] = None,
    no_template: Annotated[
        bool, typer.Option("--no-template", help="Go back to the built-in look.")
    ] = False,
) -> None:
    """Print the letterhead of special reports and briefings, after any changes."""
    from corpus.errors import InputError
    from monitoring.changes import changing
    from monitoring.documents import letterhead as stored
    from tingchao.terminal import printable

    if template and no_template:
        raise InputError("Give --template or --no-template, not both.")
    given = {name: value for name, value in context.params.items() if value is not None}
    imprint, store = stored.Imprint.model_validate(given), current_store()
    if template:
        with changing(store, "template", file=template.name), template.open("rb") as file:
            stored.set_template(store, template.name, file)
    if no_template:
        with changing(store, "template_remove"):
            stored.remove_template(store)
    if imprint.model_fields_set:
        with changing(store, "letterhead"):
            stored.set_imprint(store, imprint)
    now = stored.letterhead_of(store)
    for name, value in (now.editable() | {"template": now.template and now.template.name}).items():
        print(name, printable(str(value or "")), sep="\t")


def _write(make: Callable[[], "Report"], output: Path | None) -> None:
    """The output's name is checked before the report is made."""
    from monitoring.documents.files import MEDIA_TYPES, Format
    from monitoring.documents.letterhead import letterhead_of
    from monitoring.reports.files import file_of, text_lines
    from tingchao.terminal import printable

    def content(kind: Format) -> list[bytes]:
        return [file_of(make(), kind, letterhead_of(current_store())).content]

    if output:
        write_whole(output, MEDIA_TYPES, content)
    else:
        print(*map(printable, text_lines(make())), sep="\n")
