"""The product as a user runs it: its command, its service, and indexes of the run's own."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson

from benchmarks.released import TODAY
from engine.backoff import backoff
from engine.store import Store
from tingchao.settings import Settings
from tingchao.wiring import open_store

_START = ("-m", "tingchao")


def store_named(name: str) -> Store:
    return open_store(Settings(index=f"tingchao-bench-{name}"))


def empty(store: Store) -> Store:
    """Drops the store's indexes, and returns a store that knows that."""
    for name in store.engine.request("GET", f"/{store.prefix}-*/_alias"):
        store.drop(name)
    return Store(store.engine, store.prefix, store.shards)


def without_caches(store: Store) -> None:
    """Repeating one request must not be cheaper than sending it once."""
    engine, index = store.engine, store.alias("articles")
    engine.request("POST", f"/{index}/_close", timeout=600)
    off = {"index.requests.cache.enable": False, "index.queries.cache.enabled": False}
    engine.request("PUT", f"/{index}/_settings", off)
    engine.request("POST", f"/{index}/_open", timeout=600)


def merged_bytes(store: Store) -> float:
    """What an article takes in one segment.

    Until every replica is sure to have a document, the engine keeps the whole of it as it was
    sent. A merge before that would count those copies, which are not there for long.
    """
    engine, index = store.engine, store.alias("articles")
    for _ in backoff(120, longest=2):
        answer = engine.request("GET", f"/{index}/_stats/docs", params={"level": "shards"})
        (version,) = answer["indices"].values()
        if all(
            lease["retaining_seq_no"] > shard["seq_no"]["max_seq_no"]
            for shard in chain(*version["shards"].values())
            for lease in shard["retention_leases"]["leases"]
        ):
            break
    else:
        raise RuntimeError(f"The engine still keeps the history of {index}.")
    engine.request("POST", f"/{index}/_flush", params={"force": "true"}, timeout=600)
    engine.request("POST", f"/{index}/_forcemerge", params={"max_num_segments": 1}, timeout=600)
    engine.refresh(index)
    (version,) = engine.request("GET", f"/{index}/_segments")["indices"].values()
    segments = [
        each for copies in version["shards"].values() for each in copies[0]["segments"].values()
    ]
    return float(
        sum(each["size_in_bytes"] for each in segments if each["search"]) / engine.count(index)
    )


@contextmanager
def command(
    store: Store, *arguments: str, code: Path = TODAY, start: Sequence[str] = _START
) -> Iterator[subprocess.Popen[bytes]]:
    """Runs `tingchao` on the store, and ends it on leaving if it has not ended."""
    settings = {"TINGCHAO_INDEX": store.prefix, "TINGCHAO_API_TOKEN": ""}
    process = subprocess.Popen(
        [sys.executable, "-P", *start, *arguments],
        env=os.environ | settings | {"PYTHONPATH": str(code), "PYTHONDONTWRITEBYTECODE": ""},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


def run(
    store: Store,
    *arguments: str,
    code: Path = TODAY,
    start: Sequence[str] = _START,
    typed: str = "",
) -> None:
    with command(store, *arguments, code=code, start=start) as process:
        process.communicate(typed.encode())
        if status := process.returncode:
            raise RuntimeError(f"tingchao {' '.join(arguments)} ended with status {status}")


class Client:
    """One kept-alive connection to the service."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self._last_used = time.monotonic()
        self._headers = {"Content-Type": "application/json"}

    def sign_in(self, name: str, password: str) -> None:
        """As a browser does. Later requests carry the session's cookie."""
        form = urlencode({"name": name, "password": password})
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        self._connection.close()
        self._connection.request("POST", "/signin", form, headers)
        with self._connection.getresponse() as response:
            response.read()
            if response.status != 303:
                raise RuntimeError(f"Signing in ended with status {response.status}")
            self._headers["Cookie"] = response.headers["set-cookie"].partition(";")[0]

    def get(self, path: str, **parameters: object) -> Any:
        return self._ask("GET", f"{path}?{urlencode(parameters, doseq=True)}")

    def post(self, path: str, body: object) -> Any:
        return self._ask("POST", path, orjson.dumps(body))

    def _ask(self, method: str, target: str, body: bytes | None = None) -> Any:
        if time.monotonic() - self._last_used > 3:  # The server hangs up on idle clients.
            self._connection.close()
        self._last_used = time.monotonic()
        self._connection.request(method, target, body, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 300:
            raise RuntimeError(answer.decode())
        is_json = response.headers.get_content_type() == "application/json"
        return orjson.loads(answer) if is_json else answer


class Served(NamedTuple):
    port: int
    pid: int


@contextmanager
def served(store: Store, workers: int = 1, code: Path = TODAY) -> Iterator[Served]:
    """Runs `tingchao serve`."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = ("--port", str(port), "--workers", str(workers))
    with command(store, "serve", *options, code=code) as process:
        for _ in backoff(120, longest=0.5):
            with suppress(OSError, RuntimeError):
                Client(port).get("/healthz")
                break
        yield Served(port, process.pid)


@contextmanager
def service(store: Store, workers: int = 1, code: Path = TODAY) -> Iterator[int]:
    """Like `served`, and gives only the port."""
    with served(store, workers, code) as server:
        yield server.port
