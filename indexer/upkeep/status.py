"""What an installation holds, and whether it needs attention."""

from dataclasses import dataclass, field

from engine.builds import bytes_of_index, drop_leftovers, live_versions
from engine.dictionary import user_words
from engine.jobs import JobStatus, job_statuses
from engine.store import Store
from engine.upgrade import Upgrade, pending_upgrade
from indexer.stories.lookups import count_stories
from indexer.tones.models import SHIPPED, model_name
from indexer.upkeep.backup import stored_counts


@dataclass(frozen=True)
class Status:
    engine: str
    address: str
    health: str
    """The worst of our indexes: green, yellow (a replica is missing) or red (data is)."""
    prefix: str
    articles: int
    stories: int
    stories_exact: bool
    other_records: dict[str, int]
    dictionary_words: int
    bytes_on_disk: int
    needs_rebuild: bool
    building: list[str]
    retired: list[str]
    upgrade: Upgrade | None = None
    jobs: list[JobStatus] = field(default_factory=list)
    tone_model: str = SHIPPED
    """The name of the team's own. Empty for the shipped one."""


def status_of(store: Store) -> Status:
    """Creates no index, so looking under a mistyped prefix leaves nothing behind."""
    live = live_versions(store)
    leftovers = drop_leftovers(store)
    articles = live.get("articles")
    health, bytes_on_disk = _health_and_size(store, [version.name for version in live.values()])
    counts = stored_counts(store)
    stories, stories_exact = count_stories(store) if articles else (0, True)
    upgrade = pending_upgrade(store)
    return Status(
        engine=store.engine.version,
        address=store.engine.address,
        health=health,
        prefix=store.prefix,
        articles=counts.pop("articles", 0),
        stories=stories,
        stories_exact=stories_exact,
        other_records=counts,
        dictionary_words=len(user_words(store, articles)) if articles else 0,
        bytes_on_disk=bytes_on_disk,
        needs_rebuild=upgrade is not None,
        building=sorted(name for name, due in leftovers.items() if not due),
        retired=sorted(name for name, due in leftovers.items() if due),
        upgrade=upgrade,
        jobs=job_statuses(store),
        tone_model=model_name(articles) if articles else SHIPPED,
    )


def _health_and_size(store: Store, indexes: list[str]) -> tuple[str, int]:
    if not indexes:
        return "green", 0
    names = ",".join(indexes)
    health = store.engine.request("GET", f"/_cluster/health/{names}")
    return health["status"], bytes_of_index(store.engine, names)
