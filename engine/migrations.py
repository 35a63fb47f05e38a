"""What an index from an earlier release gains in place, from the first process that opens it."""

import logging

from engine.connection import Json
from engine.gateway import Engine
from es_mappings import definition_of

# These say how an article's fields were derived, so only a rebuild can raise them.
_VERSIONS_OF_ARTICLES = ("format", "fingerprints")

_log = logging.getLogger("tingchao.upgrade")


def is_outdated(meta: Json) -> bool:
    """Whether an index of articles with this meta needs a rebuild."""
    current = definition_of("articles")["mappings"]["_meta"]
    return any(meta[version] != current[version] for version in _VERSIONS_OF_ARTICLES)


def migrate(engine: Engine, kind: str, index: str, mappings: Json) -> Json:
    """Add the fields that the index lacks, and return its meta. Safe to repeat, and to race."""
    current, meta = definition_of(kind)["mappings"], dict(mappings["_meta"])
    change: Json = {}
    if lacking := _lacking(current["properties"], mappings["properties"]):
        change["properties"] = lacking
    if kind != "articles" and meta["format"] < current["_meta"]["format"]:
        meta = change["_meta"] = meta | {"format": current["_meta"]["format"]}
    if change:
        engine.request("PUT", f"/{index}/_mapping", change)
        _log.debug("Migrated %s in place: %s", index, change)
    return meta


def _lacking(wanted: Json, present: Json) -> Json:
    """The definitions of the fields that are not present, at any depth."""
    lacking: Json = {}
    for name, field in wanted.items():
        if name not in present:
            lacking[name] = field
        elif inner := _lacking(field.get("properties", {}), present[name].get("properties", {})):
            lacking[name] = field | {"properties": inner}
    return lacking
