import pytest

from recommend import build


@pytest.fixture(scope="module", autouse=True)
def _no_settling():
    """No event is on its way while these tests build, so a build need not wait for one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "SETTLING_SECONDS", 0)
        yield
