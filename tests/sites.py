"""A web site on loopback, whose pages a test sets and whose visits it reads."""

import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from outbound import AllowList


@dataclass(frozen=True)
class Visit:
    method: str
    path: str
    headers: Message
    body: bytes


class Site(ThreadingHTTPServer):
    """A page is a body, a (status, headers, body), or a function of the handler that gives one."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages, self.visits = {}, []
        self.place = f"127.0.0.1:{self.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.place}"
        self.allowed = AllowList.parse(self.place)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    @property
    def paths(self):
        return [visit.path for visit in self.visits]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.visits.append(Visit(self.command, self.path, self.headers, sent))
        page = self.server.pages.get(self.path, (404, {}, ""))
        if callable(page) and (page := page(self)) is None:
            return
        status, headers, body = page if isinstance(page, tuple) else (200, {}, page)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
