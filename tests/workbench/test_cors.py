import pytest

from accounts.origins import origins_in
from accounts.tokens import Access
from corpus.errors import InputError

DESK = "https://desk.example.com"
ALLOWED = "access-control-allow-origin"
TOKEN = {"authorization": "Bearer secret"}


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture
def client(client_of, store):
    return client_of(store, access=Access("secret", cors_origins=(DESK,)))


def post(client, origin, path="/api/articles", **headers):
    headers |= {"origin": origin, "sec-fetch-site": "cross-site"}
    return client.post(path, json=[{"title": "城东恢复供水"}], headers=headers)


def preflight(client, origin):
    asked = {"access-control-request-method": "POST"}
    asked["access-control-request-headers"] = "authorization,content-type"
    return client.options("/api/articles", headers=asked | {"origin": origin})


def test_a_listed_origin_posts_articles_with_the_token(client):
    assert preflight(client, DESK).headers[ALLOWED] == DESK
    written = post(client, DESK, **TOKEN)
    assert (written.json()["new"], written.headers[ALLOWED]) == (1, DESK)
    assert "access-control-allow-credentials" not in written.headers
    refused = post(client, DESK)
    assert (refused.status_code, refused.headers[ALLOWED]) == (401, DESK)


def test_other_origins_and_the_pages_stay_closed(client):
    other = "https://other.example.com"
    assert ALLOWED not in preflight(client, other).headers
    for refused in (post(client, other, **TOKEN), post(client, DESK, "/import/run", **TOKEN)):
        assert (refused.status_code, ALLOWED in refused.headers) == (403, False)


def test_it_is_off_by_default(client_of, store):
    assert ALLOWED not in preflight(client_of(store), DESK).headers
    assert post(client_of(store), DESK).status_code == 403


def test_origins_are_spelled_as_browsers_send_them():
    listed = "HTTPS://Desk.example.com:443/, chrome-extension://abcdef http://localhost:3000"
    assert origins_in(listed) == (DESK, "chrome-extension://abcdef", "http://localhost:3000")
    for wrong in ("*", "null", "desk.example.com", f"{DESK}/page", "https://*.example.com"):
        with pytest.raises(InputError, match="not an origin"):
            origins_in(wrong)
