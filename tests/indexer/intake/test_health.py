from datetime import UTC, datetime, timedelta

import pytest

from indexer.intake.sources.health import Haul, Health, SourceFailed, Trouble
from indexer.intake.sources.records import Source
from indexer.intake.subscriptions.plans import Subscription, retry_at

MONDAY = datetime(2024, 3, 4, tzinfo=UTC)
HOUR = timedelta(hours=1)
OFFICE_HOURS = [hour for hour in range(12 * 24) if 9 <= hour % 24 <= 17 and hour // 24 % 7 < 5]


@pytest.mark.parametrize(
    ("arrivals", "usual_hours"),
    [(range(300), 3), (range(5), 24), (OFFICE_HOURS, 2 * 64), ([0], 7 * 24)],
    ids=["round the clock", "just added", "office hours", "no gap known"],
)
def test_a_source_is_quiet_only_after_a_silence_that_is_unusual_for_it(arrivals, usual_hours):
    health = Health(since=MONDAY)
    for hour in arrivals:
        health = health.with_haul(last := MONDAY + hour * HOUR, Haul(new=1))
    health = health.with_haul(last + HOUR, Haul(updated=1, ids=["edited"]))
    assert health.trouble(last + usual_hours * HOUR) is None
    assert health.trouble(last + (usual_hours + 1) * HOUR) == Trouble("quiet", last)


def test_a_subscription_is_quiet_only_as_far_as_polls_have_shown():
    later, health = MONDAY + 30 * 24 * HOUR, Health(since=MONDAY)
    source = Source.new("subscription", "a").but(subscription=Subscription(url=""), health=health)
    assert source.trouble(later) is None
    assert source.but(health=health.after_success(later)).trouble(later) == Trouble("quiet", MONDAY)


def test_the_third_failure_in_a_row_is_trouble_until_a_success():
    health, troubles = Health(since=MONDAY), []
    for hour in range(4):
        health = health.after_failure(MONDAY + hour * HOUR, SourceFailed("status", "HTTP 500"))
        troubles.append(health.trouble(MONDAY + hour * HOUR))
    assert troubles == [None, None, *[Trouble("failing", MONDAY)] * 2]
    recovered = health.after_success(MONDAY + 5 * HOUR)
    assert (recovered.trouble(MONDAY + 5 * HOUR), recovered.error) == (None, "HTTP 500")


def test_failures_double_the_pause_up_to_six_hours():
    pauses = [Subscription(url="").pause_after(failures) for failures in (0, 1, 2, 3, 9999)]
    assert pauses == [timedelta(minutes=each) for each in (15, 15, 30, 60, 360)]
    assert Subscription(url="", minutes=1440).pause_after(5) == 24 * HOUR


@pytest.mark.parametrize(
    ("header", "hours"),
    [("7200", 2), ("Mon, 04 Mar 2024 03:00:00 GMT", 3), ("99999999", 24), ("soon", None)],
)
def test_retry_after_is_seconds_or_a_date(header, hours):
    assert retry_at(header, MONDAY) == (hours and MONDAY + hours * HOUR)
