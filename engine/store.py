"""One installation's indexes: each kind is a series of versions behind an alias."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from zoneinfo import ZoneInfo

from engine.backoff import backoff
from engine.connection import Json
from engine.errors import EngineRejected, IncompatibleData
from engine.formats import IndexFormat
from engine.gateway import Engine
from engine.migrations import migrate
from es_mappings import definition_of
from phrases import say

_CHINA = ZoneInfo("Asia/Shanghai")
_STARTING_SECONDS = 30
# Another process may have made the first index a moment ago, and its alias not show here yet.
_PATIENCE_WITH_ALIAS = 2.0


@dataclass(frozen=True)
class IndexVersion:
    name: str
    meta: Json
    shards: int = 1
    created: float = 0
    mappings: Json = field(default_factory=dict, repr=False, compare=False)

    @property
    def format(self) -> IndexFormat:
        """Of an index of articles."""
        return IndexFormat(self.meta["format"])


def current_meta(kind: str) -> Json:
    """The versions that this release writes into a new index."""
    return dict(definition_of(kind)["mappings"]["_meta"])


class Store:
    def __init__(
        self,
        engine: Engine,
        prefix: str,
        shards: int = 1,
        replicas: int | None = None,
        zone: ZoneInfo = _CHINA,
    ) -> None:
        """Without `replicas`, an index has one replica wherever there is a node to hold it.

        `zone` is the installation's, which tells the midnights among times of format 1.
        """
        self.engine = engine
        self.prefix = prefix
        self.shards = shards
        self.zone = zone
        self._replicas = replicas
        self._ensured: dict[str, IndexVersion] = {}

    def __reduce__(self) -> tuple[type["Store"], tuple[object, ...]]:
        """Another process looks the indexes up for itself."""
        return Store, (self.engine, self.prefix, self.shards, self._replicas, self.zone)

    def alias(self, kind: str) -> str:
        return f"{self.prefix}-{kind}"

    def index(self, kind: str) -> str:
        """The alias to read and write, once the index exists in a format that we know."""
        self.last_seen(kind)
        return self.alias(kind)

    def last_seen(self, kind: str) -> IndexVersion:
        """What `live` last gave in this process. A rebuild may have replaced it since."""
        return self._ensured.get(kind) or self.live(kind)

    def is_used(self, kind: str) -> bool:
        """Whether there can be anything to read. Unlike `index`, it creates nothing."""
        if kind in self._ensured:
            return True
        # The pattern also finds versions whose alias was lost, which must not pass for no data.
        return bool(self.engine.request("GET", f"/{self.alias(kind)}*/_alias"))

    def live(self, kind: str) -> IndexVersion:
        """The version behind the alias right now, created or migrated if need be."""
        version = self.find_live(kind) or self._create_first(kind)
        if kind not in self._ensured and time.time() - version.created < _STARTING_SECONDS:
            # Another process may have just made it, and the alias shows before the shards start.
            started = {"wait_for_active_shards": version.shards}
            self.engine.request("GET", f"/_cluster/health/{version.name}", params=started)
        meta = migrate(self.engine, kind, version.name, version.mappings)
        self._ensured[kind] = version = replace(version, meta=meta)
        return version

    def find_live(self, kind: str) -> IndexVersion | None:
        return self.find_version(kind, self.alias(kind))

    def find_version(self, kind: str, name: str) -> IndexVersion | None:
        try:
            answer = self.engine.request("GET", f"/{name}")
        except EngineRejected as error:
            if error.status == 404:
                return None
            raise
        name, index = answer.popitem()
        meta = index["mappings"].get("_meta", {})
        if "format" not in meta:
            raise IncompatibleData(say("engine_error.foreign_index", name=name))
        if meta["format"] > current_meta(kind)["format"]:
            raise IncompatibleData(
                say("engine_error.newer_format", name=name, format=meta["format"])
            )
        settings = index["settings"]["index"]
        shards, created = int(settings["number_of_shards"]), int(settings["creation_date"]) / 1000
        return IndexVersion(name, meta, shards, created, index["mappings"])

    def versions(self, kind: str) -> list[str]:
        """Oldest first. Indexes that only look like ours are left out."""
        names = self.engine.request("GET", f"/{self.alias(kind)}-*/_alias")
        ours = re.compile(re.escape(self.alias(kind)) + r"-\d{6}")
        return sorted(filter(ours.fullmatch, names))

    def next_version(self, kind: str) -> str:
        """The name that `create_version` would give."""
        numbers = [int(name[-6:]) for name in self.versions(kind)]
        return f"{self.alias(kind)}-{max(numbers, default=0) + 1:06}"

    def create_version(self, kind: str, meta: Json | None = None, name: str = "") -> str:
        """An empty index that nobody reads until it is published."""
        self.index(kind)  # So a version never exists without the alias, unless that was lost.
        name = name or self.next_version(kind)
        self.engine.request("PUT", f"/{name}", self._definition(kind, meta))
        return name

    def publish(self, kind: str, name: str) -> None:
        """Move the alias to this version in one step."""
        self.publish_together({kind: name})

    def publish_together(self, names: Mapping[str, str]) -> None:
        """Move the aliases of these kinds in one step: all of them, or none."""
        actions = []
        for kind, name in names.items():
            if live := self.find_live(kind):
                actions.append({"remove": {"index": live.name, "alias": self.alias(kind)}})
            actions.append({"add": {"index": name, "alias": self.alias(kind)}})
        self.engine.request("POST", "/_aliases", {"actions": actions})

    def drop(self, name: str) -> None:
        self.engine.request("DELETE", f"/{name}", params={"ignore_unavailable": "true"})

    def _create_first(self, kind: str) -> IndexVersion:
        alias = self.alias(kind)
        # Beside the versions that are there, an empty index would pass for all of the data.
        if not self.versions(kind):
            definition: Json = self._definition(kind) | {"aliases": {alias: {}}}
            try:
                self.engine.request("PUT", f"/{alias}-000000", definition)
            except EngineRejected as error:
                if error.kind != "resource_already_exists_exception":  # Another process was first.
                    raise
        for _ in backoff(_PATIENCE_WITH_ALIAS):
            if version := self.find_live(kind):
                return version
        raise IncompatibleData(
            say("engine_error.alias_missing", alias=alias, indexes=", ".join(self.versions(kind)))
        )

    def _definition(self, kind: str, meta: Json | None = None) -> Json:
        definition = definition_of(kind)
        settings = definition.setdefault("settings", {})
        settings.setdefault("number_of_shards", self.shards)
        settings |= self.engine.index_settings
        if self._replicas is None:
            settings["auto_expand_replicas"] = "0-1"
        else:
            settings["number_of_replicas"] = self._replicas
        mappings = definition["mappings"]
        mappings["_meta"] |= meta or {}
        if "_source" in mappings and self.engine.is_embedded:
            # A second, whole copy of each document, from which only a replica would ever read.
            mappings["_source"]["recovery_source_enabled"] = False
        return definition
