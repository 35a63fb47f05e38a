"""One run of `tingchao index`, as the terminal sees it."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from corpus.article import Article
from indexer.files import Notice, ReadOptions, Rejection, read_entries
from indexer.files.sources import files_in
from indexer.writing import identities
from tingchao.import_report import INTERRUPTED, ImportReport
from tingchao.settings import Settings


def run_import(
    settings: Settings,
    paths: Sequence[Path],
    options: ReadOptions,
    rejects: Path | None,
    workers: int | None,
    *,
    dry_run: bool,
) -> int:
    """Returns the exit status."""
    with ImportReport(paths, rejects, dry_run=dry_run) as report:
        if dry_run:
            return _print(identities.dry_run(read_entries(paths, options)), settings, report)
        try:
            return _import(paths, options, settings, workers, report)
        except KeyboardInterrupt:
            report.say("Interrupted. What was written is safe: run the same import to resume.")
            return INTERRUPTED


def _print(
    items: Iterable[Article | Rejection | Notice], settings: Settings, report: ImportReport
) -> int:
    printed = 0
    for item in items:
        if isinstance(item, Article):
            line = item.in_zone(settings.time_zone).model_dump_json()
            sys.stdout.buffer.write(line.encode() + b"\n")
            printed += 1
        else:
            report.add(item)
    sys.stdout.buffer.flush()
    report.say(f"Dry run: {printed:,} to import, {report.rejected_rows:,} rejected.")
    return report.exit_status(printed)


def _import(
    paths: Sequence[Path],
    options: ReadOptions,
    settings: Settings,
    workers: int | None,
    report: ImportReport,
) -> int:
    # A dry run does without the engine's client and the dictionaries.
    from accounts.callers import COMMAND_LINE
    from indexer.history.recording import Recording
    from indexer.intake.remembered import memory_of
    from indexer.writing.importer import ImportSummary, import_articles
    from monitoring.changes import changing, import_counts
    from tingchao.wiring import open_store

    bar = Progress(
        TextColumn("Importing"),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[articles]:,} articles"),
        TimeRemainingColumn(),
        console=report.console,
        transient=True,
        refresh_per_second=2,
        disable=not report.console.is_terminal,
    )
    task = bar.add_task("", total=None, articles=0)
    files_in(paths)  # A mistyped name is told before any engine is started.
    store = open_store(settings)
    items = read_entries(
        paths,
        options,
        lambda done, total: bar.update(task, completed=done, total=total),
        memory_of(store, settings.time_zone),
    )
    names = ", ".join(map(str, paths))
    recording = Recording(store, "command", names, COMMAND_LINE.name, options)

    def advance(so_far: ImportSummary) -> None:
        bar.update(task, articles=so_far.imported)
        change.count(**import_counts(so_far))

    with changing(store, "import", file=names) as change, bar:
        recording.begin()
        change.describe(import_id=recording.id)
        summary = import_articles(
            store,
            items,
            on_progress=advance,
            on_report=report.add,
            on_wait=lambda error: report.say(f"Waiting for the engine: {error}"),
            workers=workers,
            recording=recording,
        )
        change.count(**import_counts(summary))
        if not summary.imported:
            change.changed_nothing()
    unread = f" Files not read to the end: {report.unread_files:,}." if report.unread_files else ""
    blocked = f", {summary.blocked:,} blocked" if summary.blocked else ""
    print(
        f"{summary.new:,} new, {summary.updated:,} updated, {summary.unchanged:,} unchanged, "
        f"{report.rejected_rows:,} rejected{blocked}.{unread} Stories in the index: "
        f"{'' if summary.stories_exact else 'about '}{summary.stories:,}."
    )
    if summary.new or summary.updated:
        report.say(f"To take this import back: tingchao imports undo {recording.id}")
    return report.exit_status(summary.imported)
