"""Tests run on a real engine, each under an index prefix of its own."""

import os
import secrets
from urllib.parse import urlsplit

import pytest
from argon2 import PasswordHasher, profiles
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from engine.connection import Endpoint
from engine.gateway import Engine
from engine.store import Store
from search.access import passwords
from search.service import Service
from tests.apps import app_of
from tests.hooks import open_hook
from tests.loopback import closed_port, only_loopback
from tests.mailboxes import open_mailbox
from tests.nodes import temporary_node
from tingchao.cli import app

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def refused_hosts():
    with only_loopback(urlsplit(os.environ.get("TINGCHAO_TEST_ES_URL", "")).hostname) as refused:
        yield refused


@pytest.fixture(scope="session", autouse=True)
def cheap_hashes():
    """A real hash is slow on purpose. Yields the hasher that the product uses."""
    real = passwords._HASHER
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passwords, "_HASHER", PasswordHasher.from_parameters(profiles.CHEAPEST))
        yield real


@pytest.fixture(scope="session")
def dead_url():
    with closed_port() as url:
        yield url


@pytest.fixture(scope="session")
def engine_url():
    if url := os.environ.get("TINGCHAO_TEST_ES_URL"):
        yield url
    else:
        with temporary_node() as node:
            yield node.start()


@pytest.fixture(scope="session")
def engine(engine_url):
    engine = Engine(Endpoint((engine_url,)))
    yield engine
    engine.close()


@pytest.fixture(scope="module")
def new_store(engine):
    """Makes empty stores, which are removed after the module's last test."""
    run = f"test-{secrets.token_hex(4)}"
    yield lambda shards=1: Store(engine, f"{run}-{secrets.token_hex(3)}", shards=shards)
    names = list(engine.request("GET", f"/{run}-*/_alias"))
    for start in range(0, len(names), 50):  # As many as a request line holds.
        engine.request("DELETE", f"/{','.join(names[start : start + 50])}")


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture(scope="session")
def client_of():
    """Makes an HTTP client for a service on a store; keyword arguments go to `Service`."""

    def client_of(store, **options):
        return TestClient(app_of(Service(store, **options)), base_url="http://localhost")

    return client_of


@pytest.fixture
def client(client_of, store):
    with client_of(store) as client:
        yield client


@pytest.fixture
def tingchao(store, engine_url):
    """Runs the command on the `store` fixture; keyword arguments are settings."""

    def run(*arguments, **settings):
        settings = {"es_url": engine_url, "index": store.prefix} | settings
        environment = {f"TINGCHAO_{name.upper()}": value for name, value in settings.items()}
        return CliRunner().invoke(app, arguments, env=environment)

    return run


@pytest.fixture
def hook():
    with open_hook() as server:
        yield server


@pytest.fixture
def mailbox():
    with open_mailbox() as received:
        yield received
