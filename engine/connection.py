"""Plain JSON over the `elasticsearch` package's transport.

The client's own API methods work only with Elasticsearch 9. Its transport brings the same
connection pool, TLS and fail-over to every engine.
"""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import orjson
from elastic_transport import ConnectionTimeout, NodeConfig, TlsError, TransportError
from elastic_transport.client_utils import basic_auth_to_header, url_to_node_config
from elasticsearch import Elasticsearch, JsonSerializer

from engine.errors import EngineError, EngineUnavailable, error_for
from phrases import say

Json = dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    """Where the cluster is and how to sign in."""

    urls: tuple[str, ...] = field(repr=False)
    user: str = "elastic"
    password: str | None = field(default=None, repr=False)
    api_key: str | None = field(default=None, repr=False)
    ca_file: Path | None = None
    timeout: float = 30.0


class _FastJson(JsonSerializer):
    def json_loads(self, data: bytes) -> Any:
        return orjson.loads(data)


class Connection:
    def __init__(self, endpoint: Endpoint) -> None:
        nodes = [_node_config(url, endpoint) for url in endpoint.urls]
        self.address = ", ".join(f"{node.scheme}://{node.host}:{node.port}" for node in nodes)
        self._endpoint = endpoint
        self._retries = len(nodes)
        self._transport = Elasticsearch(
            nodes, serializers={"application/json": _FastJson()}, meta_header=False
        ).transport

    def __reduce__(self) -> tuple[type["Connection"], tuple[Endpoint]]:
        """Another process connects for itself."""
        return type(self), (self._endpoint,)

    def request(
        self,
        method: str,
        path: str,
        body: Json | bytes | None = None,
        *,
        params: Mapping[str, object] | None = None,
        timeout: float | None = None,
    ) -> Json:
        """Send one request. A body of bytes is newline-delimited JSON."""
        media_type = "application/x-ndjson" if isinstance(body, bytes) else "application/json"
        # Encoded here, or the transport would report a fault in the body as one of its own.
        encoded = body if body is None or isinstance(body, bytes) else orjson.dumps(body)
        try:
            meta, answer = self._transport.perform_request(
                method,
                f"{path}?{urlencode(params)}" if params else path,
                body=encoded,
                headers={"accept": "application/json", "content-type": media_type},
                request_timeout=timeout or self._endpoint.timeout,
                # Each node that cannot be reached is passed over. After an answer, waiting and
                # trying again is the caller's choice.
                max_retries=self._retries,
                retry_on_status=(),
            )
        except TlsError as error:
            raise EngineError(
                say("engine_error.tls", address=self.address, cause=error.message)
            ) from error
        except ConnectionTimeout as error:
            raise EngineUnavailable(say("engine_error.late", address=self.address)) from error
        except TransportError as error:
            raise EngineUnavailable(
                say("engine_error.out_of_reach", address=self.address)
            ) from error
        if meta.status >= 300 or not isinstance(answer, dict):
            cause = answer.get("error", answer) if isinstance(answer, dict) else answer
            raise error_for(meta.status, cause)
        return answer

    def close(self) -> None:
        self._transport.close()


def _node_config(url: str, endpoint: Endpoint) -> NodeConfig:
    try:
        node = url_to_node_config(url, use_default_ports_for_scheme=True)
    except ValueError:
        # The library's message would repeat the URL, which may hold a password.
        raise EngineError(say("engine_error.url")) from None
    headers = dict(node.headers)
    # A URL's own password comes first: the others may be left over from another engine.
    if not urlsplit(url).password:
        if endpoint.api_key:
            headers["authorization"] = f"ApiKey {endpoint.api_key}"
        elif endpoint.password:
            headers["authorization"] = basic_auth_to_header((endpoint.user, endpoint.password))
    context = _trusting(endpoint.ca_file) if endpoint.ca_file and node.scheme == "https" else None
    return node.replace(headers=headers, ssl_context=context, connections_per_node=64)


def _trusting(ca_file: Path) -> ssl.SSLContext:
    context = ssl.create_default_context()
    # The CA that Elasticsearch generates states no key usage, which Python demands since 3.13.
    # The chain, the dates and the host name are checked all the same.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        raise EngineError(say("engine_error.ca_file", file=ca_file, cause=error)) from error
    return context
