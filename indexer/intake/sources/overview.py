"""Sources as people see them, and removing one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, get_args

from pydantic import BaseModel, Field

from corpus.article import headline_of
from corpus.document import is_date_only
from engine.records import Records
from engine.store import Store
from indexer.history.set_aside import clear_set_aside, set_aside_counts
from indexer.intake.folder.marks import forget_files
from indexer.intake.sources.health import Fault, Gap, utc_now
from indexer.intake.sources.records import Source, SourceKind, all_sources, find_source
from indexer.intake.subscriptions.plans import Subscription
from phrases.fields import Said

State = Literal["failing", "quiet", "retrying", "behind", "waiting", "ok", "paused"]


class Recent(BaseModel):
    id: str
    headline: str
    published_at: datetime | None
    date_only: bool = Field(default=False, description="The time of day is not known.")


class SourceStatus(BaseModel):
    id: str
    version: str = Field(description="Of a subscription's options. A change may send it.")
    kind: SourceKind
    name: str
    state: State = Field(description="The first two raise an alert. waiting: not yet looked at.")
    trouble_since: datetime | None
    subscription: Subscription | None = Field(
        description="Of its URL, viewers get the host, and others the path too."
    )
    due_at: datetime | None = Field(description="Of a subscription's next poll.")
    succeeded_at: datetime | None
    failed_at: datetime | None
    error: Said | None = Field(description="The last one, also after a recovery.")
    fault: Fault | None = Field(description="The kind of that error.")
    failures: int = Field(description="In a row, up to now.")
    collected: int = Field(description="New articles or events, in all.")
    blocked: int = Field(description="Items that the blocklist kept out, in all.")
    arrived_at: datetime | None = Field(description="When the last new one came.")
    notes: list[Said] = Field(description="On how the latest articles were read.")
    gap: Gap | None = Field(description="The latest time in which items were probably missed.")
    minutes_now: int | None = Field(description="Between polls, while a gap has shortened that.")
    set_aside: int = Field(description="Rows or messages that could not be read.")
    recent: list[Recent] = Field(description="The latest articles.")

    @property
    def is_due(self) -> bool:
        return self.due_at is not None and self.due_at <= utc_now()


def list_sources(
    store: Store, kind: SourceKind | None = None, *, with_paths: bool = False
) -> list[SourceStatus]:
    """Those in trouble first. Feeds' paths are for those who may change sources."""
    sources = [each for each in all_sources(store) if kind in (None, each.kind)]
    statuses = _statuses(store, sources, with_paths)
    return sorted(statuses, key=lambda each: (get_args(State).index(each.state), each.name))


def status_of(store: Store, source: Source, *, with_paths: bool = False) -> SourceStatus:
    return _statuses(store, [source], with_paths)[0]


def remove_source(store: Store, source_id: str) -> None:
    """Its articles stay. A folder or a topic that is still being read comes back."""
    source_id = find_source(store, source_id).id
    clear_set_aside(store, source_id)
    forget_files(store, source_id)
    Records(store, Source).remove(source_id)


def _statuses(store: Store, sources: Sequence[Source], with_paths: bool) -> list[SourceStatus]:
    counts = set_aside_counts(store, [each.id for each in sources])
    recent = _recent(store, [id_ for each in sources for id_ in each.health.recent])
    return [_status(each, counts.get(each.id, 0), recent, with_paths) for each in sources]


def _status(
    source: Source, set_aside: int, recent: dict[str, Recent], with_paths: bool
) -> SourceStatus:
    if shown := source.subscription:
        shown = shown.model_copy(update={"url": shown.outline if with_paths else shown.site})
    health, trouble = source.health, source.trouble(now := utc_now())
    state: State = "behind" if health.is_behind(now) else "ok" if health.succeeded_at else "waiting"
    state = "retrying" if health.failures else state
    haste = health.haste(now)
    ours = {
        "id": source.id if with_paths else source.id_for_viewers,
        "version": source.version,
        "state": "paused" if source.is_paused else trouble.kind if trouble else state,
        "trouble_since": trouble and trouble.since,
        "subscription": shown,
        "minutes_now": shown.minutes_after(haste) if shown and haste else None,
        "set_aside": set_aside,
        "recent": [recent[id_] for id_ in health.recent if id_ in recent],
    }
    return SourceStatus.model_validate(dict(source) | dict(health) | ours)


def _recent(store: Store, ids: Sequence[str]) -> dict[str, Recent]:
    """Bodies are long, and wanted only where there is no title."""
    found = store.engine.get(store.index("articles"), ids, ["title", "published_at", "date_only"])
    untitled = [article_id for article_id, each in found.items() if not each["title"].strip()]
    bodies = store.engine.get(store.index("articles"), untitled, ["content"])
    return {
        id_: Recent(
            id=id_,
            headline=headline_of(each["title"], bodies.get(id_, {}).get("content", "")),
            published_at=each.get("published_at"),
            date_only=is_date_only(each, store.zone),
        )
        for id_, each in found.items()
    }
