"""The command that traces passages."""

from typing import TYPE_CHECKING, Annotated

import typer

from tingchao.commands.opening import current_service
from tingchao.commands.output import Output, write_export
from tingchao.commands.search_options import Headers

if TYPE_CHECKING:
    from search.stories.tracing import Trace

app = typer.Typer()

_MAX_FILE_BYTES = 2**20


@app.command()
def trace(
    article_id: Annotated[str, typer.Argument(metavar="[ID]", help="An article's id.")] = "",
    text: Annotated[str | None, typer.Option(help="A text, in place of an article.")] = None,
    file: Annotated[
        typer.FileBinaryRead | None, typer.Option(help="A plain text file, or - for stdin.")
    ] = None,
    size: Annotated[
        int | None, typer.Option(min=1, help="Stories to list.", show_default="20; all in a file")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the API's JSON.")] = False,
    output: Output = None,
    headers: Headers = "en",
) -> None:
    """List the stories that share passages with an article or a text."""
    from corpus.errors import InputError
    from search.export.traces import export_trace
    from search.stories import tracing

    if [bool(article_id), text is not None, file is not None].count(True) != 1:
        raise InputError("Give one thing to trace: an article's id, --text or --file.")
    if file is not None:
        text = _text_in(file)
    # A fault in the text is told without waiting for the engine.
    pasted = None if text is None else tracing.traced_paste(text)
    service = current_service()
    traced = pasted or tracing.traced_article(service, article_id)
    found = tracing.trace(service, traced, size or (tracing.MAX_TRACE_SIZE if output else 20))
    if output:
        write_export(output, lambda kind: export_trace(found, kind, headers))
    elif as_json:
        print(found.model_dump_json())
    else:
        _print(found, is_article=pasted is None)


def _text_in(file: typer.FileBinaryRead) -> str:
    from corpus.errors import InputError, OverLimit
    from indexer.files.sources import encoding_of
    from search.stories.tracing import MAX_TRACED_CHARS

    data = file.read(_MAX_FILE_BYTES + 1)
    if len(data) > _MAX_FILE_BYTES:
        raise OverLimit(f"The file is too long. Trace {MAX_TRACED_CHARS:,} characters at a time.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("The file is not plain text. Save it as a .txt file in UTF-8.")
    return text


def _print(found: "Trace", is_article: bool) -> None:
    from rich.console import Console

    from tingchao.terminal import printable, trace_lines

    console = Console(soft_wrap=True)
    for earlier, heading in ((True, "Earlier"), (False, "Later"), (None, "Order unknown")):
        hits = [hit for hit in found.hits if hit.earlier is earlier]
        if hits and is_article:
            console.print(heading, style="bold underline", end="\n\n")
        for hit in hits:
            console.print(trace_lines(hit), end="\n\n")
    print(f"Stories that share passages: {found.total:,}. Listed: {len(found.hits):,}.")
    if not found.complete:
        print("More stories share a little. Trace one paragraph to find those.")
    for each in found.boilerplate:
        print(f"Left out as boilerplate: {printable(each)}")
