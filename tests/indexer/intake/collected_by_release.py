"""For release 0.2.0 to run: `collected_by_release.py FOLDER FEED`."""

import sys
from pathlib import Path

from typer.testing import CliRunner

import indexer
from tingchao.cli import app

assert Path(indexer.__file__).is_relative_to(Path.cwd()), "This is not the released code."
folder, feed = sys.argv[1:]
commands = (
    ["index", folder],
    ["subscriptions", "add", feed, "--name", "云溪网"],
    ["subscriptions", "fetch"],
)
for command in commands:
    done = CliRunner().invoke(app, command)
    assert done.exit_code == 0, done.output
