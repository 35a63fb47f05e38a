"""A command loads only what it needs, since loading is most of a short one's time."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "needless"),
    [
        ("tingchao.cli", {"pydantic", "numpy"}),
        ("tingchao.import_run", {"elasticsearch", "xlsxwriter", "feedparser"}),
    ],
)
def test_help_and_a_dry_run_do_without_slow_libraries(module, needless):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert module in loaded
    assert needless.isdisjoint(loaded)
