"""`tingchao consume`, against librdkafka's mock cluster on loopback."""

import json
import os
import subprocess
import sys

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from indexer.history.records import past_imports
from indexer.history.undoing import articles_standing
from indexer.intake.sources.overview import list_sources
from tests.stored import articles_in, documents_in

# A killed member is waited for this long. Under 3 seconds, the mock cluster admits none.
OPTIONS = json.dumps({"session.timeout.ms": 4000, "heartbeat.interval.ms": 200})
DIE_BEFORE_THE_COMMIT = """
import os, signal
from indexer.intake.kafka import consuming
from tingchao.cli import main
consuming._commit = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture(scope="module")
def producer():
    return Producer({"test.mock.num.brokers": 1, "log_level": 2})


@pytest.fixture
def kafka(producer):
    (broker,) = producer.list_topics(timeout=30).brokers.values()
    return {"kafka_brokers": f"{broker.host}:{broker.port}", "kafka_options": OPTIONS}


def send(producer, topic, *messages):
    for number, each in enumerate(messages):
        value = each if isinstance(each, bytes) else json.dumps(each)
        producer.produce(topic, value, partition=number % 2, timestamp=1_709_253_000_000)
    assert producer.flush(30) == 0


def test_a_kill_between_write_and_commit_loses_and_doubles_nothing(
    producer, kafka, store, tingchao, engine_url
):
    articles = [{"标题": f"第{number}号通报"} for number in range(6)]
    send(producer, "news", *articles[:3], articles[3:], b"\xff{", {"id": "no text"})
    settings = kafka | {"es_url": engine_url, "index": store.prefix}
    killed = subprocess.run(
        [sys.executable, "-c", DIE_BEFORE_THE_COMMIT, "consume", "news", "--until-idle"],
        env=os.environ | {f"TINGCHAO_{name.upper()}": value for name, value in settings.items()},
        timeout=120,
    )
    assert killed.returncode == -9

    again = tingchao("consume", "news", "--until-idle", **kafka)
    assert again.exit_code == 3
    titles = sorted(article.title for article, _ in articles_in(store).values())
    assert titles == [each["标题"] for each in articles]
    (past,), _ = past_imports(store, 10, way="kafka")
    assert (past.name, past.new, articles_standing(store, past.id)) == ("news", 6, 6)
    (source,) = [each for each in list_sources(store) if each.name == "news"]
    assert (source.state, source.set_aside) == ("ok", 2)
    rejects = tingchao("sources", "rejects", source.id).stdout
    assert "# news, partition 0, offset 2: The message is not JSON" in rejects
    assert '\n{"id": "no text"}\n' in rejects

    group = Consumer(
        {"bootstrap.servers": kafka["kafka_brokers"], "group.id": f"{store.prefix}-news"}
    )
    committed = group.committed([TopicPartition("news", each) for each in (0, 1)], timeout=30)
    group.close()
    assert [each.offset for each in committed] == [3, 3]


def test_an_event_without_a_time_has_its_messages_and_counts_once(producer, kafka, store, tingchao):
    event = {"user_id": "u1", "item_id": "a1"}
    send(producer, "clicks", event, event, event | {"action": "dance"})
    done = tingchao("consume", "clicks", "--events", "--until-idle", **kafka)
    assert "In all: 1 new, 0 updated, 1 unchanged, 1 rejected." in done.stdout
    (stored,) = documents_in(store, "events").values()
    assert stored["timestamp"] == 1_709_253_000_000


def test_no_broker_is_assumed(tingchao):
    assert "TINGCHAO_KAFKA_BROKERS" in str(tingchao("consume", "news").exception)
