"""`tingchao consume`, against librdkafka's mock cluster on loopback."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice

import pytest
from confluent_kafka import Consumer, Producer, TopicPartition

from engine.records import Records
from indexer.history.records import past_imports
from indexer.history.undoing import articles_standing
from indexer.intake.kafka import consuming
from indexer.intake.kafka.offsets import LastRead, Offsets, group_to_join
from indexer.intake.kafka.streams import Topic
from indexer.intake.sources.health import Haul
from indexer.intake.sources.overview import list_sources
from indexer.intake.sources.records import note_look
from indexer.upkeep.backup import back_up
from indexer.upkeep.restore import Backup
from recommend.events import forget_reader
from tests.consuming import DIE_BEFORE_THE_COMMIT, posts, read_all, read_until, reading, send
from tests.stored import articles_in, documents_in

pytestmark = pytest.mark.slow

# A killed member is waited for this long. Under 3 seconds, the mock cluster admits none.
OPTIONS = json.dumps({"session.timeout.ms": 4000, "heartbeat.interval.ms": 200})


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


@pytest.fixture
def topic(kafka, store, monkeypatch):
    """By default in the newer protocol, whose members the mock cluster admits without a wait."""
    monkeypatch.setattr(consuming, "_WAIT_SECONDS", 0.1)

    def topic(name, prefix=store.prefix, options=None):
        options = {"group.protocol": "consumer"} if options is None else options
        return Topic(name, kafka["kafka_brokers"], prefix, options=options)

    return topic


def test_a_kill_between_write_and_commit_loses_and_doubles_nothing(
    producer, kafka, store, tingchao, engine_url, topic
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
    *_, past = past_imports(store, 10, way="kafka")[0]  # The second reader only claims its rows.
    assert (past.name, past.new, articles_standing(store, past.id)) == ("news", 6, 6)
    (source,) = [each for each in list_sources(store) if each.name == "news"]
    assert (source.state, source.set_aside) == ("ok", 2)
    rejects = tingchao("sources", "rejects", source.id).stdout
    assert "# news, partition 0, offset 2: The message is not JSON" in rejects
    assert '\n{"id": "no text"}\n' in rejects

    group = Consumer(topic("news").configuration(group_to_join(store, topic("news"))))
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


def test_what_was_consumed_since_a_backup_comes_back(producer, new_store, topic, tmp_path):
    store, posted, seen = new_store(), topic("posted"), topic("seen")
    send(producer, "posted", *posts("a", 0, 1))
    send(producer, "seen", {"user_id": "u1", "item_id": "a"})
    assert read_all(store, seen, of_events=True) == (1, 0)
    with reading(store, posted) as running:
        assert read_until(bool, running) == (2, 0)
        back_up(store, tmp_path / "saved")
        send(producer, "posted", *posts("a", 2, 3))
        send(producer, "seen", *({"user_id": each, "item_id": "b"} for each in ("u1", "gone")))
        assert read_until(lambda total: total.new, running) == (2, 0)
        assert read_all(store, seen, of_events=True) == (2, 0)
        forget_reader(store, "gone")

        Backup(tmp_path / "saved").restore(store, replace=True)
        send(producer, "posted", *posts("a", 4))
        read_until(lambda total: total.new >= 3, running)
    assert len(articles_in(store)) == 5
    read_all(store, seen, of_events=True)
    assert [each["user_id"] for each in documents_in(store, "events").values()] == ["u1", "u1"]


def test_only_the_data_that_format_2_read_goes_on_from_its_group(
    producer, new_store, topic, tmp_path
):
    upgraded, stranger, old = new_store(), new_store(), topic("old", "tingchao")
    send(producer, "old", *posts("b", 0, 1, 2))
    with closing(Consumer(old.configuration("tingchao-old"))) as former:
        former.commit(offsets=[TopicPartition("old", 0, 1)], asynchronous=False)
    note_look(upgraded, old.source, Haul(), None)
    back_up(upgraded, tmp_path / "saved")

    with reading(upgraded, old) as one, reading(stranger, old) as other:
        assert read_until(bool, one, other) == (2 + 3, 0)
    assert sorted(articles_in(upgraded)) == ["b-notice-1", "b-notice-2"]
    Backup(tmp_path / "saved").restore(upgraded, replace=True)
    assert read_all(upgraded, old) == (3, 0)


@pytest.mark.parametrize("offset", [1, 50])
def test_a_topic_that_was_truncated_or_made_anew_is_read_again(producer, store, topic, offset):
    """The mock cluster can do neither, so the stored offset is made one of another topic's."""
    records, anew = Records(store, Offsets), topic(name := f"anew{offset}")
    before = {each.id for each in records.find()}
    producer.list_topics(name, timeout=30)  # Which makes it.
    assert read_all(store, anew) == (0, 0)
    (stored,) = [each for each in records.find() if each.id not in before]
    records.put(stored.but(last_read={0: LastRead(offset=offset, digest="of another message")}))
    send(producer, name, *posts(name, 0, 1, 2))
    assert read_all(store, anew) == (3, 0)


def test_messages_that_kafka_deleted_unread_are_told_of(producer, store, topic):
    send(producer, "short", *posts("c", 0))
    read_all(store, topic("short"))
    for _ in range(8):  # The mock cluster keeps 5 MB.
        send(producer, "short", b"[%b]" % (b" " * 900_000))
    read_all(store, topic("short"))
    (source,) = [each for each in list_sources(store) if each.name == "short"]
    assert "Kafka deleted messages of partition 0 before they were read" in source.error


def test_latest_applies_only_to_the_first_start(producer, store, topic):
    late = topic("late", options={"group.protocol": "consumer", "auto.offset.reset": "latest"})
    send(producer, "late", *posts("d", 0))
    assert read_all(store, late) == (0, 0)
    send(producer, "late", *posts("d", 1, 2))
    assert read_all(store, late) == (2, 0)


@pytest.mark.parametrize("strategy", ["range", "cooperative-sticky"])
def test_readers_that_come_and_go_share_the_offsets(producer, store, topic, strategy):
    options = json.loads(OPTIONS) | {"partition.assignment.strategy": strategy}
    shared = topic(strategy, options=options)
    with reading(store, shared) as first:
        send(producer, strategy, *posts(strategy, 0, 1))
        assert read_until(bool, first) == (2, 0)
        with reading(store, shared) as second, ThreadPoolExecutor(1) as pool:
            joining = pool.submit(read_until, bool, second)
            assert read_until(lambda _: joining.done(), first) == joining.result() == (0, 0)
            send(producer, strategy, *posts(strategy, 2, 3))
            assert read_until(lambda total: total.new == 2, first, second) == (2, 0)
        send(producer, strategy, *posts(strategy, 4, 5))
        assert read_until(lambda total: total.new == 2, first) == (2, 0)


def test_a_reader_is_not_idle_while_a_stalled_one_holds_unread_messages(producer, store, topic):
    shared = topic("stalled", options=json.loads(OPTIONS))
    partitions = producer.list_topics("stalled", timeout=30).topics["stalled"].partitions
    with reading(store, shared) as stalled, reading(store, shared) as awake:
        assert read_until(lambda _: True, stalled) == (0, 0)
        with ThreadPoolExecutor(1) as pool:
            joining = pool.submit(read_until, bool, awake)
            read_until(lambda _: joining.done(), stalled)
        for partition, post in enumerate(posts("stalled", *partitions)):
            producer.produce("stalled", json.dumps(post), partition=partition)
        assert producer.flush(30) == 0

        next(step for step in islice(awake, 600) if step.haul.new)
        assert not any(step.is_at_end for step in islice(awake, 15))
        read_until(bool, stalled, awake)
    assert sum(each.startswith("stalled") for each in articles_in(store)) == len(partitions)


def test_no_broker_is_assumed(tingchao):
    assert "TINGCHAO_KAFKA_BROKERS" in str(tingchao("consume", "news").exception)
