"""The command that compares monitors and queries."""

from typing import Annotated

import typer

from tingchao.commands import search_options
from tingchao.commands.opening import current_service
from tingchao.commands.output import Output, write_export

app = typer.Typer()


@app.command()
def voices(
    queries: Annotated[list[str] | None, typer.Argument(metavar="[QUERY]...")] = None,
    monitor: Annotated[list[str] | None, typer.Option(help="A monitor's id. Repeatable.")] = None,
    since: search_options.Since = "",
    until: search_options.Until = "",
    output: Output = None,
    headers: search_options.Headers = "en",
) -> None:
    """Compare the share of voice of up to six queries and monitors."""
    from search.analysis.voices import compare
    from search.export.voices import export_voices
    from search.monitors.subjects import subjects_of
    from tingchao.terminal import printable

    service = current_service()
    found = compare(service, subjects_of(service, monitor or (), queries or ()), since, until)
    if output:
        write_export(output, lambda kind: export_voices(found, kind, headers))
        return
    for voice in found.voices:
        tones = (f"{articles:,} {tone}" for tone, articles in (voice.tones or {}).items())
        figures = f"{voice.share:.1%}", f"{voice.articles:,} articles", f"{voice.stories:,} stories"
        print(printable(voice.name), *figures, *tones, sep="\t")
