"""Adding and changing subscriptions. Nothing here makes a request: the next poll does."""

import secrets
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib.util import find_spec

from corpus.errors import InputError, NotFound, OverLimit
from engine.editing import UNREAD, AsRead
from engine.lease import Lease
from engine.records import Records
from engine.store import Store
from indexer.intake.sources.health import Health, utc_now
from indexer.intake.sources.records import Source, all_sources, change_source, find_source
from indexer.intake.subscriptions.plans import MAX_NAME_CHARS, Changes, Options, Subscription
from outbound import AddressRefused, AllowList, Target, check_url
from phrases import placed, say
from phrases.fields import Said

MAX_SUBSCRIPTIONS = 2_000
NEEDS_EXTRA = "Full text needs an extra. Install it with: pip install 'tingchao[fulltext]'"


@dataclass(frozen=True)
class Subscribed:
    added: int
    known: int
    """They were there already, and are left as they are."""
    refused: list[Said]


def subscribe(store: Store, allowed: AllowList, subscription: Subscription) -> tuple[Source, bool]:
    """Also returns whether the address was there already. It is then left as it is."""
    _check(subscription)
    source = _source_of(subscription, allowed)
    known, _ = _add(store, [source])
    return known.get(subscription.place, source), subscription.place in known


def subscribe_all(
    store: Store, allowed: AllowList, subscriptions: Sequence[Subscription]
) -> Subscribed:
    """A refused address does not stop the others."""
    sources: list[Source] = []
    refused: list[str] = []
    for each in subscriptions:
        _check(each)
        try:
            sources.append(_source_of(each, allowed))
        except InputError as error:
            refused.append(placed(each.name or _label_of(each), error))
    _, added = _add(store, sources)
    return Subscribed(added, len(sources) - added, refused)


def find_subscription(store: Store, source_id: str) -> Source:
    source = find_source(store, source_id)
    subscription_of(source)
    return source


def subscription_of(source: Source) -> Subscription:
    if source.subscription is None:
        raise NotFound(say("source_error.not_a_subscription", id=source.id))
    return source.subscription


def change_subscription(
    store: Store, allowed: AllowList, source_id: str, changes: Changes, as_read: AsRead = UNREAD
) -> Source:
    """Only what was set changes."""
    _check(changes)

    def changed(source: Source) -> Source:
        if changes.url not in ("", subscription_of(source).outline):
            _check_move(store, allowed, source, changes.url)
            source = source.moved_to(changes.url)
        before = subscription_of(source)
        after = before.model_copy(update=changes.model_dump(exclude={"url"}, exclude_unset=True))
        if before.paused and not after.paused:  # The pause was no silence of the source's.
            source = source.but(health=source.health.model_copy(update={"since": utc_now()}))
        # With no conditions the whole feed comes again, so that the options reach today's items.
        anew = {"conditions": {}, "options": source.position.options or before.for_articles}
        position = source.position.model_copy(update=anew)
        return _due(
            source.but(subscription=after, name=after.name or source.name, position=position)
        )

    with _adding_addresses(store) if changes.url else nullcontext():
        return change_source(store, source_id, as_read.guarding(changed))


def poll_soon(store: Store, source_id: str) -> Source:
    return change_source(store, source_id, _due)


def _due(source: Source) -> Source:
    return source.but(due_at=None if subscription_of(source).paused else utc_now())


def _check(options: Options) -> None:
    if options.full_text and not find_spec("trafilatura"):
        raise InputError(NEEDS_EXTRA)


def _target_of(url: str, allowed: AllowList) -> Target:
    if "=***" in url:  # Copied from the page, which hides the values.
        raise InputError(say("source_error.masked"))
    try:
        return check_url(url, allowed)
    except AddressRefused as refusal:
        raise InputError(str(refusal)) from None


def _check_move(store: Store, allowed: AllowList, source: Source, url: str) -> None:
    _target_of(url, allowed)
    holder = _by_place(store).get(Subscription(url=url).place, source)
    if holder.id != source.id:
        raise InputError(say("source_error.taken", name=holder.name))


def _source_of(subscription: Subscription, allowed: AllowList) -> Source:
    target = _target_of(subscription.url, allowed)
    source = Source(
        id=secrets.token_hex(8),  # A digest of the address would let guesses at it be checked.
        kind="subscription",
        name=subscription.name or target.authority,
        health=Health(since=utc_now()),
        subscription=subscription,
    )
    return _due(source)


def _label_of(refused: Subscription) -> str:
    try:
        return refused.outline[:MAX_NAME_CHARS]
    except AddressRefused:
        return refused.url.rpartition("@")[2].partition("?")[0][:MAX_NAME_CHARS]


def _add(store: Store, sources: Sequence[Source]) -> tuple[dict[str, Source], int]:
    """Returns those that were there before, by their places, and how many are new."""
    with _adding_addresses(store):
        known = _by_place(store)
        wanted = {subscription_of(each).place: each for each in reversed(sources)}
        new = [each for place, each in wanted.items() if place not in known]
        if new and len(known) + len(new) > MAX_SUBSCRIPTIONS:
            raise OverLimit(say("source_error.too_many", limit=MAX_SUBSCRIPTIONS))
        Records(store, Source).put(*new)
    return known, len(new)


def _adding_addresses(store: Store) -> AbstractContextManager[object]:
    """One at a time, or else a double click would add two."""
    return Lease(store, "subscriptions").hold()


def _by_place(store: Store) -> dict[str, Source]:
    return {each.subscription.place: each for each in all_sources(store) if each.subscription}
