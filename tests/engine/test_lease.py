import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine import lease as lease_module
from engine.lease import Lease, LeaseUnavailable
from engine.state import SharedValue


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


def test_turns_do_not_overlap_and_are_numbered_in_order(store):
    log = []

    def work(_):
        with Lease(store, "busy").hold() as turn:
            log.append(turn.number)
            time.sleep(0.02)
            log.append(turn.number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))
    assert log == sorted(log)
    assert len(set(log)) == 8
    assert Lease(store, "busy").last_finished() == log[-1]


def test_a_waiter_goes_before_a_holder_that_asks_again(store):
    lease = Lease(store, "fair")

    def take():
        with lease.hold() as turn:
            return turn.number

    with ThreadPoolExecutor(1) as pool:
        with lease.hold():
            waiter = pool.submit(take)
            while not SharedValue(store, "fair-lease").read().get("next"):
                time.sleep(0.01)
        assert take() > waiter.result()


def test_long_and_short_turns_alternate_whoever_asked_first(store):
    lease, shared, order = Lease(store, "mixed"), SharedValue(store, "mixed-lease"), []

    def wait_for_a_reservation(gives_way):
        while (held := shared.read()).get("next_gives_way") != gives_way or not held.get(
            "reserved_until"
        ):
            time.sleep(0.01)

    def long():
        with lease.hold(gives_way=True):
            order.append("long")

    def short_twice():
        with lease.hold():
            order.append("short")
            wait_for_a_reservation(gives_way=True)
        with lease.hold():
            order.append("short")

    with ThreadPoolExecutor(2) as pool, lease.hold(gives_way=True):
        pool.submit(long)
        wait_for_a_reservation(gives_way=True)
        pool.submit(short_twice)
        wait_for_a_reservation(gives_way=False)
    assert order == ["short", "long", "short"]


def test_a_holder_that_stops_renewing_loses_the_lease(store, monkeypatch):
    monkeypatch.setattr(lease_module, "LIFETIME", 0.3)
    monkeypatch.setattr(Lease, "_keep_alive", lambda *_: None)
    lease = Lease(store, "stalled")
    with lease.hold() as stalled, lease.hold() as successor:
        assert successor.follows_failure
        with pytest.raises(LeaseUnavailable):
            lease.confirm(stalled)
