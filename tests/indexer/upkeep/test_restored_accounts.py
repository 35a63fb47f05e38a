"""A restore undoes no decision about who gets in, or about what is kept of a reader."""

import pytest

from accounts import sessions, user_tokens, users
from indexer.upkeep.backup import back_up
from indexer.upkeep.restore import Backup
from recommend.events import Event, choose_recording, forget_reader, record_events
from recommend.experiments import record_impression
from recommend.settings import Experiment
from tests.stored import documents_in

pytestmark = pytest.mark.slow

PASSWORD = "tide and moon"


def add(store, name):
    return users.add_user(store, name, "administrator", PASSWORD)


def log(store, name):
    entry = {"id": name, "at": "2025-03-01T04:00:00Z", "by": name, "action": "split"}
    store.engine.request("PUT", f"/{store.index('audit')}/_doc/{name}", entry)


def read(store, *readers):
    record_events(store, [Event(user_id=each, item_id="a", action="bookmark") for each in readers])
    for each in readers:
        record_impression(store, Experiment(name="x", arms={"mlt": 1, "cf": 1}), each, ["a"])


def readers_in(store, kind="events"):
    return {each["user_id"] for each in documents_in(store, kind).values()}


def names_in(store):
    return [each.name for each in users.list_users(store)]


@pytest.fixture(scope="module")
def saved(new_store, tmp_path_factory):
    store, path = new_store(), tmp_path_factory.mktemp("backup") / "saved"
    read(store, add(store, "lan").caller.reader_id, "visitor")
    log(store, "earlier")
    back_up(store, path)
    return path


def test_what_was_decided_since_the_backup_stands(store, tingchao, tmp_path):
    lan, gone, shy, back = (add(store, name) for name in ("lan", "gone", "shy", "back"))
    tokens = [user_tokens.add_token(store, name, "desk") for name in ("gone", "lan")]
    forget_reader(store, "returned")
    read(store, *(each.caller.reader_id for each in (lan, gone, shy, back)), "visitor", "returned")
    back_up(store, tmp_path / "saved")

    users.remove_user(store, "gone")
    user_tokens.revoke_token(store, "lan", tokens[1][0].id)
    changed = users.change_password(store, "lan", PASSWORD, "moon and tide")
    cookie = sessions.start_session(store, changed, "")
    users.set_role(store, "shy", "viewer")
    choose_recording(store, shy.caller.reader_id, on=False)
    choose_recording(store, back.caller.reader_id, on=False)
    choose_recording(store, back.caller.reader_id, on=True)
    forget_reader(store, "visitor")
    log(store, "later")
    before = documents_in(store, "users")

    said = tingchao("restore", str(tmp_path / "saved"), "--replace").stdout
    assert "users, their tokens and sessions, and the audit log were kept" in said
    assert "users:" not in said
    assert documents_in(store, "users") == before
    assert not any(user_tokens.user_with_token(store, secret) for _, secret in tokens)
    assert sessions.user_of_session(store, cookie).name == "lan"
    entries = [
        (each["action"], each.get("outcome")) for each in documents_in(store, "audit").values()
    ]
    assert sorted(entries) == [("restore", "done"), ("split", None)]
    read(store, shy.caller.reader_id)
    expected = {lan.caller.reader_id, "returned"}
    assert readers_in(store) == readers_in(store, "impressions") == expected


@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_users_alone_need_no_replace_and_let_no_others_in(saved, store, when):
    def add_once(_=None):
        if not users.has_users(store):
            add(store, "hai")
            log(store, "later")

    if when == "before":
        add_once()
    assert Backup(saved).restore(store, add_once)
    assert names_in(store) == ["hai"]
    assert documents_in(store, "audit").keys() == {"later"}
    assert readers_in(store) == {"visitor"}


def test_with_no_user_the_backups_come_and_no_entry_is_lost(saved, store):
    log(store, "later")
    assert not Backup(saved).restore(store, lambda _: log(store, "meanwhile"))
    assert names_in(store) == ["lan"]
    assert documents_in(store, "audit").keys() == {"earlier", "later", "meanwhile"}
    assert len(readers_in(store)) == 2

    cookie = sessions.start_session(store, users.find_user(store, "lan"), "")
    users.remove_user(store, "lan", even_the_last=True)
    Backup(saved).restore(store, replace=True)
    assert (names_in(store), readers_in(store)) == (["lan"], {"visitor"})
    assert sessions.user_of_session(store, cookie) is None


def test_a_backup_without_users_does_not_open_the_door(store, tmp_path):
    read(store, "visitor")
    back_up(store, tmp_path / "saved")
    add(store, "lan")
    Backup(tmp_path / "saved").restore(store, replace=True)
    assert names_in(store) == ["lan"]
