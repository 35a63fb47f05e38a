"""Adding and changing subscriptions. Nothing here makes a request: the next poll does."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from corpus.errors import InputError, NotFound, OverLimit
from engine.outbound import AddressRefused, AllowList, check_url
from engine.records import Records
from engine.store import Store
from indexer.intake.sources.health import utc_now
from indexer.intake.sources.records import Source, change_source, find_source
from indexer.intake.subscriptions.plans import MAX_NAME_CHARS, Options, Position, Subscription

MAX_SUBSCRIPTIONS = 2_000
NEEDS_EXTRA = "Full text needs an extra. Install it with: pip install 'tingchao[fulltext]'"


@dataclass(frozen=True)
class Subscribed:
    added: int
    known: int
    """They were there already, and are left as they are."""
    refused: list[str]


def subscribe(store: Store, allowed: AllowList, subscription: Subscription) -> Source:
    """An address that is there already is left as it is, and returned."""
    _check(subscription)
    source = _source_of(subscription, allowed)
    _add(store, [source])
    return find_source(store, source.id)


def subscribe_all(
    store: Store, allowed: AllowList, subscriptions: Sequence[Subscription]
) -> Subscribed:
    """A refused address does not stop the others."""
    sources, refused = [], []
    for each in subscriptions:
        _check(each)
        try:
            sources.append(_source_of(each, allowed))
        except InputError as error:
            refused.append(f"{each.name or each.without_secrets().url[:200]}: {error}")
    added = _add(store, sources)
    return Subscribed(added, len(sources) - added, refused)


def find_subscription(store: Store, source_id: str) -> Source:
    source = find_source(store, source_id)
    subscription_of(source)
    return source


def subscription_of(source: Source) -> Subscription:
    if source.subscription is None:
        raise NotFound(f"The source {source.id} is not a subscription.")
    return source.subscription


def change_subscription(store: Store, source_id: str, options: Options) -> Source:
    """Only the options that were set change."""
    _check(options)

    def changed(source: Source) -> Source:
        before = subscription_of(source)
        after = before.model_copy(update=options.model_dump(exclude_unset=True))
        if before.paused and not after.paused:  # The pause was no silence of the source's.
            source = source.but(health=source.health.model_copy(update={"since": utc_now()}))
        position = Position(seen=source.position.seen)  # So that the options reach today's items.
        return _due(
            source.but(subscription=after, name=after.name or source.name, position=position)
        )

    return change_source(store, source_id, changed)


def poll_soon(store: Store, source_id: str) -> Source:
    return change_source(store, source_id, _due)


def _due(source: Source) -> Source:
    return source.but(due_at=None if subscription_of(source).paused else utc_now())


def _check(options: Options) -> None:
    if options.full_text and not find_spec("trafilatura"):
        raise InputError(NEEDS_EXTRA)


def _source_of(subscription: Subscription, allowed: AllowList) -> Source:
    try:
        target = check_url(subscription.url, allowed)
    except AddressRefused as refusal:
        raise InputError(str(refusal)) from None
    place = f"{target.scheme}://{target.credentials or ''}@{target.authority}{target.path}"
    name = subscription.name or (target.authority + target.path.partition("?")[0])[:MAX_NAME_CHARS]
    source = Source.new("subscription", place, name)
    return _due(source.but(subscription=subscription))


def _add(store: Store, sources: Sequence[Source]) -> int:
    records = Records(store, Source)
    known = records.get_all([each.id for each in sources])
    new = {each.id: each for each in reversed(sources) if each.id not in known}
    if new and records.count({"term": {"kind": "subscription"}}) + len(new) > MAX_SUBSCRIPTIONS:
        raise OverLimit(
            f"That is over the limit of {MAX_SUBSCRIPTIONS:,} subscriptions. Remove some first."
        )
    records.put(*new.values())
    return len(new)
