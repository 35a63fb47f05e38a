"""The embedded node answers only those who have its secret. One node serves most of the tests."""

import json
import logging
import subprocess
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

import httpx
import pytest
from typer.testing import CliRunner

from engine.backoff import backoff
from engine.errors import EngineError
from engine.node import Distribution, Node, account, guard, launch, process
from tests.nodes import DISTRIBUTION, temporary_node
from tingchao.cli import app

pytestmark = pytest.mark.slow

HEAP = "256m"


def ask(url, method="GET", **options):
    return httpx.request(method, url, trust_env=False, timeout=60, **options)


def run(node, *arguments, **settings):
    settings = {"home": str(node.home), "es_url": None, "log_level": "debug"} | settings
    environment = {f"TINGCHAO_{name.upper()}": value for name, value in settings.items()}
    return CliRunner().invoke(app, arguments, env=environment)


class Unguarded(Distribution):
    home = Distribution.unpacked


UNGUARDED = Unguarded(DISTRIBUTION.opensearch, DISTRIBUTION.openjdk)


def start_as_release_0_2_did(node):
    DISTRIBUTION.install()
    folder = node.folder / "run"
    node.folder.mkdir()
    node.folder.chmod(0o755)
    launch.lay_out(folder, node.folder / "data", {"http.port": 0, "transport.type": None})
    with node.log.open("wb") as log:
        command = launch.command(UNGUARDED, folder, HEAP)
        process = subprocess.Popen(command, cwd=folder, stdout=log, **account.process_options())
    record = {"pid": process.pid, "signature": launch.signature(folder)}
    (node.folder / "process.json").write_text(json.dumps(record))
    for _ in backoff(300, longest=0.25):
        with suppress(FileNotFoundError):
            record["url"] = f"http://{launch.ports_file(folder).read_text().split()[0]}"
            break
    (node.folder / "process.json").write_text(json.dumps(record))
    return record["url"]


def test_without_the_guard_the_node_does_not_start():
    with temporary_node(heap=HEAP, settings={"transport.type": None}) as node:
        DISTRIBUTION.install()
        with pytest.raises(EngineError, match=r"unknown setting \[tingchao"):
            replace(node, distribution=UNGUARDED).start()


@pytest.fixture(scope="module")
def upgraded():
    """A node that the last release left running, its address then, and what `status` said."""
    with temporary_node(heap=HEAP) as node:
        address = start_as_release_0_2_did(node)
        ask(f"{address}/kept/_doc/a", "PUT", json={"title": "云溪停水"}).raise_for_status()
        said = run(node, "engine", "status").output
        node.start()
        yield node, address, said


@pytest.fixture
def node(upgraded):
    return upgraded[0]


def test_an_open_node_is_restarted_on_its_port_with_its_data(upgraded):
    node, address, said = upgraded
    assert "others may be able to reach it" in said
    assert "others may" not in run(node, "engine", "status").output
    assert node.address() == address
    assert ask(f"{node.url()}/kept/_doc/a").json()["_source"] == {"title": "云溪停水"}


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"authorization": ""},
        {"authorization": "Basic dGluZ2NoYW86"},
        {"origin": "https://elsewhere.example"},
        {"host": "elsewhere.example"},
    ],
)
def test_without_the_secret_nothing_is_read_or_changed(node, headers):
    for request in ("GET /", "GET /_search", "HEAD /kept", "POST /_bulk", "DELETE /kept"):
        method, path = request.split()
        answer = ask(node.address() + path, method, headers=headers)
        assert answer.status_code == 401
        assert "www-authenticate" not in answer.headers  # So no browser remembers the secret.
    assert ask(f"{node.url()}/kept/_doc/a").status_code == 200


def test_neither_a_near_miss_nor_the_digest_is_the_secret(node):
    secret = urlsplit(node.url()).password
    for guess in (secret[:-1], f"{secret}0", guard.digest(secret)):
        assert ask(guard.with_secret(node.address(), guess)).status_code == 401


@pytest.mark.parametrize(
    "headers",
    [{"origin": "null"}, {"sec-fetch-site": "cross-site"}, {"sec-fetch-site": "same-site"}],
)
def test_a_page_is_refused_even_if_its_browser_adds_the_secret(node, headers):
    assert ask(node.url(), headers=headers).status_code == 401


def test_the_only_port_is_the_guarded_one(node):
    sockets = node.process().net_connections()
    ports = {each.laddr.port for each in sockets if each.status in ("LISTEN", "NONE")}
    assert ports == {urlsplit(node.address()).port}


def test_only_the_modules_in_use_are_loaded(node):
    (about,) = ask(f"{node.url()}/_nodes/plugins").json()["nodes"].values()
    names = {module["name"] for module in about["modules"]}
    assert names == {"analysis-common", "mapper-extras", "transport-netty4"}


def test_the_secret_is_in_one_file_and_others_read_nothing_but_the_process_record(node):
    secret = urlsplit(node.url()).password
    files = [*node.folder.iterdir(), *(node.folder / "run").rglob("*")]
    holders = [each for each in files if each.is_file() and secret.encode() in each.read_bytes()]
    assert holders == [node.folder / "secret"]
    assert holders[0].stat().st_uid == node.home.stat().st_uid
    assert secret not in str(node.process().cmdline())
    private = {each.name for each in node.folder.iterdir() if not each.stat().st_mode & 0o077}
    assert private == {"secret", "node.log", "previous.log", "data", "run"}


def test_only_engine_start_shows_the_secret(node, caplog):
    secret = urlsplit(node.url()).password
    assert run(node, "engine", "start").stdout.strip() == node.url()
    for arguments in (["engine", "status"], ["status"]):
        shown = run(node, *arguments).output
        assert node.address() in shown
        assert secret not in shown
    logging.getLogger("tingchao.node").addHandler(caplog.handler)
    try:
        assert process._restarted(node, "http://127.0.0.1:1")
    finally:
        logging.getLogger("tingchao.node").removeHandler(caplog.handler)
    assert node.address() in caplog.text
    assert secret not in caplog.text


def test_commands_use_the_secret_whatever_password_is_left_over(node):
    assert run(node, "status", es_password="stale").exit_code == 0
    assert run(node, "status", es_url=node.url(), es_api_key="stale").exit_code == 0
    refusal = run(node, "status", es_url=node.address(), es_password="stale").exception
    assert "what `tingchao engine start` prints" in str(refusal)


def test_a_node_with_another_secret_or_guard_is_not_taken_for_guarded(node, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(guard, "version", lambda: "newer")
        assert node.url() is None
    monkeypatch.setattr(Node, "_secret_file", node.home / "replaced")
    assert node.url() is None
    guard.secret_for_launch(node.home / "replaced")
    assert node.url() is None


def test_the_secret_lasts_until_others_could_read_it(tmp_path):
    file = tmp_path / "secret"
    first = guard.secret_for_launch(file)
    assert guard.secret_for_launch(file) == first
    file.chmod(0o644)
    assert guard.secret_for_launch(file) != first
    assert file.stat().st_mode & 0o777 == 0o600
