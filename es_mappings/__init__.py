"""Index settings and strict mappings: one JSON file for each kind of index."""

from functools import cache
from importlib.resources import files
from typing import Any

import orjson


def definition_of(kind: str) -> dict[str, Any]:
    """A fresh copy of the request body that creates an index of this kind."""
    definition: dict[str, Any] = orjson.loads(_file_of(kind))
    return definition


@cache
def _file_of(kind: str) -> bytes:
    return (files(__name__) / f"{kind}.json").read_bytes()
