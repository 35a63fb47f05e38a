"""Any `since` and `until` are answered or explained, on every route that takes them."""

from datetime import UTC, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.errors import InputError
from indexer.writing.writer import write_articles
from monitoring.briefings.periods import BriefingPeriod
from monitoring.briefings.schedules import Schedule, Timing
from monitoring.monitors import create_monitor
from monitoring.plans import Plan
from search.service import Service
from tests.interface import openapi_with_pages
from tests.searching import story
from workbench.app import create_app

EDGES = st.sampled_from(
    [
        *("", "0h", "99999d", "0001-01-01", "9999-12-31", "1900-01-01", "2200-12-31", "2025-W09"),
        *("0001-01-01T00:00+23:59", "9999-12-31T23:59:59.999999-23:59", "9999-12-01", "0001-02-01"),
        *("2025-03-01", "2025-03-01T12:00:00.0005", "1969-12-31T23:59Z", "1986-05-04T02:30"),
    ]
)
OFFSETS = st.integers(-86_399, 86_399).map(lambda seconds: timezone(timedelta(seconds=seconds)))
BOUNDS = st.one_of(
    EDGES,
    st.datetimes(timezones=st.none() | OFFSETS).map(datetime.isoformat),
    st.text("0123456789-:.,+ TWZhd", max_size=26),
)
# With a changed clock, a skipped day and half an hour's summer time.
ZONES = st.sampled_from(
    ["Asia/Shanghai", "America/Santiago", "Pacific/Apia", "Australia/Lord_Howe"]
)
NOWS = st.datetimes(datetime(1980, 1, 1), datetime(2100, 1, 1), timezones=ZONES.map(ZoneInfo))
PATHS = [
    path
    for path, methods in openapi_with_pages(create_app(Service(store=None)))["paths"].items()
    if "since" in [each["name"] for each in methods.get("get", {}).get("parameters", ())]
]
IN_PATHS = {"label": "source", "headers": "zh", "format": "csv", "story_ids": "0" * 16, "waited": 0}


@pytest.fixture(scope="module")
def service(new_store):
    service = Service(new_store())
    ancient, distant = (datetime(year, 1, 1, tzinfo=UTC) for year in (1000, 9000))
    strays = [*story("b", published_at=ancient), *story("c", published_at=distant)]
    write_articles(service.store, [*story("a", 2), *strays])
    return service


@pytest.fixture(scope="module")
def monitor(service):
    return create_monitor(service, Plan(name="云溪", q="云溪"))


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.slow
def test_any_period_is_answered_or_explained(client_of, service, monitor, path):
    client = client_of(service.store)
    path = path.format(monitor_id=monitor.id, **IN_PATHS)

    @settings(max_examples=6)
    @given(EDGES | BOUNDS, EDGES | BOUNDS)
    def check(since, until):
        asked = {"q": "云溪", "since": since, "until": until}
        assert not client.get(path, params=asked).is_server_error

    check()


@settings(max_examples=300)
@given(BOUNDS, BOUNDS, NOWS)
def test_a_briefings_period_is_refused_or_means_the_same_in_its_links(since, until, now):
    try:
        period = BriefingPeriod.stated(since, until, now)
    except InputError:
        return
    assert period.before().last < period.first <= period.last
    linked = BriefingPeriod.stated(**period.bounds(), now=now)
    assert [end.timestamp() for _, end in linked] == [end.timestamp() for _, end in period]


@settings(max_examples=100)
@given(
    st.sampled_from(["daily", "weekly"]), st.times(), st.integers(1, 7), NOWS, st.integers(0, 30)
)
def test_a_schedules_periods_follow_each_other_up_to_now(every, at, weekday, start, days):
    timing = Timing(at=at.replace(second=0, microsecond=0), weekday=weekday)
    schedule = Schedule(id="s", monitor_id="m", every=every, timing=timing, made_until=start)
    periods = [*schedule.due(now := start + timedelta(days))]
    assert [each.end for each in periods[:-1]] == [each.first for each in periods[1:]]
    assert all(start < each.end <= now for each in periods)
    assert schedule.next_end(periods[-1].end if periods else start) > now
