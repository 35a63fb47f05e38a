"""Sending to a Kafka topic, and reading it to its end."""

import json
import time
from contextlib import closing

from indexer.files import ReadOptions
from indexer.intake.sources.health import Haul
from tingchao.collecting import consumer_of

DIE_BEFORE_THE_COMMIT = """
import os, signal
from indexer.intake.kafka import consuming
from tingchao.cli import main
consuming._Member.advance = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
main()
"""


def reading(store, topic, of_events=False):
    return closing(consumer_of(store, topic, ReadOptions(), of_events).steps())


def read_until(is_done, *readers):
    total, deadline = Haul(), time.monotonic() + 60
    while time.monotonic() < deadline:
        steps = [next(each) for each in readers]
        total = sum((each.haul for each in steps), total)
        if is_done(total) and all(each.is_at_end for each in steps):
            return total.new, total.unchanged
    raise TimeoutError(total)


def read_all(store, topic, of_events=False):
    with reading(store, topic, of_events) as steps:
        return read_until(bool, steps)


def posts(name, *numbers):
    return [{"id": f"{name}-notice-{each}", "title": f"{name}第{each}号"} for each in numbers]


def send(producer, topic, *messages):
    for number, each in enumerate(messages):
        value = each if isinstance(each, bytes) else json.dumps(each)
        producer.produce(topic, value, partition=number % 2, timestamp=1_709_253_000_000)
    assert producer.flush(30) == 0
