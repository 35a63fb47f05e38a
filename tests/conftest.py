"""Tests run on a real engine, each under an index prefix of its own."""

import gc
import os
import secrets
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from argon2 import PasswordHasher, profiles
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from accounts import passwords
from engine.connection import Endpoint
from engine.gateway import Engine
from engine.store import Store
from search.service import Service
from tests.apps import app_of
from tests.hooks import open_hook
from tests.loopback import closed_port, only_loopback
from tests.mailboxes import open_mailbox
from tests.nodes import shared_home, start_shared_node
from tests.sites import Site
from tingchao.cli import app
from workbench import admission

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

NODE_HOME = pytest.StashKey[str]()


def pytest_configure(config):
    """The main process owns the node's folder, so that the node outlasts every worker."""
    if hasattr(config, "workerinput"):
        config.stash[NODE_HOME] = config.workerinput["node_home"]
    else:
        config.add_cleanup((owned := ExitStack()).close)
        config.stash[NODE_HOME] = owned.enter_context(shared_home())


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    """To xdist, a worker is a "node"."""
    node.workerinput["node_home"] = node.config.stash[NODE_HOME]


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk through everything that was imported.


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


@pytest.fixture(scope="session", autouse=True)
def own_test_client():
    """`TestClient` has no socket for the kernel to know. Real connections are still looked up."""
    look_up = admission.account_behind

    def account_behind(client, server):
        return os.geteuid() if client[0] == "testclient" else look_up(client, server)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(admission, "account_behind", account_behind)
        yield


@pytest.fixture(scope="session")
def dead_url():
    with closed_port() as url:
        yield url


@pytest.fixture(scope="session")
def engine_url(pytestconfig):
    given = os.environ.get("TINGCHAO_TEST_ES_URL")
    return given or start_shared_node(pytestconfig.stash[NODE_HOME])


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
def site():
    with Site() as site:
        yield site


@pytest.fixture
def hook():
    with open_hook() as server:
        yield server


@pytest.fixture
def mailbox():
    with open_mailbox() as received:
        yield received
