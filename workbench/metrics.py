"""Prometheus metrics and one log line for each request."""

import logging
import os
import time
from dataclasses import dataclass

from fastapi import APIRouter, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    REGISTRY,
    CollectorRegistry,
    Histogram,
    generate_latest,
)
from prometheus_client.multiprocess import MultiProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

router = APIRouter()

_log = logging.getLogger("tingchao.requests")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")
_REQUEST_SECONDS = Histogram(
    "tingchao_request_duration_seconds",
    "Time to answer a request.",
    ["method", "route", "status"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)


@router.get("/metrics", tags=["service"], response_class=Response)
def metrics() -> Response:
    """Request counts and durations of all worker processes, for Prometheus."""
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class Measured:
    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        started, status = time.perf_counter(), 500

        async def send_noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, send_noting_status)
        finally:
            seconds = time.perf_counter() - started
            method = scope["method"] if scope["method"] in _METHODS else "other"
            # The route's pattern, not the address: what analysts search for stays out of logs.
            route = getattr(scope.get("route"), "path", "other")
            _REQUEST_SECONDS.labels(method, route, status).observe(seconds)
            client = (scope.get("client") or ("-",))[0]
            _log.info("%s %s %s %d %.1f ms", client, method, route, status, seconds * 1000)
