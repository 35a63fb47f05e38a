"""A command loads only what it needs, since loading is most of a short one's time."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "needless"),
    [
        ("tingchao.cli", {"pydantic", "numpy"}),
        ("tingchao.import_run", {"elasticsearch", "xlsxwriter", "feedparser"}),
        pytest.param("workbench.app", {"mcp"}, marks=pytest.mark.slow),
    ],
)
def test_it_starts_without_the_slow_libraries_that_it_does_not_need(module, needless):
    script = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert module in loaded
    assert needless.isdisjoint(loaded)
