"""The jobs that collect articles, and what they share with the commands that do."""

import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from corpus.errors import InputError
from engine.consents import forgotten_among
from engine.jobs import Job, JobFailed, Progress
from engine.store import Store
from indexer.files import Place, ReadOptions, column_map_of, parse_time
from indexer.intake.folder.watching import Watcher
from indexer.intake.kafka.messages import Cargo, articles_cargo
from indexer.intake.kafka.streams import Topic
from indexer.intake.sources.health import Haul, SourceFailed
from indexer.intake.subscriptions.polling import Poller
from monitoring.source_alerts import alert_of_sources
from outbound.channels.message import DeliveryFailed
from outbound.channels.webhooks import Webhook
from recommend.events import Event, event_of, record_events
from search.service import Service
from tingchao.settings import Settings

if TYPE_CHECKING:
    from indexer.intake.kafka.consuming import TopicConsumer

_ROUND_SECONDS = 60.0
# A run has to end now and then, for the status page to show that it went well.
_SHIFT_SECONDS = 600.0


def collecting_jobs(settings: Settings, service: Service) -> list[Job]:
    store, interval = service.store, settings.collect_interval
    poller = Poller(store, service.outbound, service.zone)
    jobs = [
        Job("subscriptions", interval, partial(_poll, poller)),
        Job("source-alerts", settings.alert_interval, partial(_alert, service, service.webhook)),
    ]
    pairs = settings.collect_map.replace("，", ",").split(",")
    options = ReadOptions(zone=settings.time_zone, columns=column_map_of(filter(None, pairs)))
    if settings.watch_folder:
        watcher = Watcher(store, settings.watch_folder, options)
        jobs.append(Job("folder", interval, partial(_scan, watcher)))
    topics = {"articles": settings.kafka_articles_topic, "events": settings.kafka_events_topic}
    for carried, name in topics.items():
        if name:
            consumer = consumer_of(store, topic_of(settings, name), options, carried == "events")
            jobs.append(Job(f"kafka-{carried}", interval, partial(_consume, consumer)))
    return jobs


def topic_of(settings: Settings, name: str, brokers: str = "", group: str = "") -> Topic:
    if not (brokers := brokers or settings.kafka_brokers):
        raise InputError("Name Kafka's brokers in TINGCHAO_KAFKA_BROKERS, as in kafka-1:9092.")
    if not brokers.isascii():
        raise InputError("Write Kafka's brokers in ASCII, as in kafka-1:9092,kafka-2:9092.")
    return Topic(name, brokers, settings.index, group, settings.kafka_options)


def consumer_of(
    store: Store, topic: Topic, options: ReadOptions, of_events: bool
) -> "TopicConsumer[Any]":
    if not find_spec("confluent_kafka"):
        raise InputError("Kafka needs an extra. Install it with: pip install 'tingchao[kafka]'")
    from indexer.intake.kafka.consuming import TopicConsumer

    cargo: Cargo[Any] = (
        _events_cargo(store, options) if of_events else articles_cargo(store, options, topic.name)
    )
    return TopicConsumer(store, topic, cargo)


def _events_cargo(store: Store, options: ReadOptions) -> Cargo[Event]:
    def read(record: Mapping[str, Any], _: Place, sent_at: datetime | None) -> Event:
        # Not the time of reading, or an event that is read again would count twice.
        if not (moment := parse_time(record.get("timestamp"), options) or sent_at):
            raise InputError("Neither the event nor its message has a time.")
        return event_of({**record, "timestamp": moment})

    def write(events: Sequence[Event]) -> Haul:
        # After a restore, the topic still holds the histories of readers who were forgotten.
        forgotten = forgotten_among(store, {each.user_id for each in events})
        kept = [
            each
            for each in events
            if each.user_id not in forgotten or each.timestamp > forgotten[each.user_id]
        ]
        new = record_events(store, kept)
        return Haul(new=new, unchanged=len(events) - new)

    return Cargo(read, write)


def _poll(poller: Poller, progress: Progress) -> None:
    poller.round(on_progress=progress, seconds=_ROUND_SECONDS)


def _scan(watcher: Watcher, progress: Progress) -> None:
    watcher.scan(on_batch=lambda: progress(0, 0))


def _consume(consumer: "TopicConsumer[Any]", progress: Progress) -> None:
    end = time.monotonic() + _SHIFT_SECONDS
    try:
        with closing(consumer.steps()) as steps:
            for _ in steps:
                progress(0, 0)
                if time.monotonic() > end:
                    return
    except (InputError, SourceFailed) as error:
        raise JobFailed(str(error)) from None


def _alert(service: Service, webhook: Webhook | None, _: Progress) -> None:
    try:
        alert_of_sources(service, webhook)
    except DeliveryFailed as error:
        raise JobFailed(str(error)) from None
