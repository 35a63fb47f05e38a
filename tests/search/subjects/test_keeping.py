"""Making, previewing, changing and deleting subjects, through the API."""

import pytest

from accounts import audit
from indexer.subjects.saving import remove_subject
from indexer.writing.writer import write_articles
from search.subjects import keeping
from tests.searching import story
from tests.subjects import WATER, news, report, scanned


@pytest.fixture(scope="module")
def stocked(new_store, client_of):
    store = new_store()
    write_articles(store, [each for n in range(12) for each in story(n, words="北岭汽车的公司")])
    return client_of(store)


def test_a_subject_from_its_making_to_its_deletion(store, client, monkeypatch):
    monkeypatch.setattr(keeping, "JUDGED_AT_ONCE", 2)
    write_articles(store, report("a", copies=3))
    body = {"name": " 云溪水务 ", "aliases": ["雲溪水務", "", "清源"]}
    made = client.post("/api/subjects", json=body).json()
    path, search = f"/api/subjects/{made['id']}", {"subject": made["id"]}

    assert (made["name"], made["aliases"], made["pending"]) == ("云溪水务", ["清源"], 1)
    assert client.get("/api/subjects").json()["subjects"] == [made] == [client.get(path).json()]
    for answer in ("", "/count", "/overview", "/topics"):
        assert client.get(f"/api/search{answer}", params=search).json()["pending"] == 1
    assert client.post("/api/subjects", json=body).json()["id"] == made["id"]

    as_read = {"version": made["version"]}
    assert client.put(path, params=as_read, json={"name": "云溪水务"}).json()["aliases"] == []
    assert client.put(path, params=as_read, json={"name": "云水"}).status_code == 409

    assert client.delete(path).status_code == 204
    for gone in (client.get(path), client.get("/api/search", params=search)):
        assert (gone.status_code, "may have been deleted" in gone.text) == (404, True)
    actions = [each.action for each in audit.entries(store, 10)]
    assert actions == ["subject_delete", "subject_change", "subject_add", "subject_add"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({}, "needs a name"),
        ({"name": " \u200b", "aliases": ["云溪"]}, "needs a name"),
        ({"name": "的"}, "so short"),
        ({"name": "云溪", "aliases": ["a."]}, "so short"),
        ({"name": "公司"}, "common word, found in 12 of the 12"),
        ({"name": "云溪", "excluded": ["雲溪"]}, "never count"),
        ({"name": "云" * 101}, "longer than"),
        ({"name": "云溪", "aliases": [f"云{n}" for n in range(101)]}, "100 aliases"),
    ],
)
def test_names_that_cannot_work_are_refused_with_the_reason(stocked, body, said):
    for path in ("/api/subjects", "/api/subjects/preview"):
        answer = stocked.post(path, json=body)
        assert (answer.status_code in (400, 413), said in answer.text) == (True, True)


def test_a_firm_that_is_in_most_articles_only_gets_a_warning(stocked):
    longest = [f"北岭汽车第{n}号 Nova 分厂" for n in range(100)]
    made = stocked.post("/api/subjects", json={"name": "北岭汽车", "aliases": longest}).json()
    assert ("12 of the 12" in made["warnings"][0], made["pending"]) == (True, 0)


def test_a_preview_shows_real_mentions_and_stores_nothing(store, client):
    write_articles(store, articles := news(30))
    preview = client.post("/api/subjects/preview", json=vars(WATER)).json()
    scan = scanned(articles, WATER)

    assert preview["articles"] == len(scan)
    assert sum(preview["roles"].values()) == len({id_.split("-")[0] for id_ in scan})
    assert {"main", "other"} <= {each["mention"]["role"] for each in preview["examples"]}
    for each in preview["examples"]:
        assert tuple(each["mention"].values()) == (*scan[each["id"]], "model")
    assert client.get("/api/subjects").json() == {"subjects": []}


def test_a_monitor_never_loses_its_subject_in_silence(store, client):
    write_articles(store, report("a"))
    subject = client.post("/api/subjects", json={"name": WATER.name}).json()["id"]
    assert client.post("/api/monitors", json={"name": "甲", "subject": "0a"}).status_code == 404
    assert client.post("/api/monitors", json={"name": "甲", "role": ["main"]}).status_code == 400
    monitor = client.post("/api/monitors", json={"name": "水务风险", "subject": subject}).json()

    refusal = client.delete(f"/api/subjects/{subject}")
    assert (refusal.status_code, "水务风险" in refusal.text) == (400, True)

    remove_subject(store, subject)  # As when the two requests cross.
    assert "may have been deleted" in client.get(f"/api/monitors/{monitor['id']}").text
    assert "may have been deleted" in client.get("/api/monitors").json()["monitors"][0]["problem"]
    assert client.delete(f"/api/monitors/{monitor['id']}").status_code == 204
