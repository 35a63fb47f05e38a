"""Users, sessions, tokens, what is each user's own, and the audit log."""

from datetime import UTC, datetime, timedelta

import pytest
from selectolax.lexbor import LexborHTMLParser
from typer.testing import CliRunner

from accounts import audit, sessions, users
from accounts.callers import LOCAL
from accounts.digests import digest_of
from accounts.passwords import FREE_ATTEMPTS, Attempts
from corpus.errors import InputError
from engine.records import Records
from indexer.writing.writer import write_articles
from tests.searching import story
from tests.stored import documents_in
from tingchao.cli import app
from workbench.admission import SESSION_COOKIE

PASSWORD = "潮起潮落 twice a day"


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, story("a"))
    users.add_user(store, "Lan", "administrator", PASSWORD)
    return store


@pytest.fixture(scope="module")
def signed_in(client_of, store):
    """Adds the user if need be."""

    def signed_in(name, role="analyst"):
        if not users.user_named(store, name):
            users.add_user(store, name, role, PASSWORD)
        client = client_of(store)
        client.post("/signin", data={"name": name, "password": PASSWORD}, follow_redirects=False)
        return client

    return signed_in


def name_of(client, **headers):
    return client.get("/api/account", headers=headers).json().get("name")


def test_the_first_user_closes_the_door_and_stays_inside(client_of, new_store):
    client = client_of(store := new_store())
    assert name_of(client) == "(local)"
    first = {"name": "岚", "password": PASSWORD}
    assert (
        "must be an administrator"
        in client.post("/api/users", json=first | {"role": "viewer"}).text
    )
    client.post("/users", data=first | {"role": "administrator"})
    assert name_of(client) == "岚"
    assert name_of(client_of(store)) is None


def test_a_name_is_the_same_in_any_case_or_width(store, signed_in):
    assert name_of(signed_in(" ｌａｎ ")) == "Lan"
    with pytest.raises(InputError, match="already"):
        users.add_user(store, "LAN", "viewer", PASSWORD)


@pytest.mark.parametrize(
    ("name", "password"),
    [("(local)", PASSWORD), ("a/b", PASSWORD), ("", PASSWORD), ("ok", "short")],
)
def test_bad_names_and_passwords_are_refused(store, name, password):
    with pytest.raises(InputError):
        users.add_user(store, name, "viewer", password)


def test_an_old_cookie_is_dead_after_signing_out(signed_in, client_of, store):
    client, elsewhere = signed_in("Lan"), signed_in("Lan")
    cookie = f"{SESSION_COOKIE}={client.cookies[SESSION_COOKIE]}"
    assert client.get("/").headers["cache-control"] == "no-store"
    client.post("/signout")
    assert name_of(client_of(store), cookie=cookie) is None
    assert name_of(elsewhere) == "Lan"


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PUT", "/password", {"password": "another one entirely"}),
        ("DELETE", "/sessions", None),
        ("DELETE", "", None),
    ],
)
def test_an_administrator_can_shut_a_session_out(signed_in, method, path, body):
    client = signed_in(name := f"out{len(path)}")
    assert (
        signed_in("Lan").request(method, f"/api/users/{name}{path}", json=body).status_code == 204
    )
    assert name_of(client) is None


def test_a_known_session_costs_one_request_and_ends_with_its_user(store, monkeypatch):
    cookie = sessions.start_session(store, users.add_user(store, "Hai", "viewer", PASSWORD), "")
    assert sessions.user_of_session(store, cookie).role == "viewer"
    users.set_role(store, "Hai", "analyst")
    requests, send = [], store.engine.request
    monkeypatch.setattr(
        store.engine, "request", lambda *a, **k: requests.append(a) or send(*a, **k)
    )
    assert (sessions.user_of_session(store, cookie).role, len(requests)) == ("analyst", 1)
    Records(store, users.User).remove("hai")
    assert sessions.user_of_session(store, cookie) is None


def test_a_new_user_of_an_old_name_inherits_nothing(signed_in, store):
    old = signed_in("wei")
    old.post("/reading/bookmark?id=a-0", data={"on": True})
    users.remove_user(store, "wei")
    new = signed_in("wei")
    assert name_of(old) is None
    assert bookmarks(new, new) == []


@pytest.mark.parametrize("by", ["api", "page", "command"])
def test_a_reset_revokes_the_users_tokens(client_of, store, signed_in, tingchao, monkeypatch, by):
    owner, new = signed_in(name := f"reset-{by}"), {"password": "another one entirely"}
    token = owner.post("/api/account/tokens", json={"label": "script"}).json()["token"]

    def status():
        headers = {"authorization": f"Bearer {token}"}
        return client_of(store).get("/api/account", headers=headers).status_code

    owner.put("/api/account/password", json={"old": PASSWORD, "new": "one of my own"})
    assert status() == 200
    if by == "api":
        signed_in("Lan").put(f"/api/users/{name}/password", json=new)
    elif by == "page":
        signed_in("Lan").post(f"/users/{name}/password", data=new)
    else:
        monkeypatch.setattr("tingchao.commands.users._password", lambda: new["password"])
        tingchao("users", "password", name)
    assert status() == 401


def test_changing_a_password_needs_the_old_one_and_keeps_only_this_session(signed_in):
    client, elsewhere = signed_in("qing"), signed_in("qing")
    new = {"new": "a wholly new one"}
    assert client.post("/account/password", data=new | {"old": "no"}).status_code == 400
    assert client.post("/account/password", data=new | {"old": PASSWORD}).status_code == 200
    assert (name_of(client), name_of(elsewhere)) == ("qing", None)


@pytest.mark.parametrize(
    ("path", "field"),
    [("/users", "password"), ("/users/Lan/password", "password"), ("/account/password", "new")],
)
def test_a_new_password_that_was_not_typed_alike_twice_is_not_set(store, signed_in, path, field):
    client, before = signed_in("Lan"), users.list_users(store)
    form = {"name": "mistyped", "role": "viewer", "old": PASSWORD}
    answer = client.post(path, data=form | {field: "a wholly new one", "again": "a wholy new one"})
    assert (answer.status_code, users.list_users(store)) == (400, before)
    page = LexborHTMLParser(answer.text)
    assert "不一致" in page.css_first("[role=alert]").text()
    assert page.css(f"form[action='{path}'] [name=again][required]")


@pytest.mark.parametrize("name", ["shan", "nobody"])
def test_wrong_passwords_are_slowed_down_alike_for_any_name(client_of, store, signed_in, name):
    signed_in("shan")

    def status(password):
        form = {"name": name, "password": password}
        return client_of(store).post("/signin", data=form, follow_redirects=False).status_code

    assert [status("guess") for _ in range(FREE_ATTEMPTS)] == [401] * FREE_ATTEMPTS
    assert status(PASSWORD) == 429
    earlier = {"last_at": datetime.now(UTC) - timedelta(seconds=16)}
    Records(store, Attempts).update(digest_of(name), lambda old: old.model_copy(update=earlier))
    assert status(PASSWORD) == (303 if name == "shan" else 401)


def test_a_token_follows_its_user_until_it_is_revoked(signed_in, client_of, store):
    made = (owner := signed_in("yu")).post("/api/account/tokens", json={"label": "脚本"}).json()
    program = client_of(store)
    program.headers["authorization"] = f"Bearer {made['token']}"
    users.set_role(store, "yu", "viewer")
    assert program.get("/api/account").json()["role"] == "viewer"
    stored = str([documents_in(store, kind) for kind in ("users", "sessions", "audit")])
    assert not any(
        each in stored for each in (made["token"], PASSWORD, owner.cookies[SESSION_COOKIE])
    )
    owner.delete(f"/api/account/tokens/{made['id']}")
    assert name_of(program) is None


def test_the_only_administrator_stays(signed_in):
    client = signed_in("Lan")
    assert client.put("/api/users/Lan/role", json={"role": "viewer"}).status_code == 400
    assert client.delete("/api/users/Lan").status_code == 400


def test_unread_counts_are_each_users_own(signed_in, store):
    analyst, viewer = signed_in("yan"), signed_in("mu", "viewer")
    path = (
        "/api/monitors/"
        + analyst.post("/api/monitors", json={"name": "n", "q": "云溪"}).json()["id"]
    )
    write_articles(store, story("b"))

    def unread():
        return [each.get(path).json()["new_stories"] for each in (analyst, viewer)]

    assert unread() == [1, 1]
    assert "data-send-on-view" in viewer.get(path.removeprefix("/api")).text
    viewer.post(f"{path}/seen")
    assert unread() == [1, 0]


def bookmarks(client, owner):
    reader = owner.get("/api/account").json()["reader_id"]
    answer = client.get("/api/bookmarks", params={"user_id": reader})
    return [each["id"] for each in answer.json()["hits"]] if answer.is_success else None


def test_bookmarks_follow_a_user_and_are_closed_to_others(signed_in):
    signed_in("mu", "viewer").post("/reading/bookmark?id=a-0", data={"on": True})
    owner = signed_in("mu")
    assert bookmarks(owner, owner) == ["a-0"]
    assert bookmarks(signed_in("Lan"), owner) is None


def test_nobody_reads_or_writes_as_another_user_by_naming_them_in_a_body(signed_in):
    owner, other = signed_in("mu", "viewer"), signed_in("Lan")
    reader = {"user_id": owner.get("/api/account").json()["reader_id"]}
    asked = reader | {"text": "云溪停水"}
    assert [each.post("/api/related", json=asked).status_code for each in (owner, other)] == [
        200,
        403,
    ]
    assert other.post("/api/events", json=[reader | {"item_id": "a-0"}]).status_code == 403


def test_the_audit_log_names_a_deleted_monitor_and_words_a_flag(signed_in):
    client = signed_in("qi")
    path = (
        "/api/monitors/"
        + client.post("/api/monitors", json={"name": "夜市", "q": "云溪"}).json()["id"]
    )
    client.post(f"{path}/flags", json={"ids": ["a-0"], "flag": "handled"})
    client.delete(path)
    log = signed_in("Lan").get("/audit?by=qi").text
    assert (log.count(">夜市<"), log.count(">已处理<")) == (3, 1)


def test_the_audit_log_has_what_succeeded(signed_in):
    client = signed_in("he")
    client.post("/api/articles", json=[{"id": "x", "title": "青禾港封航"}])
    client.delete("/api/articles/missing")
    client.delete("/api/articles/x")
    found = signed_in("Lan").get("/api/audit?by=he").json()["entries"]
    assert [(each["action"], each["details"]) for each in found] == [
        ("delete", {"article_id": "x"}),
        ("import", {"ids": "x"}),
    ]
    assert "删除文章" in signed_in("Lan").get("/audit?by=he").text


def test_the_audit_log_pages_through_entries_of_one_moment(store):
    at = datetime.now(UTC)
    made = [audit.Entry(id=f"e{n}", at=at, by=LOCAL.name, action="tie") for n in range(5)]
    Records(store, audit.Entry).put(*made)
    walked = []
    while page := audit.entries(store, 2, action="tie", before=walked[-1].id if walked else ""):
        walked += page
    assert walked == made[::-1]


def test_expired_sessions_neither_work_nor_stay(signed_in, store, monkeypatch):
    monkeypatch.setattr(sessions, "SESSION_SECONDS", -1)
    assert name_of(signed_in("late")) is None
    sessions.forget_expired(store)
    assert not Records(store, sessions.Session).holding("user", ["late"])


def test_the_commands(store, engine_url, client_of):
    def run(*arguments, typed=None):
        environment = {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": store.prefix}
        return CliRunner().invoke(app, arguments, typed, environment, False).stdout

    run("users", "add", "bo", "--role", "viewer", typed=f"{PASSWORD}\r\n")
    assert users.user_with_password(store, "bo", PASSWORD)
    bearer = f"Bearer {run('users', 'token', 'bo', 'cron').strip()}"
    assert "bo\tviewer\tcron" in run("users", "list")
    assert name_of(client_of(store), authorization=bearer) == "bo"
    run("users", "revoke", "bo")
    assert name_of(client_of(store), authorization=bearer) is None
    assert "(command line)\tuser_add\tname=bo" in run("audit", "--action", "user_add")
