"""An article with a date and no time is shown as a date, and beats no timed one of its day."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from corpus.dates import as_known
from corpus.document import article_in, digest_of
from indexer.files import ReadOptions, article_from_record
from indexer.upkeep.rebuild import rebuild
from tests.reprinting import prose

TIMES = {
    "dated": "2024-05-01",
    "midnight": "2024-05-01 00:00",
    "evening": "2024-05-01 23:59:59",
    "next day": "2024-05-02 06:00",
}


def read(cell):
    return article_from_record({"title": "城东恢复供水", "published_at": cell}, ReadOptions())


@pytest.fixture(scope="module")
def client(new_store, client_of):
    store = new_store()
    with client_of(store) as client:
        records = [
            {"id": id_, "source": id_, "content": prose("a"), "published_at": cell}
            for id_, cell in TIMES.items()
        ]
        client.post("/api/articles", json=records)
        rebuild(store)
        yield client


def test_the_cell_tells_a_date_from_a_midnight():
    dates = ["2024-05-01", "2024年5月1日 星期三", "20240501", 45413, "1 May 2024", date(2024, 5, 1)]
    times = ["2024-05-01T00:00:00+08:00", "2024年5月1日0时", 1714492800, "202405010000"]
    assert [cell for cell in dates + times if read(cell).date_only] == dates
    assert len({(read(cell).id, digest_of(read(cell))) for cell in dates + times}) == 1


def test_a_midnight_of_format_1_is_a_date_in_the_zone_of_its_installation():
    stored = {"title": "城东恢复供水", "published_at": "2024-04-30T16:00:00Z"}
    china, tokyo = ZoneInfo("Asia/Shanghai"), ZoneInfo("Asia/Tokyo")
    assert article_in(stored, china).date_only
    assert not article_in(stored, tokyo).date_only
    assert not article_in(stored | {"date_only": False}, china).date_only


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Pacific/Auckland", "America/Los_Angeles"])
def test_a_date_read_in_another_zone_keeps_its_day(zone):
    midnight = datetime(2024, 1, 1, tzinfo=ZoneInfo(zone))
    assert as_known(midnight, True, ZoneInfo("Asia/Shanghai")) == date(2024, 1, 1)


def test_a_date_comes_after_the_timed_articles_of_its_day(client):
    hits = client.get("/api/articles/dated/copies").json()["hits"]
    assert [hit["id"] for hit in hits] == ["midnight", "evening", "dated", "next day"]
    assert [hit["date_only"] for hit in hits] == [False, False, True, False]
    assert hits[2]["published_at"] == "2024-05-01T00:00:00+08:00"
    spread = client.get("/api/articles/dated/spread").json()
    assert (spread["earliest_is_certain"], spread["timeline"]["interval"]) == (False, "day")
    day = {"since": "2024-05-01", "until": "2024-05-01"}
    for sort, shown in (("oldest", "midnight"), ("newest", "evening")):
        (hit,) = client.get("/api/search", params=day | {"sort": sort}).json()["hits"]
        assert (hit["id"], hit["copies"]) == (shown, 3)


def test_pages_and_tables_show_a_date_as_a_date(client):
    assert ">2024-05-01</time>" in client.get("/article?id=dated").text
    assert ">2024-05-01</time>" not in client.get("/article?id=midnight").text
    table = client.get("/api/search/export", params={"format": "csv", "dedup": "off"}).text
    assert "dated,2024-05-01," in table
    assert "midnight,2024-05-01 00:00:00," in table


def test_an_article_that_is_sent_back_is_unchanged(client):
    assert client.post("/api/articles", json=[client.get("/api/articles/dated").json()]).json()[
        "unchanged"
    ]
