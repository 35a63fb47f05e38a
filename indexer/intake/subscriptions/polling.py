"""A round of polls: hosts side by side, and each host's subscriptions one after another."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo

from engine.connection import Json
from engine.errors import EngineError
from engine.outbound import AddressRefused, Client, RequestFailed, Target
from engine.records import Records
from engine.store import Store
from indexer.files import ReadOptions
from indexer.intake.sources.health import Haul, SourceFailed, utc_now
from indexer.intake.sources.records import Source
from indexer.intake.subscriptions.full_text import Pages
from indexer.intake.subscriptions.manners import HOST_PAUSE, Held, Visitor, hold_asked_by
from indexer.intake.subscriptions.plans import Position
from indexer.intake.subscriptions.reading import reading_of
from indexer.intake.subscriptions.saved import subscription_of
from indexer.intake.subscriptions.taking import take

_HOSTS_AT_ONCE = 8
_ACCEPT = {"Accept": "application/rss+xml, application/atom+xml, application/feed+json, */*;q=0.8"}

_log = logging.getLogger("tingchao.sources")


@dataclass(frozen=True)
class Poll:
    source: Source
    haul: Haul = field(default_factory=Haul)
    failure: SourceFailed | None = None
    held_until: datetime | None = None
    position: Position | None = None
    """Where the feed was read, also in part."""
    title: str = ""
    published: Sequence[datetime] = ()

    def noted_on(self, source: Source) -> Source:
        """The source may have been edited since the poll began. The edit is then still due."""
        now, subscription = utc_now(), subscription_of(source)
        earlier = () if source.health.collected else self.published
        health = source.health.with_haul(now, self.haul, earlier)
        if self.failure:
            health = health.after_failure(now, self.failure)
        elif self.position:
            health = health.after_success(now)
        name = subscription.name or self.title or source.name
        source = source.but(health=health, name=name, held_until=self.held_until)
        if subscription != self.source.subscription or subscription.paused:
            return source
        was_asked = self.failure or self.position
        due_at = now + subscription.pause_after(health.failures) if was_asked else now
        due_at = max(due_at, self.held_until or now)
        return source.but(due_at=due_at, position=self.position or source.position)


def due_subscriptions(store: Store) -> list[Source]:
    return _matching(store, {"due_at": {"lte": utc_now().isoformat()}})


def poll_subscriptions(
    store: Store,
    sources: Sequence[Source],
    client: Client,
    zone: tzinfo,
    on_progress: Callable[[int, int], None] = lambda *_: None,
    *,
    seconds: float = float("inf"),
    pause: float = HOST_PAUSE,
) -> list[Poll]:
    """No poll begins after `seconds`, so that a slow host cannot keep the others waiting."""
    held = _matching(store, {"held_until": {"gt": utc_now().isoformat()}}) if sources else []
    visitor = Visitor(
        client, {_host(each): each.held_until for each in held if each.held_until}, pause
    )
    pages, deadline, polls = Pages(visitor), time.monotonic() + seconds, []
    by_host = defaultdict(list)
    for source in sources:
        by_host[_host(source)].append(source)

    def poll_host(its_sources: list[Source]) -> None:
        for source in its_sources:
            if time.monotonic() < deadline:
                poll = _poll(store, source, visitor, pages, ReadOptions(zone=zone))
                noted = Records(store, Source).update(source.id, poll.noted_on)
                polls.append(replace(poll, source=noted or source))

    with ThreadPoolExecutor(_HOSTS_AT_ONCE) as pool:
        futures = [pool.submit(poll_host, each) for each in by_host.values()]
        try:
            while wait(futures, timeout=0.5).not_done:
                on_progress(len(polls), len(sources))
        finally:
            visitor.stop()
    for future in futures:
        future.result()
    return polls


def _poll(
    store: Store, source: Source, visitor: Visitor, pages: Pages, options: ReadOptions
) -> Poll:
    subscription, hold = subscription_of(source), None
    try:
        answer = visitor.get(subscription.url, _ACCEPT | source.position.conditions)
        if answer.status == 304:
            return Poll(source, position=source.position)
        hold = hold_asked_by(answer)
        reading = reading_of(answer, subscription, options)
        haul, position = take(store, source, reading, pages)
        published = [each.published_at for each in reading.articles if each.published_at]
        return Poll(
            source,
            haul,
            reading.failure,
            position=position,
            title=reading.title,
            published=published,
        )
    except Held as held:
        return Poll(source, held_until=held.until)
    except RequestFailed as error:
        is_refused = isinstance(error, AddressRefused)
        failure = SourceFailed("refused" if is_refused else "unreachable", str(error))
    except SourceFailed as error:
        failure = error
    except EngineError:  # No fault of the source's, which stays due.
        raise
    except Exception as error:
        _log.exception("The poll of the subscription %s failed.", source.id)
        failure = SourceFailed("unreadable", f"{type(error).__name__}. See the service's log.")
    return Poll(source, failure=failure, held_until=hold)


def _matching(store: Store, times: Json) -> list[Source]:
    return list(Records(store, Source).find({"range": times}, sort=[*times]))


def _host(source: Source) -> str:
    return Target.of(subscription_of(source).url).authority
