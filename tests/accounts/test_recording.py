"""Whose choice "delete and stop recording" is, and how far it reaches."""

import secrets

import pytest

from accounts import users
from accounts.tokens import Access
from indexer.writing.writer import write_articles
from recommend import events
from recommend.events import Event, choose_recording, record_events
from recommend.settings import Experiment, RecommendSettings
from tests.searching import story
from tests.stored import documents_in

PASSWORD, TOKEN = "tide and moon", "a shared token for the desk"


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, story("a"))
    return store


@pytest.fixture
def new_user(store):
    return lambda: users.add_user(store, secrets.token_hex(4), "administrator", PASSWORD)


@pytest.fixture
def browser(client_of, store):
    def browser(cookie=None):
        settings = RecommendSettings(experiment=Experiment(name="x", arms={"mlt": 1, "auto": 1}))
        client = client_of(store, recommend=settings, access=Access(api_token=TOKEN))
        if cookie:
            client.cookies.set("tingchao_reader", cookie, "localhost.local")
        return client

    return browser


def signed_in(client, user=None):
    """With no user, by the shared token."""
    form = {"name": user.name, "password": PASSWORD} if user else {"token": TOKEN}
    assert client.post("/signin", data=form, follow_redirects=False).status_code == 303
    return client


def choose(client, on):
    client.post("/reading/recording", data={"on": str(on).lower()})


def traces(store):
    return [
        each["user_id"]
        for k in ("events", "impressions")
        for each in documents_in(store, k).values()
    ]


def is_recorded(store, client):
    before = len(traces(store))
    client.get("/article?id=a-0")
    client.get("/parts/related?id=a-0")
    client.post("/reading/view?id=a-0")
    client.post("/reading/bookmark?id=a-0", data={"on": "true"}, follow_redirects=False)
    return len(traces(store)) > before


def test_a_users_choice_holds_in_every_browser_and_in_the_api(store, browser, new_user):
    reader = (user := new_user()).caller.reader_id
    first, other = signed_in(browser(), user), signed_in(browser(), user)
    assert is_recorded(store, first)
    choose(first, False)

    assert not is_recorded(store, other)
    assert other.get("/api/account/recording").json() == {"on": False}
    assert other.get("/api/articles/a-0/related", params={"user_id": reader}).status_code == 200
    posted = [{"user_id": each, "item_id": "a-0"} for each in (reader, "visitor")]
    assert other.post("/api/events", json=posted).json() == {"new": 1, "repeated": 0, "declined": 1}
    assert reader not in traces(store)

    other.put("/api/account/recording", json={"on": True})
    assert is_recorded(store, first)
    other.put("/api/account/recording", json={"on": False})
    assert reader not in traces(store)


def test_on_a_shared_pc_nobody_chooses_for_another(store, browser, new_user):
    pc, shy, colleague = browser(), new_user(), new_user()
    choose(signed_in(pc, shy), False)
    assert is_recorded(store, signed_in(pc))
    choose(pc, False)
    assert is_recorded(store, signed_in(pc, colleague))
    choose(pc, True)
    assert not is_recorded(store, signed_in(pc))
    choose(pc, True)
    assert not is_recorded(store, signed_in(pc, shy))


def test_a_choice_that_only_a_cookie_held_still_counts(store, browser, new_user):
    pc, shy, colleague = browser("off"), new_user(), new_user()
    elsewhere = signed_in(browser(), colleague)
    assert is_recorded(store, elsewhere)

    assert not is_recorded(store, signed_in(pc, colleague))
    assert colleague.caller.reader_id in traces(store)
    assert is_recorded(store, elsewhere)
    choose(pc, True)
    assert is_recorded(store, pc)
    assert not is_recorded(store, signed_in(pc))
    choose(pc, True)
    assert is_recorded(store, pc)

    assert not is_recorded(store, signed_in(pc, shy))
    assert not is_recorded(store, signed_in(browser(), shy))


def test_a_view_that_is_on_its_way_is_deleted_too(store, new_user, monkeypatch):
    reader, put_action = new_user().caller.reader_id, events.put_action

    def after_declining(*action):
        choose_recording(store, reader, on=False)
        return put_action(*action)

    monkeypatch.setattr(events, "put_action", after_declining)
    record_events(store, [Event(user_id=reader, item_id="a-0")])
    assert reader not in traces(store)
