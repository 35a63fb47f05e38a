"""A JSON message as one body, or as several of the same shape where its stories are many."""

from collections.abc import Iterator

import orjson

from engine.connection import Json

# Proxies such as nginx refuse more than 1 MiB, and would do so at every later attempt too.
MAX_BODY_BYTES = 1_000_000


def bodies_of(payload: Json) -> Iterator[Json]:
    """Each counts its own stories in `new_stories`. Only the first has the spikes."""
    stories = payload.get("stories", [])
    if len(stories) < 2 or len(orjson.dumps(payload)) <= MAX_BODY_BYTES:
        yield payload
        return
    half = len(stories) // 2
    yield from bodies_of(_holding(payload, stories[:half]))
    yield from bodies_of(_holding(payload, stories[half:]) | {"surges": [], "volume": None})


def _holding(payload: Json, stories: list[Json]) -> Json:
    return payload | {"new_stories": len(stories), "stories": stories}
