"""The options that say how to read a file, for every command that reads one."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Paths = Annotated[
    list[Path],
    typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="COLUMN=FIELD", help="Read a column as a field. Repeatable."),
]
Encoding = Annotated[
    str | None, typer.Option(help="Such as gb18030 or big5. Detected if not given.")
]
TimeZone = Annotated[
    str | None,
    typer.Option(help="The zone of times that name none. Default: TINGCHAO_TIME_ZONE."),
]
DateOrder = Annotated[
    Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/2024.")
]
