"""A loopback proxy in front of the real engine, for injecting faults and recording requests.

    with FaultProxy(engine_url) as proxy:
        store = proxy.store(store)      # or TINGCHAO_ES_URL=proxy.url for a command
        proxy.switch_off()              # connections are refused, as while a node restarts
        proxy.switch_on()
        proxy.intercept = lambda request: Response(429, {...}) if ... else None

An intercept returns None to let a request through, a `Response` to answer it, or `DROP` to hang
up. It may call `proxy.forward(request)` first, to change the answer or lose it after the work.
The proxy adds the credentials of the engine's URL as it forwards, so its own URL has none.
"""

import json
import socket
import ssl
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from elastic_transport.client_utils import url_to_node_config

from engine.connection import Endpoint
from engine.gateway import Engine
from engine.store import Store

DROP = object()


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    def json(self):
        return json.loads(self.body)


@dataclass(frozen=True)
class Response:
    status: int
    body: dict | bytes

    def json(self):
        return self.body if isinstance(self.body, dict) else json.loads(self.body)


class FaultProxy:
    def __init__(self, engine_url, tls=None):
        """With a server's SSL context as `tls`, the proxy speaks HTTPS."""
        self._tls = tls
        self.requests = []
        self.intercept = lambda request: None
        self._engine = url_to_node_config(engine_url)
        self._port = 0
        self._server = None
        self._connections = set()
        self._engines = []

    def __enter__(self):
        self.switch_on()
        return self

    def __exit__(self, *_):
        self.switch_off()
        for engine in self._engines:
            engine.close()

    @property
    def url(self):
        return f"{'https' if self._tls else 'http'}://127.0.0.1:{self._port}"

    def store(self, direct, **endpoint):
        """The same indexes as the direct store's, reached through the proxy."""
        self._engines.append(Engine(Endpoint((self.url,), **endpoint)))
        return Store(self._engines[-1], direct.prefix, direct.shards)

    def switch_on(self):
        self._server = _Server(("127.0.0.1", self._port), _Handler)
        self._server.proxy = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        self._port = self._server.server_address[1]
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def switch_off(self):
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def forward(self, request):
        headers = {k: v for k, v in request.headers.items() if k not in ("host", "content-length")}
        headers |= {name.lower(): value for name, value in self._engine.headers.items()}
        with closing(HTTPConnection(self._engine.host, self._engine.port, timeout=120)) as engine:
            engine.request(request.method, request.target, request.body or None, headers)
            answer = engine.getresponse()
            return Response(answer.status, answer.read())


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.proxy._connections.add(self.connection)
        with suppress(ConnectionError, ssl.SSLError):  # Tests cut connections on purpose.
            super().handle()
        self.server.proxy._connections.discard(self.connection)

    def _relay(self):
        proxy = self.server.proxy
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        request = Request(self.command, self.path, headers, body)
        proxy.requests.append(request)
        response = proxy.intercept(request) or proxy.forward(request)
        if response is DROP:
            self.close_connection = True
            return
        body = (
            json.dumps(response.body).encode() if isinstance(response.body, dict) else response.body
        )
        self.send_response(response.status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = do_HEAD = _relay

    def log_message(self, *_):
        pass
