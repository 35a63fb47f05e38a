"""Every route, walked with every role."""

import re

import pytest
from fastapi.routing import iter_route_contexts

from accounts import user_tokens, users
from accounts.callers import ROLES
from accounts.tokens import Access
from phrases import catalogue
from search.service import Service
from workbench.app import create_app
from workbench.permissions import PERMISSIONS

ROUTES = sorted(
    f"{method} {route.path_format}"
    for route in iter_route_contexts(create_app(Service(None)).routes)
    for method in route.methods or ()
    if route.path != "/openapi.json"
)
# Said again here, so that opening a route takes two changes.
FOR_STRANGERS = re.compile(r"GET /healthz|(GET|POST) /signin|POST /signout")
OWN_CHANGES = re.compile(
    r"\w+ (/api)?/(account|reading/|bookmarks|related$|mcp$|trace|monitors/.*/(seen|briefing)$)"
)
FOR_ADMINISTRATORS = re.compile(r"\w+ (/api)?/(users|audit|delet)|(POST|DELETE) .*/blocklist")


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture(scope="module")
def tokens(store):
    for role in reversed(ROLES):
        users.add_user(store, role, role, "tide and moon")
    return {role: user_tokens.add_token(store, role, "walk")[1] for role in ROLES}


@pytest.fixture
def client(client_of, store, tokens):
    return client_of(store, access=Access(api_token="writer-secret", read_token="reader-secret"))


def is_refused(client, route, token):
    method, path = route.split()
    headers = {"authorization": f"Bearer {token}"} if token else {}
    path = re.sub("{.*?}", "0", path)
    answer = client.request(method, path, headers=headers, follow_redirects=False)
    is_sent_away = answer.headers.get("location", "").startswith("/signin?")
    return is_sent_away or answer.status_code == 403 or "www-authenticate" in answer.headers


def test_every_route_is_listed_and_every_action_has_words():
    assert sorted(PERMISSIONS) == ROUTES
    actions = {f"audited.{each.action}" for each in PERMISSIONS.values() if each.action}
    assert actions <= catalogue().keys()


def test_strangers_reach_only_the_door(client):
    reached = [each for each in [*ROUTES, "GET /openapi.json"] if not is_refused(client, each, "")]
    assert reached == [*filter(FOR_STRANGERS.fullmatch, ROUTES)]


@pytest.mark.parametrize(
    ("role", "shared_token"),
    [
        *((role, None) for role in ROLES),
        ("viewer", "reader-secret"),
        ("administrator", "writer-secret"),
    ],
)
@pytest.mark.slow
def test_each_role_reaches_its_routes_and_no_others(client, tokens, role, shared_token):
    reached = {
        each for each in ROUTES if not is_refused(client, each, shared_token or tokens[role])
    }

    within_role = (None, *ROLES[: ROLES.index(role) + 1])
    assert reached == {name for name, each in PERMISSIONS.items() if each.role in within_role}
    if role != "administrator":
        assert not [*filter(FOR_ADMINISTRATORS.match, reached)]
    if role == "viewer":
        changes = [each for each in reached if not each.startswith("GET")]
        assert all(OWN_CHANGES.match(each) or FOR_STRANGERS.fullmatch(each) for each in changes)


def test_a_route_that_is_not_listed_is_closed_and_audited(client, tokens):
    client.app.post("/api/novel")(lambda: None)
    assert [role for role in ROLES if not is_refused(client, "POST /api/novel", tokens[role])] == [
        "administrator"
    ]
    log = client.get("/api/audit?size=1", headers={"authorization": "Bearer writer-secret"})
    assert log.json()["entries"][0]["details"] == {"route": "POST /api/novel"}
