from datetime import UTC, datetime, timedelta

from engine import clock
from engine.clock import WriteClock, moment_of, turn_at


def test_a_turn_lies_between_the_moments_around_it(store):
    before = datetime.now(UTC)
    with WriteClock(store).hold() as turn:
        assert turn_at(before) <= turn.number <= turn_at(datetime.now(UTC))


def test_stored_turns_keep_their_moments():
    moment = datetime(2025, 3, 1, 4, 0, 0, 123_000, UTC)
    assert moment_of(1_740_801_600_123) == moment
    assert turn_at(moment + timedelta(microseconds=999)) == 1_740_801_600_123


def test_turns_go_on_rising_when_the_wall_clock_is_set_back(store, monkeypatch):
    with WriteClock(store).hold() as first:
        monkeypatch.setattr(clock, "turn_at", lambda _: 0)
    with WriteClock(store).hold() as second:
        assert second.number > first.number
