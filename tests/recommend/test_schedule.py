from recommend.build import build_neighbours, is_build_due
from recommend.events import Event, record_events
from recommend.settings import RecommendSettings
from tests.searching import NOON

A_DAY = 86_400


def test_a_build_is_due_with_age_or_when_the_events_have_doubled(store):
    def read(*readers):
        events = [Event(user_id=each, item_id="a", timestamp=NOON) for each in readers]
        record_events(store, events, wait=True)

    assert not is_build_due(store, A_DAY)
    read(*"abc")
    assert is_build_due(store, A_DAY)
    build_neighbours(store, RecommendSettings())
    assert not is_build_due(store, 0)
    read("d")
    assert (is_build_due(store, A_DAY), is_build_due(store, 0)) == (False, True)
    read(*"ef")
    assert is_build_due(store, A_DAY)
