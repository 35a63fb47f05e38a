"""New versions of indexes, filled out of sight and then swapped in.

Only indexes on the shared list of leftovers are ever dropped: a build from just before its
creation, and the version that it replaces from just before the swap. So a crash at any point
strands nothing. The build that an upgrade's checkpoint names is kept, to be carried on.
"""

import logging
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files

from engine.connection import Json
from engine.errors import EngineError
from engine.gateway import Engine
from engine.lease import LIFETIME, Lease, LeaseUnavailable, Turn
from engine.state import SharedValue
from engine.store import IndexVersion, Store
from engine.upgrade import pending_upgrade, read_checkpoint
from es_mappings import definition_of

_log = logging.getLogger("tingchao.builds")


_FLOOD_STAGE = "cluster.routing.allocation.disk.watermark.flood_stage"
_SIZE = re.compile(r"([\d.]+)([kmgtp]?)b")


def free_bytes(engine: Engine) -> int:
    """Summed over the data nodes."""
    asked = {"include_defaults": "true", "flat_settings": "true"}
    layers = engine.request("GET", "/_cluster/settings", params=asked)
    settings = layers["defaults"] | layers["persistent"] | layers["transient"]
    watermark, headroom = settings[_FLOOD_STAGE], settings.get(f"{_FLOOD_STAGE}.max_headroom", "")
    nodes = engine.request("GET", "/_nodes/data:true/stats/fs")["nodes"].values()
    return sum(
        max(0, disk["available_in_bytes"] - reserve(disk["total_in_bytes"], watermark, headroom))
        for disk in (node["fs"]["total"] for node in nodes)
    )


def reserve(total: int, watermark: str, headroom: str = "") -> int:
    """What must stay free. A watermark is that size, or the share that may be used: 95% or 0.95."""
    if (size := _bytes_of(watermark)) is not None:
        return size
    share = float(watermark.rstrip("%")) / (100 if watermark.endswith("%") else 1)
    return min(round(total * (1 - share)), _bytes_of(headroom) or total)


def bytes_of_index(engine: Engine, index: str) -> int:
    """With its replicas."""
    sizes = engine.request("GET", f"/{index}/_stats/store")["_all"]["total"]
    return int(sizes.get("store", {}).get("size_in_bytes", 0))


def _bytes_of(size: str) -> int | None:
    if not (match := _SIZE.fullmatch(size.lower())):
        return None
    return int(float(match[1]) * 1024 ** " kmgtp".index(match[2] or " "))


RETIREMENT = 30 * 60.0
"""Seconds for which a replaced index stays, as long as an idle cursor lasts."""
# Long enough for the lease of a killed build to expire.
_PATIENCE = LIFETIME + 3


def kinds() -> list[str]:
    """Every kind of index that this release knows."""
    names = (each.name for each in files("es_mappings").iterdir())
    return sorted(name.removesuffix(".json") for name in names if name.endswith(".json"))


def live_versions(store: Store) -> dict[str, IndexVersion]:
    """By kind. Creates nothing, and refuses data from a newer release."""
    indexes = store.engine.request("GET", f"/{store.prefix}-*/_alias")
    names = {name for index, about in indexes.items() for name in (index, *about["aliases"])}
    used = (kind for kind in kinds() if store.alias(kind) in names)
    return {kind: live for kind in used if (live := store.find_live(kind))}


class Build(Store):
    """The store as it will be: `index(kind)` is the new version, for the kinds that have one."""

    def __init__(self, store: Store, lease: Lease, turn: Turn) -> None:
        super().__init__(store.engine, store.prefix, zone=store.zone)
        self._store, self._lease, self._turn = store, lease, turn
        self._added: dict[str, str] = {}
        self.is_swapping = False

    def index(self, kind: str) -> str:
        return self._added.get(kind) or self._store.index(kind)

    def add(self, kind: str, meta: Json | None = None) -> IndexVersion:
        self._store.index(kind)
        name = self._added[kind] = self._store.next_version(kind)
        _leftovers(self._store).update(lambda due: due | {name: 0})
        self._store.create_version(kind, meta, name)
        mappings = definition_of(kind)["mappings"]
        meta = mappings["_meta"] | (meta or {})
        return IndexVersion(name, meta, self._store.shards, mappings=mappings)

    def leave_out(self, kind: str) -> str | None:
        """The live version stays. Returns the added one, which lasts until the build ends."""
        return self._added.pop(kind, None)

    def take_over(self, kind: str, name: str) -> IndexVersion | None:
        """Carry on with what an earlier build added, if that is still there."""
        if version := self._store.find_version(kind, name):
            self._added[kind] = name
        return version

    def confirm(self) -> None:
        """Raise if another build has taken over, as one may during a long pause."""
        self._lease.confirm(self._turn)

    def swap_in(self) -> None:
        """The caller holds the write lease, whose next turn makes searches see the change."""
        self.confirm()
        replaced = filter(None, map(self._store.find_live, self._added))
        retired = {version.name: time.time() + RETIREMENT for version in replaced}
        _leftovers(self._store).update(lambda due: due | retired)
        self.is_swapping = True
        self._store.publish_together(self._added)


@contextmanager
def sole_build(store: Store) -> Iterator[Build]:
    """One build at a time. What it has not swapped in by the end is dropped."""
    live_versions(store)
    lease = Lease(store, "rebuild")
    if (upgrade := pending_upgrade(store)) and upgrade.running:
        _log.info("%s Waiting for it...", upgrade)
        lease.wait_until_free()
    with lease.hold(_PATIENCE) as turn:
        _drop_due(store)
        build = Build(store, lease, turn)
        try:
            yield build
        except BaseException:
            # A swap that got no answer may still happen, so its indexes wait for the next command.
            if not build.is_swapping:
                with suppress(EngineError):
                    build.confirm()
                    _drop_due(store)
            raise
        _drop_due(store)


def drop_leftovers(store: Store) -> dict[str, float]:
    """Drop abandoned builds and indexes past their retirement, unless a build is running.

    Returns those that stay, with the time from which each may go; 0 for a build in progress.
    """
    if store.find_live("state") is None:
        return {}
    if _due(store):
        with suppress(LeaseUnavailable), Lease(store, "rebuild").hold(patience=0):
            _drop_due(store)
    return _leftovers(store).read()


def _drop_due(store: Store) -> None:
    live = {version.name for version in live_versions(store).values()}
    dropped = _due(store) - live
    for name in dropped:
        store.drop(name)
    _leftovers(store).update(lambda due: {name: due[name] for name in due.keys() - dropped - live})


def _due(store: Store) -> set[str]:
    due = {name for name, moment in _leftovers(store).read().items() if moment <= time.time()}
    checkpoint = read_checkpoint(store)
    return due - {checkpoint.target} if checkpoint else due


def _leftovers(store: Store) -> SharedValue:
    return SharedValue(store, "leftovers")
