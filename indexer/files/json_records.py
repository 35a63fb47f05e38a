"""From JSON values to flat records: wrappers opened, nested objects spelled with dots."""

import json
from collections.abc import Iterator
from typing import Any

from indexer.files.columns import Recogniser
from indexer.files.json_text import Values
from indexer.files.messages import say
from indexer.files.reports import Record, Rejection, Row

_WRAPPERS = {"data", "items", "list", "records", "RECORDS", "rows", "result", "results", "hits"}
_WRAPPERS |= {"articles", "posts", "statuses", "events"}
_MONGO_TYPES = ("$oid", "$date", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal")
_DEEPEST = 4


def json_rows(values: Values, recogniser: Recogniser) -> Iterator[Row | Rejection]:
    for item in values:
        if isinstance(item, Rejection):
            yield item
            continue
        place, value = item
        for each in _unwrapped(value, recogniser):
            if isinstance(each, dict):
                record = flattened(each)
                yield Row(place, record, recogniser.layout(tuple(record)))
            else:
                yield Rejection(place, say("not_an_object"), json.dumps(each, ensure_ascii=False))


def flattened(record: Record, depth: int = _DEEPEST) -> Record:
    if dict not in map(type, record.values()):
        return record
    if isinstance(record.get("_source"), dict) and depth:  # A hit dumped from a search engine.
        return flattened({"id": record.get("_id")} | record["_source"], depth - 1)
    flat: dict[str, Any] = {}
    for name, cell in record.items():
        while isinstance(cell, dict) and len(cell) == 1 and next(iter(cell)) in _MONGO_TYPES:
            (cell,) = cell.values()
        if isinstance(cell, dict) and depth:
            flat |= {f"{name}.{key}": each for key, each in flattened(cell, depth - 1).items()}
        else:
            flat[name] = cell
    return flat


def _unwrapped(value: Any, recogniser: Recogniser) -> list[Any]:
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    is_row = not recogniser.layout(tuple(value)).missing
    if is_row and _WRAPPERS.isdisjoint(value):
        return [value]
    # A post may hold a list of comments, so a row is opened only under a wrapper's usual names.
    inside = {name: cell for name, cell in value.items() if not is_row or name in _WRAPPERS}
    lists = list(_lists_of_objects(inside, _DEEPEST))
    of_rows = [each for each in lists if not recogniser.layout(tuple(flattened(each[0]))).missing]
    if of_rows:
        return [row for each in of_rows for row in each]
    if lists and recogniser.layout(tuple(flattened(value))).missing:
        return max(lists, key=len)  # So that the error lists the columns of the rows.
    return [value]


def _lists_of_objects(value: dict[str, Any], depth: int) -> Iterator[list[Any]]:
    for cell in value.values():
        if isinstance(cell, list) and cell and isinstance(cell[0], dict):
            yield cell
        elif isinstance(cell, dict) and depth:
            yield from _lists_of_objects(cell, depth - 1)
