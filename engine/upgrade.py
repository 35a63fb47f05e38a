"""How far the rebuild that brings the articles to today's format has come."""

from contextlib import suppress
from dataclasses import asdict, dataclass

from engine.errors import EngineError, EngineUnavailable
from engine.lease import Lease
from engine.migrations import is_outdated
from engine.state import SharedValue
from engine.store import Store
from phrases import say


@dataclass(frozen=True)
class Checkpoint:
    """Where a stopped upgrade carries on."""

    source: str
    target: str
    began_after: int
    """The last write turn before it began. Later changes are caught up with at the end."""
    arrived_until: int = -1
    """Every article that arrived up to this turn is copied."""
    copied: int = 0


@dataclass(frozen=True)
class Upgrade:
    running: bool
    percent: int

    def __str__(self) -> str:
        if self.running:
            return f"An upgrade is running, and is {self.percent}% done."
        return (
            f"An upgrade is due, and is {self.percent}% done. `tingchao serve` carries it on "
            "unless TINGCHAO_AUTO_UPGRADE is off, and so does `tingchao rebuild`."
        )


class UpgradePending(EngineUnavailable):
    """A feature needs data that only the upgraded index has."""

    def __init__(self, feature: str, upgrade: Upgrade | None) -> None:
        progress = upgrade or "The upgrade has just ended, so search again."
        super().__init__(say("engine_error.needs_upgrade", feature=feature, progress=progress))
        self.upgrade = upgrade


class UpgradeWatch:
    """For a notice on every page. A format never goes back, so it costs nothing once up to date."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._is_over = False

    def pending(self) -> Upgrade | None:
        """None too while the engine cannot say."""
        upgrade = None
        if not self._is_over:
            with suppress(EngineError):
                upgrade = pending_upgrade(self._store)
                self._is_over = upgrade is None
        return upgrade


def pending_upgrade(store: Store) -> Upgrade | None:
    articles = store.find_live("articles")
    if articles is None or not is_outdated(articles.meta):
        return None
    checkpoint = read_checkpoint(store)
    copied = checkpoint.copied if checkpoint else 0
    percent = 100 * copied // max(store.engine.count(articles.name), 1)
    return Upgrade(Lease(store, "rebuild").is_held(), min(percent, 99))


def read_checkpoint(store: Store) -> Checkpoint | None:
    """None too where the index that it was made for is no longer live."""
    value, articles = SharedValue(store, "upgrade").read(), store.find_live("articles")
    return Checkpoint(**value) if articles and value.get("source") == articles.name else None


def save_checkpoint(store: Store, checkpoint: Checkpoint | None) -> None:
    SharedValue(store, "upgrade").update(lambda _: asdict(checkpoint) if checkpoint else {})
