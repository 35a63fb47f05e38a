"""Reading from a real broker, over SASL and TLS, in both group protocols."""

import json
import os
import secrets
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import NewTopic

from indexer.files import ReadOptions
from indexer.intake.kafka import consuming
from indexer.intake.kafka.offsets import group_to_join
from indexer.intake.kafka.streams import Topic
from indexer.intake.sources.overview import list_sources
from indexer.upkeep.backup import back_up
from indexer.upkeep.restore import Backup
from tests.consuming import DIE_BEFORE_THE_COMMIT, send
from tests.servers.kafka import Broker
from tests.stored import articles_in, documents_in
from tingchao.collecting import consumer_of

pytestmark = pytest.mark.servers

PROTOCOLS = {
    "classic": {"session.timeout.ms": 6000, "heartbeat.interval.ms": 300},
    "consumer": {"group.protocol": "consumer"},
}


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    broker = Broker(tmp_path_factory.mktemp("kafka"))
    broker.start()
    yield broker
    broker.kill()


class Stream:
    """A topic of two partitions, and what a store should hold once it has been read."""

    def __init__(self, broker, store, options, of_events):
        self.store, self.of_events, self.sent = store, of_events, []
        self.topic = Topic(secrets.token_hex(4), broker.secured, store.prefix, options=options)
        self.arguments = ["consume", self.topic.name, "--until-idle", *["--events"] * of_events]
        self.settings = {"kafka_brokers": broker.secured, "kafka_options": json.dumps(options)}
        self._broker, self._administrator = broker, broker.administrator()
        self.create()

    def create(self):
        self._administrator.create_topics([NewTopic(self.topic.name, 2)])[self.topic.name].result()

    def delete(self):
        self._administrator.delete_topics([self.topic.name])[self.topic.name].result()

    def send(self, count):
        """With no id or time of their own, so only their message tells that they were read."""
        names = [f"第{len(self.sent) + number}号通报" for number in range(count)]
        self.sent += names
        if self.of_events:
            self.send_raw(*({"user_id": "reader", "item_id": name} for name in names))
        else:
            self.send_raw(*({"title": name} for name in names))

    def send_raw(self, *messages):
        producer = Producer({"bootstrap.servers": self._broker.open, "log_level": 2})
        send(producer, self.topic.name, *messages)

    def stored(self):
        if not self.store.is_used("events" if self.of_events else "articles"):
            return []
        if self.of_events:
            return sorted(each["item_id"] for each in documents_in(self.store, "events").values())
        return sorted(article.title for article, _ in articles_in(self.store).values())

    def has_each_once(self):
        return self.stored() == sorted(self.sent)

    def shares(self):
        """How many partitions each member of the group holds."""
        group = group_to_join(self.store, self.topic)
        members = self._administrator.describe_consumer_groups([group])[group].result().members
        return [len(member.assignment.topic_partitions) for member in members]

    def consumer(self, **options):
        topic = replace(self.topic, options=self.topic.options | options)
        return consumer_of(self.store, topic, ReadOptions(), self.of_events)


@pytest.fixture(params=PROTOCOLS)
def options(request, broker):
    return broker.sasl | PROTOCOLS[request.param]


@pytest.fixture
def articles(broker, store, options):
    return Stream(broker, store, options, of_events=False)


@pytest.fixture
def events(broker, store, options):
    return Stream(broker, store, options, of_events=True)


@contextmanager
def running(*consumers):
    """Yields a function that waits for a condition, and fails as soon as a consumer has."""
    ending = threading.Event()

    def consume(consumer):
        with closing(consumer.steps()) as steps:
            while not ending.is_set():
                next(steps)

    def wait_until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            assert not [each.result() for each in runs if each.done()]
            time.sleep(0.3)

    with ThreadPoolExecutor(len(consumers)) as pool:
        runs = [pool.submit(consume, each) for each in consumers]
        try:
            yield wait_until
        finally:
            ending.set()
    for each in runs:
        each.result()


def test_poison_messages_are_set_aside_and_the_rest_is_stored(articles, events, tingchao):
    for stream in (articles, events):
        stream.send(5)
        stream.send_raw(b"\xff{", b"[" * 100_000, 7, {"id": "no text"})
        stream.send(5)
        done = tingchao(*stream.arguments, **stream.settings)
        assert "In all: 10 new, 0 updated, 0 unchanged, 4 rejected." in done.stdout
        assert stream.has_each_once()
        assert "In all: 0 new" in tingchao(*stream.arguments, **stream.settings).stdout
    assert [each.set_aside for each in list_sources(articles.store)] == [4, 4]


def test_a_wrong_password_is_named(broker, store, tingchao, monkeypatch):
    monkeypatch.setattr(consuming, "_WAIT_SECONDS", 0)  # So the refusal comes after the first poll.
    stream = Stream(broker, store, broker.sasl | {"sasl.password": "low-tide"}, of_events=False)
    refused = tingchao(*stream.arguments, **stream.settings)
    assert refused.exit_code == 1
    assert "Invalid username or password" in refused.stderr
    assert "low-tide" not in refused.output


def test_two_consumers_share_a_topic_while_messages_arrive(articles):
    def is_shared_as(*shares):
        articles.send(2)
        return articles.shares() == [*shares]

    articles.send(10)
    with running(articles.consumer()) as wait_until:
        wait_until(articles.has_each_once)
        with running(articles.consumer()) as wait_with_both:
            wait_with_both(lambda: is_shared_as(1, 1))
            wait_with_both(articles.has_each_once)
        wait_until(lambda: is_shared_as(2))
        wait_until(articles.has_each_once)


def test_a_consumer_is_killed_between_its_write_and_its_offsets(
    articles, events, engine_url, tingchao
):
    for stream in (articles, events):
        stream.send(10)
        settings = stream.settings | {"es_url": engine_url, "index": stream.store.prefix}
        named = {f"TINGCHAO_{name.upper()}": value for name, value in settings.items()}
        command = [sys.executable, "-c", DIE_BEFORE_THE_COMMIT, *stream.arguments]
        assert subprocess.run(command, env=os.environ | named, timeout=120).returncode == -9
        assert stream.stored()
    for stream in (articles, events):
        stream.send(4)
        assert tingchao(*stream.arguments, **stream.settings).exit_code == 0
        assert stream.stored() == sorted(stream.sent)


def test_consumers_outlast_a_broker_that_is_killed_and_started_again(broker, articles, events):
    with running(articles.consumer(), events.consumer()) as wait_until:
        for stream in (articles, events):
            stream.send(10)
            wait_until(stream.has_each_once)
            stream.send(10)
        broker.kill()
        broker.start()
        for stream in (articles, events):
            stream.send(10)
            wait_until(stream.has_each_once)


def test_a_batch_that_outlasts_the_poll_interval_still_counts(articles):
    consumer, written = articles.consumer(**{"max.poll.interval.ms": 6000}), []

    def write_once_expelled(batch):
        deadline = time.monotonic() + 60
        while articles.shares():
            assert time.monotonic() < deadline
            time.sleep(0.3)
        written.extend(batch)
        return consumer.cargo.write(batch)

    with running(
        replace(consumer, cargo=replace(consumer.cargo, write=write_once_expelled))
    ) as wait_until:
        for _ in range(2):
            articles.send(6)
            wait_until(articles.has_each_once)
    assert len(written) == 12


def test_running_consumers_bring_back_what_a_restore_took(articles, events, tmp_path):
    def catch_up(count):
        for stream in (articles, events):
            stream.send(count)
            wait_until(stream.has_each_once)

    with running(articles.consumer(), events.consumer()) as wait_until:
        catch_up(4)
        back_up(articles.store, tmp_path / "saved")
        catch_up(4)
        Backup(tmp_path / "saved").restore(articles.store, replace=True)
        catch_up(2)


@pytest.mark.parametrize("count", [2, 6, 10])
def test_a_topic_that_is_made_anew_is_read_from_its_start(articles, count):
    articles.send(6)
    with running(articles.consumer()) as wait_until:
        wait_until(articles.has_each_once)
        articles.delete()
        articles.create()
        articles.send(count)
        wait_until(articles.has_each_once)
