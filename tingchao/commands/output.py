"""Writing the file that `--output` names."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from search.export.files import Format

Kind = TypeVar("Kind", bound=str)
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Write an .xlsx, .csv or .jsonl file."),
]


def write_export(output: Path, pieces_in: Callable[["Format"], Iterable[bytes]]) -> None:
    from search.export.files import MEDIA_TYPES

    write_whole(output, MEDIA_TYPES, pieces_in)


def write_whole(
    output: Path, kinds: Iterable[Kind], pieces_in: Callable[[Kind], Iterable[bytes]]
) -> None:
    """In the kind of file that the output's name ends in."""
    from corpus.errors import InputError

    formats = {f".{name}": name for name in kinds}
    if output.suffix.lower() not in formats:
        raise InputError(f"The output's name must end in one of {', '.join(formats)}.")
    pieces = pieces_in(formats[output.suffix.lower()])
    # A failed export must neither pass for a whole one nor destroy an earlier one.
    unfinished = output.with_name(f"{output.name}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(pieces)
        unfinished.replace(output)
    finally:
        unfinished.unlink(missing_ok=True)
    print(f"Wrote {output}.", file=sys.stderr)
