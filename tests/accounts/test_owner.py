"""Who gets in while there is no user, over real connections."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from accounts.tokens import Access
from engine.backoff import backoff
from workbench import admission

pytestmark = pytest.mark.slow

FIRST_USER = {"name": "lan", "password": "tide and moon", "role": "administrator"}
NGINX = """
daemon off; pid nginx.pid; {user} events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{ listen 127.0.0.1:{port}; location / {{ proxy_pass {service}; }} }}
}}
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, url, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            assert any(_answers(url) for _ in backoff(120, longest=0.2))
            yield
        finally:
            process.terminate()


def _answers(url):
    try:
        return httpx.get(f"{url}/static/icon.svg").is_success
    except httpx.TransportError:
        return False


@pytest.fixture(scope="module")
def served(new_store, engine_url, tmp_path_factory):
    """`tingchao serve` with its defaults, but for two workers."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    command = [sys.executable, "-m", "tingchao", "serve", f"--port={port}", "--workers=2"]
    settings = {"TINGCHAO_ES_URL": engine_url, "TINGCHAO_INDEX": new_store().prefix}
    log = tmp_path_factory.mktemp("serve") / "log"
    with log.open("w") as errors, running(command, url, env=os.environ | settings, stderr=errors):
        yield SimpleNamespace(url=url, link=re.search(r"\S+token=\S+", log.read_text())[0])


@pytest.fixture
def stranger(client_of, store, monkeypatch):
    monkeypatch.setattr(admission, "account_behind", lambda *_: os.geteuid() + 1)
    return client_of(store, access=Access(link_token="from-the-link"))


@pytest.mark.parametrize(
    ("listening", "connecting"),
    [("127.0.0.1", "127.0.0.1"), ("127.0.0.1", "::ffff:127.0.0.1"), ("::1", "::1")],
)
def test_the_kernel_names_the_account_of_a_socket_that_is_still_held(listening, connecting):
    def family(host):
        return socket.AF_INET6 if ":" in host else socket.AF_INET

    with (
        socket.create_server((listening, 0), family=family(listening)) as server,
        socket.socket(family(connecting)) as client,
    ):
        client.connect((connecting, server.getsockname()[1]))
        connection, address = server.accept()
        ends = address[:2], connection.getsockname()[:2]
        assert admission.account_behind(*ends) == os.geteuid()
        if os.geteuid() == 0:  # Only root can give a socket away.
            os.fchown(client.fileno(), 4321, -1)
            assert admission.account_behind(*ends) == 4321
        client.close()  # As after sending a request blindly. The kernel now calls it root's.
        assert admission.account_behind(*ends) is None
        assert admission.account_behind(server.getsockname()[:2], (listening, 1)) is None
        connection.close()


def test_the_owner_gets_in_unless_the_request_was_forwarded(served):
    assert httpx.get(f"{served.url}/api/account").json()["name"] == "(local)"
    for header in ("Forwarded", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-IP", "Via"):
        answer = httpx.get(f"{served.url}/api/account", headers={header: "127.0.0.1"})
        assert answer.status_code == 401


def test_every_worker_takes_the_printed_link(served):
    for _ in range(8):
        with httpx.Client(base_url=served.url, headers={"via": "1.1 proxy"}) as visitor:
            assert visitor.get(served.link).headers["location"] == "/"
            assert visitor.get("/api/account").json()["name"] == "(sign-in link)"


@pytest.mark.nginx
@pytest.mark.parametrize("user", ["", "user root;"], ids=["its own account", "the service's"])
def test_an_unconfigured_nginx_lets_nobody_in_without_the_link(served, user):
    url = f"http://127.0.0.1:{(port := free_port())}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "conf").write_text(NGINX.format(user=user, port=port, service=served.url))
        nginx = ["/usr/sbin/nginx", "-p", folder, "-c", "conf", "-e", "stderr"]
        with running(nginx, url), httpx.Client(base_url=url) as visitor:
            assert visitor.get("/api/users").status_code == 401
            visitor.get(served.link.removeprefix(served.url))
            assert visitor.get("/api/users").status_code == 200


def test_another_account_is_told_of_the_link(stranger):
    assert stranger.post("/api/users", json=FIRST_USER).status_code == 401
    assert "登录链接" in stranger.get("/").text
    assert stranger.get("/signin?token=a-guess").status_code == 401
    assert stranger.get("/api/search").status_code == 401


def test_the_link_ends_with_the_first_user_who_stays_signed_in(stranger):
    stranger.get("/signin?token=from-the-link")
    of_the_link = dict(stranger.cookies)
    stranger.post("/users", data=FIRST_USER)
    assert stranger.get("/api/account").json()["name"] == "lan"
    assert stranger.get("/signin?token=from-the-link").url.path == "/"

    stranger.cookies = of_the_link
    assert stranger.get("/api/account").status_code == 401
    assert "已失效" in stranger.get("/signin?token=from-the-link").text
    assert stranger.post("/signin", data={"token": "from-the-link"}).status_code == 401
    as_bearer = {"authorization": "Bearer from-the-link"}
    assert stranger.get("/api/account", headers=as_bearer).status_code == 401


def test_a_lasting_token_is_not_taken_from_an_address(client_of, store):
    client = client_of(store, access=Access(api_token="writer-secret"))
    assert client.get("/signin?token=writer-secret").status_code == 401
