"""Undoing, deleting by query, the blocklist and retention, through the API and the commands."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from accounts import audit
from accounts.callers import LOCAL
from corpus.article import Article
from engine.records import Records
from indexer.history.replaced import Replaced
from indexer.history.undoing import expire_imports
from indexer.writing import removing
from indexer.writing.writer import write_articles
from monitoring.changes import changing
from monitoring.triage import Flagging, flag_stories
from recommend.events import Event, record_events
from search.query.criteria import Search
from search.service import Service
from search.stories import deleting
from tests.searching import NOON, ids_of, story
from tests.stored import articles_in, documents_in
from tingchao.jobs import retain


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


def upload(client, text, **options):
    return client.post("/api/imports", files={"file": ("舆情.csv", text)}, data=options).json()


def test_an_upload_is_listed_and_undone_without_an_alert(client, store):
    posted = [{"id": name, "title": f"青川{name}号原稿"} for name in ("up-a", "up-b", "up-c")]
    assert client.post("/api/articles", json=posted).json()["import_id"]
    table = "id,帖文\n" + "".join(f"up-{name},误传的{name}号\n" for name in "abd")
    import_id = upload(client, table, map="帖文=title")["import_id"]
    kept = documents_in(store, "replaced")
    again = upload(client, table)
    assert (again["unchanged"], documents_in(store, "replaced")) == (3, kept)
    assert client.post(f"/api/imports/{again['import_id']}/undo").json()["undo"]["removed"] == 0
    client.post("/api/articles", json=[{"id": "up-b", "title": "后来的更正"}])
    mark = client.post("/api/monitors", json={"name": "青川", "q": "青川"}).json()["seen"]

    edit, _, past, _ = client.get("/api/imports").json()["imports"][:4]
    assert (edit["way"], past["id"], past["name"]) == ("api", import_id, "舆情.csv")
    assert (past["by"], past["new"], past["updated"]) == ("(local)", 1, 2)
    assert (past["options"]["map"], past["columns"]["帖文"]) == ("帖文=title", "title")
    assert client.get(f"/api/imports/{import_id}").json()["standing"] == 2
    for _ in range(2):
        undo = client.post(f"/api/imports/{import_id}/undo").json()["undo"]
        assert (undo["removed"], undo["restored"]) == (1, 1)

    titles = {id_: each.title for id_, (each, _) in articles_in(store).items() if "up-" in id_}
    assert titles == {"up-a": "青川up-a号原稿", "up-b": "后来的更正", "up-c": "青川up-c号原稿"}
    assert ids_of(Service(store), q="青川") == {"up-a", "up-c"}
    assert not ids_of(Service(store), q="青川", new_after=mark)
    assert client.post("/api/imports/nothing/undo").status_code == 404


@pytest.mark.parametrize("format", ["jsonl", "xlsx"])
def test_an_imports_rejected_rows_can_be_mended_later(client, store, tingchao, format):
    table = f"id,帖文\n{format}-good,正常的一行\n{format}-blank,\n"
    import_id = upload(client, table, map="帖文=title")["import_id"]
    path = f"/api/imports/{import_id}"
    assert client.get(path).json()["rejects_kept"] == 1
    assert f"{path}/rejects?format=xlsx" in client.get(f"/imports/{import_id}").text
    assert tingchao("imports", "rejects", import_id).stdout.startswith("# 舆情.csv, line 3: ")

    rows = client.get(f"{path}/rejects", params={"format": format, "language": "zh"}).content
    file = {"file": (f"a.rejects.{format}", rows)}
    (refused,) = client.post("/api/imports", files=file).json()["rejects_file"].splitlines()[1:]
    assert json.loads(refused).keys() == {"id", "帖文", "_read_as"}
    mended = refused.replace('"帖文": ""', '"帖文": "补上的一行"')
    client.post("/api/imports", files={"file": ("a.rejects.jsonl", mended)})
    assert articles_in(store)[f"{format}-blank"][0].title == "补上的一行"

    client.post(f"{path}/undo")
    assert client.get(path).json()["rejects_kept"] == 0


def test_clean_up_ends_the_time_for_an_undo(client, store):
    post = client.post("/api/articles", json=[{"id": "aged", "title": "原稿"}]).json()["import_id"]
    file = upload(client, "id,title\naged,新稿\n")["import_id"]
    expire_imports(store, days=1)
    assert client.get(f"/api/imports/{file}").json()["undoable"]
    assert documents_in(store, "replaced")

    expire_imports(store, days=0)

    assert "too old" in client.post(f"/api/imports/{file}/undo").json()["detail"]
    assert client.get(f"/api/imports/{post}").status_code == 404
    assert not documents_in(store, "replaced")
    assert not documents_in(store, "set_aside")
    assert articles_in(store)["aged"][0].title == "新稿"


def test_a_version_that_a_backup_missed_does_not_cost_the_article(client, store):
    client.post("/api/articles", json=[{"id": "missed", "title": "原稿"}])
    second = client.post("/api/articles", json=[{"id": "missed", "title": "新稿"}]).json()
    Records(store, Replaced).remove(*documents_in(store, "replaced"))
    assert client.post(f"/api/imports/{second['import_id']}/undo").json()["state"] == "undone"
    assert articles_in(store)["missed"][0].title == "新稿"


def test_only_what_was_counted_is_deleted_even_after_a_kill(client, store, monkeypatch):
    for module in (removing, deleting):
        monkeypatch.setattr(module, "ARTICLES_A_TURN", 2)
    spam, asked = story("spam", 5, "招聘", source="信息港"), {"q": "招聘", "source": "信息港"}
    copy = spam[0].model_copy(update={"id": "copy", "source": "日报"})
    write_articles(store, [*spam, copy, *story("turns", source="信息港")])
    counted = client.get("/api/deletion", params=asked).json()
    confirmation = counted["confirmation"]
    assert (counted["articles"], len(counted["sample"])) == (5, 5)
    later = [
        *story("late", 1, "招聘", source="信息港"),
        *story("turns", 1, "招聘", source="信息港"),
    ]
    write_articles(store, [*later, spam[0].model_copy(update={"title": "改过"})])

    for wrong in ({"q": "招聘", "confirmation": confirmation}, asked | {"confirmation": "5"}):
        assert client.post("/api/deletion", params=wrong).status_code == 400
    with pytest.raises(ZeroDivisionError), changing(store, "delete") as change:
        deleting.delete_counted(
            Service(store),
            Search(q="招聘", source=["信息港"]),
            confirmation,
            change,
            lambda _: 1 / 0,
        )
    done = client.post("/api/deletion", params=asked | {"confirmation": confirmation}).json()

    assert done == {"deleted": 2, "counted": 5}
    assert ids_of(Service(store), q="招聘") == {"spam-0", "copy", "late-0", "turns-0"}
    finished, broken = audit.entries(store, 2)
    assert finished.details == broken.details == asked | {"articles": "5"}
    assert (finished.outcome, broken.outcome) == ("done", "failed")
    assert finished.counts == broken.counts == {"deleted": 2}


def test_a_story_that_is_flagged_after_the_count_is_not_deleted(client, store):
    write_articles(store, [*story("noise", words="桐庐"), *story("signal", words="桐庐")])
    monitor = client.post("/api/monitors", json={"name": "桐庐", "q": "桐庐"}).json()["id"]
    asked = {"q": "桐庐", "flags_of": monitor, "flag": "irrelevant"}

    def flag(article_id, flag):
        flag_stories(Service(store), monitor, LOCAL, Flagging(ids=[article_id], flag=flag))

    flag("noise-0", "irrelevant")
    asked["confirmation"] = client.get("/api/deletion", params=asked).json()["confirmation"]
    flag("noise-0", "none")
    flag("signal-0", "irrelevant")
    assert "Count again" in client.post("/api/deletion", params=asked).json()["detail"]
    assert len(ids_of(Service(store), q="桐庐")) == 2


@pytest.mark.parametrize("query", ["", "q=+", "since=+&sort=newest", "sorce=信息港"])
def test_an_empty_search_deletes_nothing(client, query):
    assert "every article" in client.get(f"/api/deletion?{query}").json()["detail"]


def test_blocked_names_are_left_out_in_any_spelling_and_counted(client, store):
    entry = client.post("/api/blocklist", json={"field": "source", "name": " 臨浦ＴＶ"}).json()
    rows = [
        {"id": "bl-1", "title": "一", "source": "临浦 tv", "author": ""},
        {"id": "bl-2", "title": "二", "source": "临浦TV新闻", "author": "临浦TV"},
    ]
    posted = client.post("/api/articles", json=rows).json()
    table = "\n".join(",".join(cells) for cells in (rows[0], *(row.values() for row in rows)))
    uploaded = upload(client, table)

    assert (posted["new"], posted["blocked"], uploaded["blocked"]) == (1, 1, 1)
    assert [each["blocked"] for each in client.get("/api/imports?size=2").json()["imports"]] == [
        1,
        1,
    ]
    assert "bl-1" not in articles_in(store)
    assert client.post("/api/blocklist", json={"field": "author", "name": " "}).status_code == 400
    client.delete(f"/api/blocklist/{entry['id']}")
    assert client.post("/api/articles", json=rows).json()["new"] == 1


def test_the_commands(tingchao, store, tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("title,author\n栖霞甲,岚\n栖霞乙,岚\n栖霞丙,福利君\n", encoding="utf-8")
    entry = tingchao("blocklist", "add", "author", "福利君").stdout.strip()
    assert f"{entry}\tauthor\t福利君" in tingchao("blocklist", "list").stdout
    assert (
        "2 new, 0 updated, 0 unchanged, 0 rejected, 1 blocked."
        in tingchao("index", str(file)).stdout
    )
    import_id = tingchao("imports", "list").stdout.split()[0]

    assert (
        tingchao("delete", "栖霞").exit_code
        == tingchao("imports", "undo", import_id).exit_code
        == 1
    )
    assert "Deleted: 1." in tingchao("delete", "栖霞甲", "--yes").stdout
    assert "1 removed, 0 restored" in tingchao("imports", "undo", import_id, "--yes").stdout
    tingchao("blocklist", "remove", entry)

    assert not ids_of(Service(store), q="栖霞")
    actions = [each.action for each in audit.entries(store, 5, by="(command line)")]
    assert actions == ["unblock", "import_undo", "delete", "import", "block"]


def test_retention_spares_the_recent_and_the_bookmarked(store):
    def aged(name, days):
        return Article(
            id=name, title=f"榕城{name}", published_at=datetime.now(UTC) - timedelta(days)
        )

    undated = Article(id="undated", title="榕城")
    write_articles(store, [aged("old", 31), aged("marked", 31), aged("recent", 29), undated])
    marked = Event(user_id="reader", item_id="marked", action="bookmark", timestamp=NOON)
    record_events(store, [marked, Event(user_id="reader", item_id="old", timestamp=NOON)])

    retain(store, 30, lambda *_: None)
    assert ids_of(Service(store), q="榕城") == {"marked", "recent", "undated"}
    retain(store, 0, lambda *_: None)
    assert articles_in(store).keys() == {"marked"}
