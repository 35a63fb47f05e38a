"""The `tingchao` command.

Command modules import what they need inside each command, so that `--help` answers at once.
"""

import gc
import io
import sys
from logging.config import dictConfig

import typer

from tingchao.commands import (
    briefing,
    engine,
    imports,
    index,
    maintenance,
    monitor,
    outlets,
    recommend,
    removing,
    reports,
    search,
    serve,
    sources,
    stories,
    subjects,
    subscriptions,
    synonyms,
    tone,
    tracing,
    users,
)
from tingchao.logs import log_config

app = typer.Typer(
    help="Search Chinese news and posts, and see each story once.",
    no_args_is_help=True,
    add_completion=False,
    # Tracebacks with local variables would print passwords.
    pretty_exceptions_enable=False,
)
for family in (
    serve,
    index,
    imports,
    removing,
    subscriptions,
    sources,
    search,
    synonyms,
    outlets,
    stories,
    tracing,
    subjects,
    tone,
    monitor,
    briefing,
    reports,
    recommend,
    users,
    maintenance,
    engine,
):
    app.add_typer(family.app)


def main() -> None:
    # A batch of articles is many small objects and no cycles. By default, looking for those would
    # take a fifth of the time in which an import or an upgrade places it.
    gc.set_threshold(50_000)
    dictConfig(log_config())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")  # A file's name need not be valid text.
    try:
        app()
    except Exception as error:
        from tingchao.failures import explain

        if (message := explain(error)) is None:
            raise
        sys.exit(f"Error: {message}")
