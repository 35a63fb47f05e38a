"""Editing and deleting notes."""

import pytest

from accounts.callers import Caller
from indexer.stories.decisions import split_article
from indexer.writing.writer import delete_article, write_articles
from monitoring.triage import Flagging, flag_stories
from search.service import Service
from tests.searching import story
from tests.stored import documents_in


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()
    write_articles(store, [*story("a", 3), *story("b", minutes=-9), *story("c", minutes=-19)])
    return store


@pytest.fixture
def monitor(client):
    return client.post("/api/monitors", json={"name": "供水", "q": "云溪"}).json()["id"]


def put_on(client, monitor, article_id, **changes):
    """Returns the address of the act's note."""
    answer = client.post(f"/api/monitors/{monitor}/flags", json={"ids": [article_id], **changes})
    act = answer.json()["triage"][article_id]["history"][-1]
    return f"/api/monitors/{monitor}/notes/{act['id']}"


def notes_in(client, monitor, **criteria):
    hits = client.get("/api/search", params={"flags_of": monitor, **criteria}).json()["hits"]
    return [act["note"] for hit in hits for act in hit["triage"]["history"] if act["note"]]


def test_a_deleted_note_is_stored_nowhere_and_leaves_its_flag(client, store, monitor):
    note = put_on(client, monitor, "b-0", note="线人是小周", flag="important")
    edited = client.put(note, json={"note": " 线人是老周 "}).json()
    assert (edited["note"], edited["flag"]) == ("线人是老周", "important")
    assert client.put(note, json={"note": "线人是老周"}).json() == edited
    assert [client.delete(note).status_code for _ in range(2)] == [204, 204]
    assert client.put(note, json={"note": "又写"}).status_code == 404

    (hit,) = client.get(f"/api/search?flags_of={monitor}&flag=important").json()["hits"]
    (act,) = hit["triage"]["history"]
    assert act["note"] is None
    assert act["edited_at"] > edited["edited_at"] > act["at"]
    entries = client.get("/api/audit").json()["entries"]
    assert [each["action"] for each in entries[1:3]] == ["note_delete", "note_change"]
    assert "线人" not in str([documents_in(store, kind) for kind in ("flags", "audit")])


def test_an_edit_of_an_older_version_is_refused(client, monitor):
    note = put_on(client, monitor, "b-0", note="第一稿")
    read = {"version": client.put(note, json={"note": "第二稿"}).json()["version"]}
    answers = [client.put(note, params=read, json={"note": text}) for text in ("三", "三", "四")]
    assert [each.status_code for each in answers] == [200, 200, 409]
    assert notes_in(client, monitor) == ["三"]


def test_a_walk_that_is_under_way_shows_each_edit(client, monitor):
    note = put_on(client, monitor, "c-0", note="第一稿")
    walk = {"flags_of": monitor, "sort": "newest", "size": 2}
    cursor = client.get("/api/search", params=walk).json()["next_cursor"]
    for text in ("第一稿", "第二稿", "第三稿"):
        client.put(note, json={"note": text})
        assert notes_in(client, monitor, cursor=cursor, sort="newest", size=2) == [text]


def test_a_note_that_a_split_left_in_two_stories_changes_in_both(client, store, monitor):
    note = put_on(client, monitor, "a-0", note="待核实")
    split_article(store, "a-0")
    delete_article(store, "a-1")
    client.put(note, json={"note": "属实"})
    assert notes_in(client, monitor) == ["属实", "属实"]
    client.delete(note)
    assert notes_in(client, monitor) == []


def test_only_a_note_of_ones_own_in_that_monitor_can_be_changed(client, store, monitor):
    asked = Flagging(ids=["b-0"], note="穆写的")
    (theirs,) = flag_stories(Service(store), monitor, Caller("穆", "analyst"), asked)["b-0"].notes
    other = client.post("/api/monitors", json={"name": "夜市", "q": "云溪"}).json()["id"]
    mine = put_on(client, monitor, "b-0", note="我写的")
    refused = {
        f"/api/monitors/{monitor}/notes/{theirs.id}": 403,
        mine.replace(monitor, other): 404,
        mine[:-1]: 404,
        put_on(client, monitor, "b-0", flag="handled"): 404,
    }
    for address, status in refused.items():
        assert client.put(address, json={"note": "改"}).status_code == status
        assert client.delete(address).status_code == status
    for text in (" ", "长" * 2_001):
        assert client.put(mine, json={"note": text}).status_code == 422
    assert notes_in(client, monitor) == ["穆写的", "我写的"]
