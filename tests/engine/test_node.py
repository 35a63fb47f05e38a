"""The embedded node. Only the first test starts one: that takes seconds."""

import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit
from zipfile import ZipFile

import psutil
import pytest
from fastapi.testclient import TestClient

from engine.backoff import backoff
from engine.errors import EngineError
from engine.node import Distribution, Node, account, distribution, guard, launch
from engine.node.process import kept_alive
from search.service import Service
from tests.nodes import DISTRIBUTION, temporary_node
from tingchao.settings import Settings
from tingchao.wiring import embedded_node, open_store
from workbench.app import create_app


@pytest.fixture
def taken_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def settings(tmp_path, taken_port, monkeypatch):
    """Also in the environment. The home is in a private folder, as root's is."""
    tmp_path.chmod(0o700)
    monkeypatch.delenv("TINGCHAO_ES_URL", raising=False)
    monkeypatch.setenv("TINGCHAO_HOME", str(tmp_path / "舆情 data"))
    monkeypatch.setenv("TINGCHAO_NODE_PORT", str(taken_port))
    monkeypatch.setenv("TINGCHAO_NODE_HEAP", "512m")
    node = embedded_node(Settings())
    yield Settings()
    node.stop()
    shutil.rmtree(node.folder, ignore_errors=True)


def engine_command(action):
    command = [sys.executable, "-m", "tingchao", "engine", action]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def output_of(command):
    output = command.communicate()[0]
    assert command.returncode == 0
    return output


@pytest.mark.slow
def test_two_commands_start_one_node_whose_acknowledged_writes_survive_a_kill(settings, taken_port):
    racers = [engine_command("start"), engine_command("start")]
    (url,) = {output_of(racer).strip() for racer in racers}
    node = embedded_node(settings)
    signature = launch.signature(node.folder / "run")
    everyone = psutil.process_iter(["cmdline"])
    (process,) = (each for each in everyone if signature in (each.info["cmdline"] or ()))

    assert urlsplit(url).hostname == "127.0.0.1"
    assert not url.endswith(f":{taken_port}")
    assert f"at http://127.0.0.1:{urlsplit(url).port} " in output_of(engine_command("status"))
    assert process.uids().effective != 0
    listening = {each.laddr.ip for each in process.net_connections() if each.status == "LISTEN"}
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}

    with TestClient(create_app(Service(open_store(settings))), "http://localhost") as client:
        client.post("/api/articles", json=[{"id": "a", "title": "云溪停水"}]).raise_for_status()
        with kept_alive(node):
            process.kill()
            waits = backoff(120, longest=0.5)
            assert any(node.process() not in (None, process) and node.url() for _ in waits)
        assert [hit["id"] for hit in client.get("/api/search?q=停水").json()["hits"]] == ["a"]
    stored_source = open_store(settings).live("articles").mappings["_source"]
    assert stored_source["recovery_source_enabled"] is False

    assert "has stopped" in output_of(engine_command("stop"))
    assert "not running" in output_of(engine_command("status"))
    assert not node.has_died()


def test_status_and_stop_leave_no_trace_where_there_is_no_node(settings):
    assert "not running" in output_of(engine_command("status"))
    assert "not running" in output_of(engine_command("stop"))
    assert not settings.home.exists()


@pytest.mark.parametrize("case", ["its number was reused", "its data folder was copied"])
def test_stop_spares_a_process_that_is_not_our_node(tmp_path, case, dead_url):
    node = Node(tmp_path)
    node.folder.mkdir()
    theirs = launch.signature(tmp_path / "original" / "run")
    recorded = theirs if "copied" in case else launch.signature(node.folder / "run")
    waiting = [sys.executable, "-c", "import sys; print(flush=True); sys.stdin.read()", theirs]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stranger:
        stranger.stdout.readline()
        record = {"pid": stranger.pid, "signature": recorded, "url": dead_url}
        (node.folder / "process.json").write_text(json.dumps(record))

        assert node.url() is None
        assert not node.stop()
        assert stranger.poll() is None


def test_a_node_that_cannot_start_says_why():
    with (
        temporary_node(heap="1k") as node,
        pytest.raises(EngineError, match=r"(?s)node\.log.*heap"),
    ):
        node.start()


def test_data_that_has_gone_missing_is_not_replaced_by_none_in_silence(tmp_path):
    (tmp_path / "node").symlink_to(tmp_path / "unmounted")
    with pytest.raises(EngineError, match="unmounted, which is gone"):
        Node(tmp_path).start()


def test_another_users_data_is_not_taken_over(tmp_path, monkeypatch):
    data = tmp_path / "node" / "data"
    data.mkdir(parents=True)
    monkeypatch.setattr(account, "process_options", lambda: {"user": data.stat().st_uid + 1})
    with pytest.raises(EngineError, match="another user"):
        Node(tmp_path).start()


def unpack(engine):
    for name in ("analysis-common", "lang-painless", "percolator", "reindex"):
        (module := engine.unpacked / "modules" / name).mkdir(parents=True)
        (module / "plugin-descriptor.properties").write_text("extended.plugins=lang-painless")


@pytest.mark.slow
def test_an_earlier_install_gets_each_version_of_the_guard_without_a_download(
    tmp_path, monkeypatch
):
    engine, real = replace(DISTRIBUTION, cache=tmp_path / "cache"), DISTRIBUTION
    real.install()
    unpack(engine)
    (engine.unpacked / "lib").symlink_to(real.unpacked / "lib")
    (engine.prefix / "lib").symlink_to(real.prefix / "lib")
    (engine.prefix / ".complete").touch()
    monkeypatch.delattr(distribution, "_fetch")

    with ThreadPoolExecutor() as commands:
        list(commands.map(Distribution.install, [engine] * 3))
    jar = engine.home / "plugins" / "guard" / "guard.jar"
    assert "tingchao/Guard.class" in ZipFile(jar).namelist()
    assert [each.name for each in (engine.home / "modules").iterdir()] == ["analysis-common"]

    monkeypatch.setattr(guard, "SOURCE", tmp_path / "Guard.java")
    guard.SOURCE.write_text("not Java")
    with pytest.raises(EngineError, match="Could not compile"):
        engine.install()
    assert not engine.is_installed
    assert jar.exists()  # A node may be running on it.


def test_an_interrupted_install_is_done_again_and_a_whole_one_is_not(tmp_path, monkeypatch):
    engine = Distribution(cache=tmp_path / "cache")
    faults = [KeyboardInterrupt(), RuntimeError("connection reset"), None]

    def fetch(specs, prefix, downloads, channel):
        unpack(engine)  # Fails on the remains of the last try.
        downloads.mkdir(exist_ok=True)
        if fault := faults.pop(0):
            raise fault

    monkeypatch.setattr(distribution, "_fetch", fetch)
    monkeypatch.setattr(guard, "build", lambda plugin, *_: plugin.mkdir(parents=True))
    with pytest.raises(KeyboardInterrupt):
        engine.install()
    with pytest.raises(EngineError, match=r"(?s)connection reset.*TINGCHAO_ES_URL"):
        engine.install()
    assert not engine.is_installed

    umask = os.umask(0o077)
    try:
        engine.install()
    finally:
        os.umask(umask)
    engine.install()
    assert engine.is_installed
    assert engine.home.stat().st_mode & 0o005 == 0o005
