import pytest

from tests.recommending import START
from tests.stored import documents_in

VIEW = {"user_id": "u", "item_id": "a", "action": "view", "timestamp": "2024-03-01T00:00:00Z"}


@pytest.fixture(scope="module")
def untouched(new_store):
    return new_store()


def stored(store):
    fields = ("user_id", "item_id", "action", "timestamp")
    return sorted(tuple(map(each.get, fields)) for each in documents_in(store, "events").values())


def test_an_event_counts_once_however_its_time_is_written(store, client):
    spellings = ["2024-03-01 08:00", "2024-03-01T08:00:00+08:00", 1709251200, 1709251200000]
    again = [VIEW | {"timestamp": each, "action": "View"} for each in spellings]
    assert client.post("/api/events", json=[VIEW, VIEW]).json() == {"new": 1, "repeated": 1}
    assert client.post("/api/events?wait=true", json=again).json() == {"new": 0, "repeated": 4}
    assert stored(store) == [("u", "a", "view", START.timestamp() * 1000)]


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"action": "teleport"}, "'teleport'; use view, like"),
        ({"timestamp": "2999-01-01"}, "in the future"),
        ({"timestamp": "1900-01-01"}, "before 1970"),
        ({"timestamp": "soon"}, "'soon'"),
        ({"user_id": ""}, "user_id"),
        ({"item_id": None}, "item_id"),
        ({"user_id": {"nested": 1}}, "user_id"),
        ({"acton": "like"}, "acton"),
    ],
)
def test_a_faulty_event_is_named_and_nothing_is_recorded(untouched, client_of, fault, named):
    answer = client_of(untouched).post("/api/events", json=[VIEW, VIEW | fault])
    assert answer.status_code == 400
    assert "index 1" in answer.json()["detail"]
    assert named in answer.json()["detail"]
    assert stored(untouched) == []


def test_too_many_events_are_refused(untouched, client_of):
    assert client_of(untouched).post("/api/events", json=[VIEW] * 10_001).status_code == 413


def test_a_reader_can_be_deleted(store, client, tingchao):
    client.post("/api/events", json=[VIEW | {"user_id": each} for each in ("a/b", 7, "kept")])
    assert client.delete("/api/readers/a/b").status_code == 204
    assert tingchao("recommend", "forget", "7").stdout == "Deleted 1 events and impressions.\n"
    assert [each[0] for each in stored(store)] == ["kept"]


def test_events_are_imported_from_files_as_people_save_them(store, tingchao, tmp_path):
    rows = [
        "用户ID;文章ID;行为;时间",
        "甲;a;;01/03/2024 08:00",
        "甲;b;LIKE;13/03/2024 08:00",
        "乙;a;转圈;01/03/2024 08:00",
        "乙;1.23457E+17;view;01/03/2024 08:00",
        "乙;a;view;",
    ]
    (file := tmp_path / "行为.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    command = ("events", str(file), "--rejects", str(tmp_path / "rejects.jsonl"))
    result = tingchao(*command)
    assert (result.exit_code, result.stdout) == (3, "2 new, 0 repeated, 3 rejected.\n")
    assert "line 4: action: unknown action '转圈'" in result.stderr
    assert stored(store)[0] == ("甲", "a", "view", START.timestamp() * 1000)
    assert tingchao(*command).stdout == "0 new, 2 repeated, 3 rejected.\n"
