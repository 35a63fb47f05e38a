from zoneinfo import ZoneInfo

import pytest

from indexer.intake.sources.records import find_source
from indexer.intake.subscriptions.plans import Subscription
from indexer.intake.subscriptions.polling import poll_subscriptions
from indexer.intake.subscriptions.saved import subscribe
from outbound import Client


@pytest.fixture(scope="module")
def store(new_store):
    """Shared, since making indexes takes longer than these tests do."""
    return new_store()


@pytest.fixture
def add(store, site):
    def add(path="/feed", **options):
        return subscribe(store, site.allowed, Subscription(url=site.url + path, **options))[0]

    return add


@pytest.fixture
def poll(store, site):
    def poll(*sources):
        stored = [find_source(store, each.id) for each in sources]
        client, zone = Client(site.allowed), ZoneInfo("Asia/Shanghai")
        return poll_subscriptions(store, stored, client, zone, pause=0)[0]

    return poll
