"""The demo's sample, a user of each role, and the `mcp` package's own client."""

import json
from contextlib import ExitStack, asynccontextmanager
from datetime import datetime
from itertools import cycle

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal

from accounts.callers import ROLES
from accounts.user_tokens import add_token
from accounts.users import add_user
from indexer.writing.writer import write_articles
from search.service import Service
from tests.apps import app_of
from tingchao.sample import sample_articles
from tingchao.sample.desk import sample_monitors

SITE = "https://tingchao.example"


class Assistant:
    """A connected client, for tests that are not async."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return {each.name: each for each in self._portal.call(self._client.list_tools).tools}

    def __call__(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert not result.is_error, result.content[0].text
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        result = self._portal.call(self._client.call_tool, tool, arguments)
        assert result.is_error
        return result.content[0].text


@pytest.fixture(scope="module")
def store(new_store):
    service = Service(store := new_store())
    sample_monitors(service)
    write_articles(store, sample_articles(datetime.now(service.zone)))
    return store


@pytest.fixture(scope="module")
def tokens(store):
    for role in reversed(ROLES):
        add_user(store, role, role, "tide and moon")
    return {role: add_token(store, role, "assistant")[1] for role in ROLES}


@pytest.fixture(scope="module")
def api(client_of, store, tokens):
    client = client_of(store, public_url=SITE)
    client.headers["authorization"] = f"Bearer {tokens['administrator']}"
    return client


@pytest.fixture(scope="module")
def connect():
    from mcp import Client  # Slow to load, and most runs collect these tests without running them.

    with start_blocking_portal() as portal, ExitStack() as open_clients:

        def connect(transport, mode="auto"):
            client = portal.wrap_async_context_manager(Client(transport, mode=mode, cache=None))
            return Assistant(portal, open_clients.enter_context(client))

        yield connect


@pytest.fixture(scope="module")
def over_http(store, connect):
    """Two services take turns, as two processes would behind one port."""
    from mcp.client.streamable_http import streamable_http_client

    apps = cycle([app_of(Service(store, public_url=SITE)) for _ in range(2)])

    @asynccontextmanager
    async def transport(token):
        either = httpx2.ASGITransport(lambda *request: next(apps)(*request))
        headers = {"authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(transport=either, headers=headers) as client,
            streamable_http_client("http://localhost/mcp", http_client=client) as streams,
        ):
            yield streams

    return lambda token, mode="auto": connect(transport(token), mode)


@pytest.fixture(scope="module")
def viewer(over_http, tokens):
    return over_http(tokens["viewer"])


@pytest.fixture(scope="module")
def analyst(over_http, tokens):
    return over_http(tokens["analyst"])
