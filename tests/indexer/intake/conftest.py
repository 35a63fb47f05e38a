import pytest


@pytest.fixture(scope="module")
def store(new_store):
    """Shared, since making indexes takes longer than these tests do."""
    return new_store()
