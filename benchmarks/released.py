"""The released commit, taken from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

RELEASE = "c869cea"
TODAY = Path(__file__).parents[1]


def checkout(folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=TODAY, capture_output=True)
    if archive.returncode:
        raise RuntimeError(f"Fetch the history up to {RELEASE}: {archive.stderr.decode()}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return Path(folder)
