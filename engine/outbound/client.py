"""A small HTTP client that puts every request, and every redirect, past the guard."""

import http.client
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote, urljoin

import orjson
from urllib3 import HTTPHeaderDict, exceptions, make_headers

from engine.outbound.addresses import AddressRefused, AllowList, RequestFailed, Target, check_url
from engine.outbound.connections import line_to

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
                raise AddressRefused("The server redirects to a malformed address.") from None
        raise RequestFailed(f"The server redirects more than {_MAX_REDIRECTS} times.")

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
                                f"The answer is over the limit of {self.max_bytes / 2**20:g} MB."
                            )
        except (OSError, exceptions.HTTPError, http.client.HTTPException) as error:
            is_late = time.monotonic() >= deadline
            cause = f"did not answer within {self.timeout:g} seconds" if is_late else _cause(error)
            raise RequestFailed(f"{target.authority} {cause}.") from None
        return Answer(url, response.status, response.headers, bytes(content))


def _cause(error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"has a certificate that is not trusted ({error.verify_message})"
    if isinstance(error, exceptions.NewConnectionError):
        return f"is out of reach ({getattr(error.__cause__, 'strerror', 'no connection')})"
    if isinstance(error, OSError):
        return f"is out of reach ({error.strerror or error})"
    return f"sent a broken answer ({type(error).__name__})"
