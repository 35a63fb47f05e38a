"""A round of polls: hosts side by side, and each host's subscriptions one after another."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import partial

from engine.connection import Json
from engine.errors import EngineError
from engine.records import Records
from engine.store import Store
from indexer.files import ReadOptions
from indexer.intake.sources.health import Haul, SourceFailed, utc_now
from indexer.intake.sources.records import Source
from indexer.intake.subscriptions.full_text import Pages
from indexer.intake.subscriptions.manners import HOST_PAUSE, Held, Stopped, Visitor, hold_asked_by
from indexer.intake.subscriptions.plans import Position
from indexer.intake.subscriptions.saved import subscription_of
from indexer.intake.subscriptions.taking import reading_of, take
from outbound import AddressRefused, Client, RequestFailed, Target
from phrases import say

_HOSTS_AT_ONCE = 8
# Seconds until the host's next poll begins beside a slow one.
_PATIENCE = 3.0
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
        if self.haul.follows_gap:
            health = health.after_gap(now)
        if self.failure:
            health = health.after_failure(now, self.failure)
        elif self.position:
            health = health.after_success(now)
        name = subscription.name or self.title or source.name
        source = source.but(health=health, name=name, held_until=self.held_until)
        if subscription != self.source.subscription or subscription.paused:
            if not self.position or self.position == self.source.position:
                return source
            return source.but(position=self.position.model_copy(update={"conditions": {}}))
        was_asked = self.failure or self.position
        pause = subscription.pause_after(health.failures, health.haste(now))
        due_at = now + pause if was_asked else now
        due_at = max(due_at, self.held_until or now)
        return source.but(due_at=due_at, position=self.position or source.position)


def due_subscriptions(store: Store) -> list[Source]:
    return _matching(store, {"due_at": {"lte": utc_now().isoformat()}})


def poll_subscriptions(
    store: Store,
    sources: Sequence[Source],
    client: Client,
    zone: tzinfo,
    *,
    pause: float = HOST_PAUSE,
) -> list[Poll]:
    """One round, and the end of its slowest poll."""
    poller = Poller(store, client, zone, pause)
    return [each.result() for each in poller.round(sources)]


class Poller:
    """A slow poll goes on by itself, also after its round. Later rounds pass that source by."""

    def __init__(
        self, store: Store, client: Client, zone: tzinfo, pause: float = HOST_PAUSE
    ) -> None:
        self._store, self._options = store, ReadOptions(zone=zone)
        self._new_visitor = partial(Visitor, client, pause)
        self._visitor = self._new_visitor()
        self._begun: dict[str, Future[Poll]] = {}

    def round(
        self,
        sources: Sequence[Source] | None = None,
        on_progress: Callable[[int, int], None] = lambda *_: None,
        seconds: float = float("inf"),
    ) -> list[Future[Poll]]:
        """Of those that are due, unless others are given. No poll begins after `seconds`."""
        self._forget_finished()  # First, or a poll that ends just now would still seem due.
        sources = due_subscriptions(self._store) if sources is None else sources
        waiting = [each for each in sources if each.id not in self._begun]
        if not waiting:
            return []
        held = _matching(self._store, {"held_until": {"gt": utc_now().isoformat()}})
        self._visitor.holds |= {_host(each): each.held_until for each in held if each.held_until}
        pages, deadline, polls = Pages(self._visitor), time.monotonic() + seconds, []
        by_host = defaultdict(list)
        for source in sorted(waiting, key=lambda each: each.health.failures > 0):
            by_host[_host(source)].append(source)

        def poll_host(its_sources: list[Source]) -> None:
            for source in its_sources:
                if time.monotonic() < deadline:
                    polls.append(poll := self._begin(source, pages))
                    if wait([poll], _PATIENCE).done and poll.exception():
                        return

        with ThreadPoolExecutor(_HOSTS_AT_ONCE) as pool:
            hosts = [pool.submit(poll_host, each) for each in by_host.values()]
            try:
                while wait(hosts, timeout=0.5).not_done:
                    on_progress(len(polls), len(waiting))
            except BaseException:
                deadline = 0
                self._visitor.stop()
                self._visitor = self._new_visitor()
                raise
        for host in hosts:
            host.result()
        self._forget_finished()
        return polls

    def _begin(self, source: Source, pages: Pages) -> Future[Poll]:
        visitor, outcome = self._visitor, Future[Poll]()

        def run() -> None:
            try:
                poll = _poll(self._store, source, visitor, pages, self._options)
                noted = Records(self._store, Source).update(source.id, poll.noted_on)
                outcome.set_result(replace(poll, source=noted or source))
            except BaseException as error:
                outcome.set_exception(error)

        self._begun[source.id] = outcome
        # A daemon keeps no process from ending. Its source is then still due.
        threading.Thread(target=run, daemon=True).start()
        return outcome

    def _forget_finished(self) -> None:
        """Raises what one of them raised, which is the engine's fault and not its source's."""
        finished = [self._begun.pop(id_) for id_, poll in [*self._begun.items()] if poll.done()]
        for poll in finished:
            with suppress(Stopped):
                poll.result()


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
        failure = SourceFailed(
            "unreadable", say("request_error.see_log", kind=type(error).__name__)
        )
    return Poll(source, failure=failure, held_until=hold)


def _matching(store: Store, times: Json) -> list[Source]:
    return list(Records(store, Source).find({"range": times}, sort=[*times]))


def _host(source: Source) -> str:
    return Target.of(subscription_of(source).url).authority
