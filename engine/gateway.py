"""The operations that Tingchao asks of a cluster, the same on every supported engine."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

import orjson
from more_itertools import constrained_batches

from engine.backoff import backoff
from engine.connection import Connection, Json
from engine.errors import (
    EngineError,
    EngineRejected,
    EngineUnavailable,
    IncompleteResult,
    RequestTooLarge,
    ShardUnavailable,
    SnapshotLost,
    error_for,
)
from phrases import say

SNAPSHOT_KEEP_ALIVE = "30m"
# Amazon OpenSearch Service takes 10 MiB on its smaller instances.
MAX_BULK_BYTES = 8 * 2**20
EMBEDDED_NAMES = {"cluster.name": "tingchao", "node.name": "embedded"}
BULK_STREAMS = 4
_WRITE_TIMEOUT = 300.0
_PATIENCE_WITH_BUSY_ITEMS = 30.0
_SCAN_KEEP_ALIVE = "10m"
_COMPLETE = {"allow_partial_search_results": "false"}


def put_action(index: str, document_id: str, document: Json | bytes, **conditions: int) -> bytes:
    """A bulk action that replaces a whole document, given as a mapping or as ready JSON."""
    head = orjson.dumps({"index": {"_index": index, "_id": document_id, **conditions}})
    return b"%b\n%b\n" % (head, document if isinstance(document, bytes) else orjson.dumps(document))


def delete_action(index: str, document_id: str) -> bytes:
    return orjson.dumps({"delete": {"_index": index, "_id": document_id}}) + b"\n"


class Engine(Connection):
    @cached_property
    def version(self) -> str:
        """For example "OpenSearch 3.5.0"."""
        version = self._about["version"]
        if not self._is_opensearch:
            return f"Elasticsearch {version['number']}"
        if "distribution" not in version:
            return f"OpenSearch in compatibility mode ({version['number']})"
        return f"OpenSearch {version['number']}"

    @property
    def bm25_scale(self) -> float:
        """The factor k1 + 1 in every BM25 score, which OpenSearch 3, on Lucene 10, has dropped."""
        # Unlike the engine's own version, Lucene's is true in compatibility mode too.
        if self._is_opensearch and int(self._about["version"]["lucene_version"].split(".")[0]) > 9:
            return 1.0
        return 2.2

    @property
    def index_settings(self) -> Json:
        """OpenSearch would have a refresh wait for merges, and with it everyone who writes."""
        return {"merge_on_flush.enabled": False} if self._is_opensearch else {}

    @property
    def is_embedded(self) -> bool:
        """Whether this is our own node, which no other can join."""
        about = self._about
        names = {"cluster.name": about.get("cluster_name"), "node.name": about.get("name")}
        return self._is_opensearch and names == EMBEDDED_NAMES

    @cached_property
    def _about(self) -> Json:
        return self.request("GET", "/")

    @property
    def _is_opensearch(self) -> bool:
        # In compatibility mode it passes for Elasticsearch 7.10.2 in all but the tagline.
        named = self._about["version"].get("distribution") == "opensearch"
        return named or "OpenSearch" in self._about.get("tagline", "")

    def search(self, index: str, body: Json) -> Json:
        return _complete(self.request("POST", f"/{index}/_search", body, params=_COMPLETE))

    def count(self, index: str, query: Json | None = None) -> int:
        body = {"size": 0, "track_total_hits": True, "query": query or {"match_all": {}}}
        return int(self.search(index, body)["hits"]["total"]["value"])

    def get(
        self, index: str, ids: Sequence[str], fields: Sequence[str] | None = None
    ) -> dict[str, Json]:
        """The documents that exist among these ids, refreshed or not."""
        return {each["_id"]: each["_source"] for each in self.get_whole(index, ids, fields)}

    def get_whole(
        self, index: str, ids: Sequence[str], fields: Sequence[str] | None = None
    ) -> list[Json]:
        """The same, each as the engine gives it, with its sequence number."""
        if not ids:
            return []
        params = {"_source_includes": ",".join(fields)} if fields else None
        answer = self.request("POST", f"/{index}/_mget", {"ids": ids}, params=params)
        return [doc for doc in _fetched(answer) if doc["found"]]

    def get_across(self, *places: tuple[str, str]) -> list[Json | None]:
        """Like `get`, for an index and an id each, and in their order."""
        wanted = [{"_index": index, "_id": document_id} for index, document_id in places]
        answer = self.request("POST", "/_mget", {"docs": wanted})
        return [doc.get("_source") for doc in _fetched(answer)]

    def scan(self, index: str, body: Json | None = None, batch: int = 1000) -> Iterator[Json]:
        """Every hit of a search, in no particular order unless the body sorts."""
        page = self.request(
            "POST",
            f"/{index}/_search",
            {"size": batch, "sort": ["_doc"]} | (body or {}),
            params=_COMPLETE | {"scroll": _SCAN_KEEP_ALIVE},
        )
        try:
            while True:
                hits = _complete(page)["hits"]["hits"]
                yield from hits
                if len(hits) < batch:
                    return
                scroll = {"scroll": _SCAN_KEEP_ALIVE, "scroll_id": page["_scroll_id"]}
                page = self.request("POST", "/_search/scroll", scroll)
        finally:
            with suppress(EngineError):  # It expires by itself.
                self.request("DELETE", "/_search/scroll", {"scroll_id": [page.get("_scroll_id")]})

    def bulk(self, actions: Iterable[bytes]) -> None:
        """Apply every action, or raise. Actions are safe to repeat."""
        for chunk in _chunks(actions, MAX_BULK_BYTES):
            self._apply(chunk)

    def parallel_bulk(self, actions: Sequence[bytes]) -> None:
        """Like `bulk`, in any order: a shard indexes each request on one thread only."""
        if len(chunks := list(_chunks(actions, MAX_BULK_BYTES // BULK_STREAMS))) < 2:
            self.bulk(actions)
            return
        with ThreadPoolExecutor(BULK_STREAMS) as streams:
            list(streams.map(self._apply, chunks))

    def _apply(self, actions: list[bytes]) -> None:
        try:
            for _ in backoff(_PATIENCE_WITH_BUSY_ITEMS):
                if not (actions := self._send(actions)):
                    return
        except RequestTooLarge:
            if len(actions) == 1:
                raise _too_large(actions[0]) from None
            self._apply(actions[: len(actions) // 2])
            self._apply(actions[len(actions) // 2 :])
        else:
            raise EngineUnavailable(say("engine_error.overloaded"))

    def _send(self, actions: list[bytes]) -> list[bytes]:
        """Returns the actions that the engine was too busy for."""
        answer = self.request(
            "POST",
            "/_bulk",
            b"".join(actions),
            params={"filter_path": "errors,items.*.status,items.*.error"},
            timeout=_WRITE_TIMEOUT,
        )
        if not answer["errors"]:
            return []
        postponed = []
        for action, item in zip(actions, answer["items"], strict=True):
            (outcome,) = item.values()
            if "error" in outcome:
                error = error_for(outcome["status"], outcome["error"])
                if not isinstance(error, EngineUnavailable):
                    raise error
                postponed.append(action)
        return postponed

    def refresh(self, index: str) -> None:
        answer = self.request("POST", f"/{index}/_refresh", timeout=_WRITE_TIMEOUT)
        if answer["_shards"]["failed"]:
            raise EngineUnavailable(say("engine_error.not_refreshed"))

    def open_snapshot(self, index: str) -> str:
        """Open a point in time, and return the engine's id for it."""
        params = {"keep_alive": SNAPSHOT_KEEP_ALIVE}
        if self._is_opensearch:
            params["allow_partial_pit_creation"] = "false"
            answer = self.request("POST", f"/{index}/_search/point_in_time", params=params)
            return str(answer["pit_id"])
        return str(self.request("POST", f"/{index}/_pit", params=params)["id"])

    def search_snapshot(self, snapshot_id: str, body: Json) -> Json:
        body = body | {"pit": {"id": snapshot_id, "keep_alive": SNAPSHOT_KEEP_ALIVE}}
        try:
            return _complete(self.request("POST", "/_search", body, params=_COMPLETE))
        except ShardUnavailable as error:
            # A point in time is tied to the shard copies that it was opened on.
            raise SnapshotLost from error
        except EngineRejected as error:
            if error.status == 404:
                raise SnapshotLost from error
            raise

    def close_snapshot(self, snapshot_id: str) -> None:
        with suppress(EngineError):  # It expires by itself.
            if self._is_opensearch:
                self.request("DELETE", "/_search/point_in_time", {"pit_id": [snapshot_id]})
            else:
                self.request("DELETE", "/_pit", {"id": snapshot_id})


def _complete(answer: Json) -> Json:
    if answer["timed_out"] or answer["_shards"]["failed"]:
        raise IncompleteResult(say("engine_error.partial"))
    return answer


def _fetched(answer: Json) -> list[Json]:
    documents: list[Json] = answer["docs"]
    for document in documents:
        if "error" in document:
            raise error_for(500, document["error"])
    return documents


def _too_large(action: bytes) -> RequestTooLarge:
    (target,) = orjson.loads(action.partition(b"\n")[0]).values()
    what = f"The document {target.get('_id')!r}, of {len(action) / 2**20:.1f} MiB as it is indexed,"
    return RequestTooLarge(what, "Shorten it, or raise that limit.")


def _chunks(actions: Iterable[bytes], most_bytes: int) -> Iterator[list[bytes]]:
    """An action that is larger than that goes alone."""
    return map(list, constrained_batches(actions, most_bytes, strict=False))
