"""Tokens, host names and cross-site writes."""

import pytest

from accounts import tokens
from accounts.tokens import Access
from workbench.admission import SESSION_COOKIE

TOKENS = Access(api_token="writer-secret", read_token="reader-secret")
ARTICLES = [{"id": "a", "title": "城东恢复供水"}]


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


def bearer(token):
    return {"authorization": f"Bearer {token}".encode()}


@pytest.mark.parametrize(
    ("headers", "reading", "writing"),
    [
        ({}, 401, 401),
        (bearer("wrong"), 401, 401),
        (bearer("口令"), 401, 401),
        (bearer("reader-secret"), 200, 403),
        (bearer("writer-secret"), 200, 200),
    ],
)
def test_each_token_allows_what_it_should(client_of, store, headers, reading, writing):
    client = client_of(store, access=TOKENS)
    assert client.get("/api/search", headers=headers).status_code == reading
    assert client.get("/metrics", headers=headers).status_code == reading
    assert client.post("/api/articles", json=ARTICLES, headers=headers).status_code == writing
    assert client.get("/healthz").status_code == 200


def test_a_session_stands_for_its_token_until_it_expires(client_of, store, monkeypatch):
    def status(session):
        client = client_of(store, access=TOKENS)
        return client.get(
            "/api/search", headers={"cookie": f"{SESSION_COOKIE}={session}"}
        ).status_code

    session = tokens.cookie_for("reader-secret")
    assert "secret" not in session
    assert (status(session), status("9" + session), status("junk")) == (200, 401, 401)
    assert status(tokens.cookie_for("wrong")) == 401
    monkeypatch.setattr(tokens, "SESSION_SECONDS", -1)
    assert status(tokens.cookie_for("reader-secret")) == 401


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("Tingchao.example", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("[", 400),
    ],
)
def test_only_known_host_names_are_served(client_of, store, host, status):
    client = client_of(store, access=Access(allowed_hosts=("tingchao.example",)))
    assert client.get("/api/search", headers={"host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://localhost"}, 200),
        ({"sec-fetch-site": "same-origin"}, 200),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://localhost:3000"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
    ],
)
def test_cross_site_writes_are_refused(client, headers, status):
    assert client.post("/api/articles", json=ARTICLES, headers=headers).status_code == status


def test_the_service_will_not_leave_loopback_without_a_token_or_a_user(tingchao):
    refusal = tingchao("serve", "--host", "192.0.2.1", api_token="")
    assert "needs TINGCHAO_API_TOKEN or a user" in str(refusal.exception)


def test_a_service_on_a_network_is_never_open(client_of, store):
    client = client_of(store, access=Access(always_sign_in=True))
    assert client.get("/api/search").status_code == 401
    assert "tingchao users add" in client.get("/").text


def test_signing_out_ends_that_session_of_a_token_and_no_other(client_of, store):
    leaving, staying = (client_of(store, access=TOKENS) for _ in range(2))
    for client in (leaving, staying):
        client.post("/signin", data={"token": "writer-secret"})
    cookie = leaving.cookies[SESSION_COOKIE]
    leaving.post("/signout")
    assert (
        leaving.get("/api/search", headers={"cookie": f"{SESSION_COOKIE}={cookie}"}).status_code
        == 401
    )
    assert staying.get("/api/search").status_code == 200


def test_the_read_token_gets_feeds_but_no_bookmarks(client_of, store):
    client = client_of(store, access=TOKENS)

    def status(path, token):
        return client.get(path, headers=bearer(token)).status_code

    assert status("/api/readers/u1/feed", "reader-secret") == 200
    assert status("/api/bookmarks?user_id=u1", "reader-secret") == 403
    assert status("/api/bookmarks?user_id=u1", "writer-secret") == 200


@pytest.mark.parametrize(("scheme", "is_secure"), [("http", False), ("https", True)])
def test_a_session_begun_over_tls_stays_there(client_of, store, scheme, is_secure):
    answer = client_of(store, access=TOKENS).post(
        "/signin",
        data={"token": "reader-secret"},
        headers={"origin": f"{scheme}://localhost"},
        follow_redirects=False,
    )
    assert ("Secure" in answer.headers["set-cookie"]) == is_secure
