"""Running a checkout of the released commit beside today's code."""

import os
import subprocess
import sys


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
