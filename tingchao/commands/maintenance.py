"""Commands that inspect, rebuild, back up and restore the data."""

from pathlib import Path
from typing import Annotated

import typer

from tingchao.commands.opening import current_store
from tingchao.progress import progress_bar

app = typer.Typer()


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show the engine, what is stored in it, an upgrade's progress and each job's last run."""
    from pydantic import TypeAdapter
    from rich.filesize import decimal

    from indexer.upkeep.status import Status, status_of
    from tingchao.settings import Settings
    from tingchao.terminal import job_line
    from tingchao.wiring import open_store

    settings = Settings()
    found = status_of(open_store(settings))
    if as_json:
        typer.echo(TypeAdapter(Status).dump_json(found))
        return
    rows = {
        "Engine": f"{found.engine} at {found.address}",
        "Health": found.health,
        "Index prefix": found.prefix,
        "Articles": f"{found.articles:,}",
        "Stories": f"{'' if found.stories_exact else 'about '}{found.stories:,}",
        **{
            kind.replace("_", " ").capitalize(): f"{n:,}" for kind, n in found.other_records.items()
        },
        "User words": f"{found.dictionary_words:,}",
        "Tone model": found.tone_model and f"your own ({found.tone_model})",
        "On disk": decimal(found.bytes_on_disk),
        "Being built": ", ".join(found.building),
        "Retired": ", ".join(found.retired),
    }
    rows |= {f"Job {job.id}": job_line(job, settings.time_zone) for job in found.jobs}
    shown = {label: value for label, value in rows.items() if value}
    width = max(map(len, shown)) + 2
    for label, value in shown.items():
        typer.echo(f"{label:<{width}}{value}")
    if found.upgrade:
        typer.echo(found.upgrade)


@app.command()
def rebuild(
    dictionary: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            help="Your own words, one a line, in place of the present ones.",
        ),
    ] = None,
) -> None:
    """Index the stored articles anew, while searches and writes go on."""
    from indexer.upkeep.backup import stored_counts
    from indexer.upkeep.dictionary_file import read_dictionary
    from indexer.upkeep.rebuild import rebuild
    from monitoring.changes import changing

    words = read_dictionary(dictionary) if dictionary else None
    store = current_store()
    with (
        changing(store, "rebuild", dictionary=dictionary) as change,
        progress_bar("Rebuilding", stored_counts(store).get("articles", 0)) as advance,
    ):
        articles = rebuild(store, words, advance)
        change.count(articles=articles)
    with_words = "" if words is None else f" with {len(set(words)):,} user words"
    typer.echo(f"Rebuilt {articles:,} articles{with_words}. The new index is live.")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(dir_okay=False, help="Such as tingchao.backup.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the file.")] = False,
) -> None:
    """Save the articles, the dictionary and every kind of record in one file."""
    from corpus.errors import InputError
    from engine.builds import drop_leftovers
    from indexer.upkeep.backup import back_up, described, stored_counts

    if file.exists() and not (replace and file.is_file()):
        raise InputError(f"{file} exists. Choose another name, or pass --replace for a plain file.")
    if not file.parent.is_dir():
        raise InputError(f"There is no folder {file.parent}. Create it first.")
    store = current_store()
    with progress_bar("Backing up", sum(stored_counts(store).values())) as advance:
        counts = back_up(store, file.resolve(), advance)
    typer.echo(f"Saved to {file} ({described(counts)}).")
    drop_leftovers(store)


@app.command()
def restore(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="Made by `tingchao backup`.")
    ],
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Discard the data that is there now, but not its users."),
    ] = False,
) -> None:
    """Load a backup, from this engine or another."""
    from indexer.upkeep.backup import described, stored_counts
    from indexer.upkeep.restore import ACCOUNTS, NEVER_DISCARDED, Backup
    from monitoring.changes import changing

    saved = Backup(file)
    store = current_store()
    with (
        changing(store, "restore", file=file) as change,
        progress_bar("Restoring", saved.counts.total()) as advance,
    ):
        live = ACCOUNTS if saved.restore(store, advance, replace=replace) else ()
        change.count(articles=saved.counts["articles"])
    restored = {kind: n for kind, n in saved.counts.items() if kind not in live}
    typer.echo(f"Restored from {file} ({described(restored)}).")
    if live:
        typer.echo(
            "This installation's users, their tokens and sessions, and the audit log were kept. "
            "A backup's are restored only where there is no user."
        )
    predated = set(saved.later_kinds).difference(live, NEVER_DISCARDED)
    if kept := {kind: n for kind, n in stored_counts(store).items() if kind in predated}:
        typer.echo(f"The backup predates these records, so they were kept ({described(kept)}).")
    if saved.counts["events"] or replace:
        typer.echo("For recommendations, run `tingchao recommend build` and restart the service.")
