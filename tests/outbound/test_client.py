"""The guarded client, against this test's own loopback sites."""

import gzip
import select
import socket
import time

import pytest

from outbound import AddressRefused, AllowList, Client, RequestFailed
from tests.certificates import new_authority
from tests.sites import Site


@pytest.fixture
def lookups(monkeypatch):
    """Names under .test resolve to loopback, except for unknown.test. No resolver is asked."""
    asked, resolve = [], socket.getaddrinfo

    def to_loopback(host, *others, **options):
        if host != "127.0.0.1":
            asked.append(host)
        if host == "unknown.test":
            raise socket.gaierror
        return resolve("127.0.0.1", *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_loopback)
    return asked


@pytest.fixture
def secure_site(tmp_path, monkeypatch):
    authority, tls = new_authority(tmp_path, "DNS:news.test,DNS:unknown.test")
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    with Site(tls) as site:
        site.pages["/"] = "secure"
        yield site


def test_an_unlisted_site_gets_no_request_by_address_name_or_redirect(site, lookups):
    with Site() as unlisted:
        by_name = f"http://news.test:{unlisted.server_port}/"
        site.pages = {
            "/a": (302, {"Location": unlisted.url}, ""),
            "/b": (301, {"Location": by_name}, ""),
        }
        for url in (unlisted.url, by_name, f"{site.url}/a", f"{site.url}/b"):
            with pytest.raises(AddressRefused):
                Client(site.allowed).get(url)
        with pytest.raises(AddressRefused):
            Client(site.allowed).post(by_name, {})
        assert (site.paths, unlisted.paths) == (["/a", "/b"], [])


def test_a_name_is_looked_up_once_and_the_certificate_must_be_its_own(secure_site, lookups):
    client, port = Client(secure_site.allowed), secure_site.server_port
    assert client.get(f"https://news.test:{port}").body == b"secure"
    assert lookups == ["news.test"]
    assert secure_site.visits[0].headers["host"] == f"news.test:{port}"
    with pytest.raises(RequestFailed, match="certificate"):
        client.get(f"https://other.test:{port}")


def test_a_password_does_not_follow_a_redirect_to_another_site(site):
    with Site() as other:
        site.pages["/"] = (302, {"Location": f"{other.url}/新".encode().decode("latin-1")}, "")
        client = Client(AllowList.parse(f"{site.place},{other.place}"))
        assert client.get(f"http://me:secret@{site.place}/").url == f"{other.url}/%E6%96%B0"
        assert site.visits[0].headers["authorization"] == "Basic bWU6c2VjcmV0"
        assert "authorization" not in other.visits[0].headers


def test_a_post_sends_json_and_stays_where_it_was_sent(site):
    site.pages["/hook"] = (307, {"Location": "/elsewhere"}, "")
    assert Client(site.allowed).post(f"{site.url}/hook", {"文": 1}).status == 307
    assert [(each.method, each.body.decode()) for each in site.visits] == [("POST", '{"文":1}')]


def trickle(opening):
    def page(handler):
        handler.wfile.write(opening)
        for _ in range(100):
            handler.wfile.write(b"x")
            time.sleep(0.05)

    return page


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((302, {"Location": "/?key=secret"}, ""), "redirects more than 5 times"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2**21))), "limit of 1 MB"),
        ((200, {"Content-Length": 50}, "cut"), "broken answer"),
        (trickle(b"HTTP/1.0 200 OK\r\nSlow: "), "within 0.5 seconds"),
        (trickle(b"HTTP/1.0 200 OK\r\n\r\n"), "within 0.5 seconds"),
    ],
    ids=["loop", "large", "cut short", "slow header", "slow body"],
)
def test_a_bad_answer_fails_with_its_cause_and_without_the_url(site, page, cause):
    site.pages["/?key=secret"] = page
    client = Client(site.allowed, timeout=0.5 if callable(page) else 30, max_bytes=2**20)
    with pytest.raises(RequestFailed, match=cause) as failure:
        client.get(f"{site.url}/?key=secret")
    assert "secret" not in str(failure.value)


def test_the_proxy_carries_what_the_guard_lets_through(site, secure_site, lookups, monkeypatch):
    def tunnel(handler):
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        with socket.create_connection(secure_site.server_address) as far:
            other_end = {far: handler.connection, handler.connection: far}
            while data := (ready := select.select([*other_end], [], [])[0][0]).recv(2**16):
                other_end[ready].sendall(data)

    place = f"unknown.test:{secure_site.server_port}"
    site.pages[place] = tunnel
    monkeypatch.setenv("HTTPS_PROXY", f"http://me:secret@{site.place}")

    assert Client().get(f"https://{place}/").body == b"secure"
    with pytest.raises(AddressRefused):
        Client().get(f"https://news.test:{secure_site.server_port}/")
    monkeypatch.setenv("NO_PROXY", "news.test")
    Client(secure_site.allowed).get(f"https://news.test:{secure_site.server_port}/")

    (visit,) = site.visits
    assert visit.headers["proxy-authorization"] == "Basic bWU6c2VjcmV0"
    assert ["proxy-authorization" in each.headers for each in secure_site.visits] == [False] * 2
