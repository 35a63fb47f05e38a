"""A released commit, taken from the repository's history."""

import io
import subprocess
import tarfile
from pathlib import Path

RELEASE = "c869cea"
SECOND_RELEASE = "7c734bc"
TODAY = Path(__file__).parents[1]


def checkout(folder: Path, commit: str = RELEASE) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=TODAY, capture_output=True)
    if archive.returncode:
        raise RuntimeError(
            f"The release {commit} is not in this copy. Use a Git clone, and if it is a shallow "
            f"one, run `git fetch --unshallow`. Git said: {archive.stderr.decode()}"
        )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return Path(folder)
