"""The command that compares monitors and queries."""

from pathlib import Path
from typing import Annotated

import typer

from tingchao.commands import search_options
from tingchao.commands.output import write_export

app = typer.Typer()


@app.command()
def voices(
    queries: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]...")] = None,
    monitor: Annotated[list[str] | None, typer.Option(help="A monitor's id. Repeatable.")] = None,
    since: search_options.Since = "",
    until: search_options.Until = "",
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", dir_okay=False, help="Write an .xlsx, .csv or .jsonl file."),
    ] = None,
    headers: search_options.Headers = "en",
) -> None:
    """Compare the share of voice of up to six queries and monitors."""
    from search.analysis.voices import compare
    from search.export.voices import export_voices
    from search.monitors.subjects import subjects_of
    from tingchao.server import open_service
    from tingchao.settings import Settings
    from tingchao.terminal import printable

    service = open_service(Settings())
    found = compare(service, subjects_of(service, monitor or (), queries or ()), since, until)
    if output:
        write_export(output, lambda kind: export_voices(found, kind, headers))
        return
    for voice in found.voices:
        tones = (f"{articles:,} {tone}" for tone, articles in (voice.tones or {}).items())
        figures = f"{voice.share:.1%}", f"{voice.articles:,} articles", f"{voice.stories:,} stories"
        print(printable(voice.name), *figures, *tones, sep="\t")
