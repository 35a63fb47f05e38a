from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from indexer.writer import write_articles
from tests.searching import story


@pytest.fixture(scope="module")
def store(new_store):
    store = new_store()

    def at(moment):
        return {"published_at": datetime.fromisoformat(moment)}

    write_articles(
        store,
        [
            *story("a", 3, "停水，抢修，抢修，通报", source="云溪日报", **at("2025-03-01T15:30Z")),
            *story("b", 2, "停水，抢修，抢修，通报", source="临江晚报", **at("2025-03-01T16:30Z")),
            *story("c", 1, "停水，通报", source="云溪日报", **at("2025-03-06T04:00Z")),
            *story("d", 1, "停水，通报", published_at=None),
            *(story(seed, 1, "地铁，通报，通报")[0] for seed in range(30)),
        ],
    )
    return store


def test_overview(client):
    found = client.get("/api/search/overview?q=停水").json()
    assert [(p["since"], p["articles"], p["stories"]) for p in found["timeline"]["periods"]] == [
        ("2025-03-01", 3, 1),
        ("2025-03-02", 2, 1),
        *((f"2025-03-0{day}", 0, 0) for day in (3, 4, 5)),
        ("2025-03-06", 1, 1),
    ]
    assert found["timeline"]["undated"] == 1
    assert [tuple(s.values()) for s in found["sources"]] == [("云溪日报", 4), ("临江晚报", 2)]
    assert [story["copies"] for story in found["stories"]] == [3, 2]
    assert found["words"][0] == {"name": "抢修", "articles": 5}
    assert not {"停水", "通报"} & {word["name"] for word in found["words"]}


@pytest.mark.parametrize("since", ["", "2025-03-01T23:45", "2025-03-04"])
def test_each_period_narrows_the_search_to_its_own_articles(client, since):
    asked = {"q": "停水", "since": since, "until": "2025-03-06"}
    periods = client.get("/api/search/overview", params=asked).json()["timeline"]["periods"]
    for period in [periods[0], *(each for each in periods if each["articles"])]:
        narrowed = asked | {"since": period["since"], "until": period["until"]}
        counted = client.get("/api/search/count", params=narrowed).json()
        assert (counted["articles"], counted["results"]) == (period["articles"], period["stories"])


def test_days_break_in_the_configured_zone(client_of, store):
    found = client_of(store, zone=ZoneInfo("UTC")).get("/api/search/overview?q=停水").json()
    assert found["timeline"]["periods"][0]["articles"] == 5


def test_a_search_without_matches_has_an_empty_overview(client):
    found = client.get("/api/search/overview?q=无此词").json()
    assert found["timeline"]["periods"] == found["stories"] == found["words"] == []
