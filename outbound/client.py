"""A small HTTP client that puts every request, and every redirect, past the guard."""

import http.client
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.message import Message
from functools import cached_property
from urllib.parse import quote, urljoin

import orjson
from urllib3 import HTTPHeaderDict, exceptions, make_headers

from outbound.addresses import AddressRefused, AllowList, RequestFailed, Target, check_url
from outbound.connections import line_to
from phrases import say

AGENT = "Tingchao"
_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_VISIBLE_ASCII = bytes(range(0x21, 0x7F))


@dataclass(frozen=True)
class Answer:
    url: str = field(repr=False)
    """After redirects."""
    status: int
    headers: HTTPHeaderDict
    body: bytes = field(repr=False)

    @property
    def charset(self) -> str | None:
        message = Message()
        message["content-type"] = self.headers.get("content-type", "")
        return message.get_content_charset()


@dataclass(frozen=True)
class Client:
    """Any status is an answer. Whatever prevents one raises `RequestFailed`."""

    allowed: AllowList = field(default_factory=AllowList)
    timeout: float = 30.0
    """Seconds for one request, from connecting to the last byte."""
    max_bytes: int = 20 * 2**20
    """Of a body, once it is unpacked."""

    def get(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        before: Callable[[Target], None] = lambda _: None,
    ) -> Answer:
        """Follows redirects. `before` precedes each request, and may wait or raise."""
        for _ in range(_MAX_REDIRECTS + 1):
            before(check_url(url, self.allowed))
            answer = self._request("GET", url, headers or {})
            if answer.status not in _REDIRECTS or "location" not in answer.headers:
                return answer
            # Headers are decoded as Latin-1, whatever bytes the server meant.
            location = quote(answer.headers["location"], _VISIBLE_ASCII, "latin-1")
            try:
                url = urljoin(url, location)
            except ValueError:
                raise AddressRefused(say("address_error.bad_redirect")) from None
        raise RequestFailed(say("address_error.redirects", limit=_MAX_REDIRECTS))

    def post(self, url: str, message: object, headers: Mapping[str, str] | None = None) -> Answer:
        """Sends JSON. A redirect is not followed, so the message goes only where it was meant."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        return self._request("POST", url, headers, orjson.dumps(message))

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return ssl.create_default_context()

    def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes | None = None
    ) -> Answer:
        target, deadline = check_url(url, self.allowed), time.monotonic() + self.timeout
        sent = {"Host": target.authority, "User-Agent": AGENT, "Accept-Encoding": "gzip", **headers}
        sent |= make_headers(basic_auth=target.credentials, basic_auth_encoding="utf-8")
        try:
            with line_to(target, self.allowed, self._tls, deadline) as line:
                line.connection.request(
                    method, line.path, body, sent | line.headers, preload_content=False
                )
                with line.connection.getresponse() as response:
                    content = bytearray()
                    for chunk in response.stream():
                        content += chunk
                        if len(content) > self.max_bytes:
                            raise RequestFailed(
                                say("address_error.large_answer", limit=self.max_bytes / 2**20)
                            )
        except (OSError, exceptions.HTTPError, http.client.HTTPException) as error:
            if time.monotonic() >= deadline:
                late = say("address_error.late", host=target.authority, seconds=self.timeout)
                raise RequestFailed(late) from None
            raise RequestFailed(_failure(target.authority, error)) from None
        return Answer(url, response.status, response.headers, bytes(content))


def _failure(host: str, error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return say("address_error.untrusted", host=host, cause=error.verify_message)
    if isinstance(error, exceptions.NewConnectionError):
        cause = getattr(error.__cause__, "strerror", "no connection")
        return say("address_error.out_of_reach", host=host, cause=cause)
    if isinstance(error, OSError):
        return say("address_error.out_of_reach", host=host, cause=error.strerror or error)
    return say("address_error.broken_answer", host=host, cause=type(error).__name__)
