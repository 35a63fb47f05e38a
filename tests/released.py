"""Running the released commit, taken from the repository's history, beside today's code."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

RELEASE = "c869cea"


def checkout(folder):
    root = Path(__file__).parents[1]
    archive = subprocess.run(["git", "archive", RELEASE], cwd=root, capture_output=True)
    assert archive.returncode == 0, f"Fetch the history up to {RELEASE}: {archive.stderr.decode()}"
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return Path(folder)


def run_released(folder, script, *arguments, **settings):
    """What a script prints when the released packages are the ones that it imports."""
    environment = {f"TINGCHAO_{name.upper()}": value for name, value in settings.items()}
    done = subprocess.run(
        [sys.executable, script, *arguments],
        cwd=folder,
        env=os.environ | environment | {"PYTHONPATH": str(folder)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
