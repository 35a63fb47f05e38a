"""Requests generated from the description of every route and page never crash the service."""

import re

import pytest
import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from indexer.intake.subscriptions.plans import Subscription
from indexer.intake.subscriptions.saved import subscribe
from indexer.writer import write_articles
from search.access.tokens import Access
from search.access.user_tokens import add_token
from search.access.users import add_user
from search.monitors.plans import Plan
from search.monitors.saved import create_monitor
from search.service import Service
from search.web.app import create_app
from tests.interface import openapi_with_pages
from tests.searching import story

DESCRIPTION = schemathesis.openapi.from_dict(openapi_with_pages(create_app(Service(store=None))))
OPERATIONS = [found.ok() for found in DESCRIPTION.get_all_operations()]
REMOVES = re.compile(r"^DELETE |/(delete|remove)$")
SHARED_TOKEN = "writer-secret"


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """One on loopback would carry a request to a generated address past `refused_hosts`."""
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture(scope="module")
def service(new_store):
    return Service(new_store(), access=Access(api_token=SHARED_TOKEN))


@pytest.fixture(scope="module")
def app(service):
    return create_app(service)


@pytest.fixture(scope="module")
def tokens(service):
    """One caller who is a user, and one who is not."""
    add_user(service.store, "岚", "administrator", "tide and moon")
    return [add_token(service.store, "岚", "script")[1], SHARED_TOKEN]


@pytest.fixture(scope="module")
def stored_ids(service, tokens):
    """A generated id names nothing, so it would end every request at a 404."""
    write_articles(service.store, [*story("a", 3), *story("b")])
    feed = Subscription(url="https://yunxi.example/feed")
    return {
        "article_id": "a-0",
        "monitor_id": create_monitor(service, Plan(name="云溪", q="云溪")).id,
        "source_id": subscribe(service.store, service.outbound.allowed, feed).id,
        "name": add_user(service.store, "汀", "viewer", "tide and moon").id,
    }


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_no_request_gets_a_server_error(app, tokens, stored_ids, refused_hosts, operation):
    cases = operation.as_strategy()
    if operation.body or operation.query:
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)
    looked_up = len(refused_hosts)

    @settings(max_examples=20 if operation.path.startswith("/api/") else 8)
    @given(cases, st.sampled_from(tokens), st.booleans())
    def check(case, token, keeps_its_ids):
        if not (keeps_its_ids or REMOVES.search(operation.label)):
            named = case.path_parameters or {}
            case.path_parameters = {name: stored_ids.get(name, named[name]) for name in named}
        headers = {"host": "localhost", "authorization": f"Bearer {token}"}
        response = case.call(app=app, headers=headers, allow_redirects=False)
        assert response.status_code < 500
        assert "www-authenticate" not in response.headers
        assert not response.headers.get("location", [""])[0].startswith("/signin?")

    check()
    assert refused_hosts[looked_up:] == []


def test_whatever_takes_a_search_takes_every_filter_at_once(client_of, service, stored_ids):
    """Few generated searches are valid, so few get as far as the page that shows them."""
    names = ("source", "author", "category", "tag")
    asked = {"q": "云溪", "tone": "negative", "since": "2025-01-01", "until": "2025-12-31"}
    asked |= dict.fromkeys(names, "甲") | {f"exclude_{name}": "乙" for name in names}
    paths = [
        each.path.replace("{monitor_id}", stored_ids["monitor_id"])
        for each in OPERATIONS
        if each.method == "get" and "exclude_tag" in [parameter.name for parameter in each.query]
    ]
    client = client_of(service.store, access=service.access)
    client.headers["authorization"] = f"Bearer {SHARED_TOKEN}"
    assert "/delete" in paths
    assert [path for path in paths if client.get(path, params=asked).is_server_error] == []


def test_no_two_schemas_share_a_name(client):
    # FastAPI would name both after their modules, which renames a generated client's classes.
    assert [name for name in client.app.openapi()["components"]["schemas"] if "__" in name] == []
