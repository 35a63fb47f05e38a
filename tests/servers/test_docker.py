"""The Compose file and the Dockerfile, as far as they can be run without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from engine.node.distribution import _fetch, default_cache
from tests.servers.elastic import elasticsearch
from tests.servers.java import free_ports, running

pytestmark = pytest.mark.servers

ROOT = Path(__file__).parents[2]
COMPOSE_VERSION = "5.5.1"
SECRETS = {"TINGCHAO_ES_PASSWORD": "high-tide", "TINGCHAO_API_TOKEN": "5f0c81d2" * 6}


@pytest.fixture
def resolved(tmp_path):
    """Compose's services, given the settings in `.env` beside the two secrets."""
    prefix = default_cache() / f"docker-compose-{COMPOSE_VERSION}"
    if not (compose := prefix / "bin" / "docker-compose").exists():
        _fetch([f"docker-compose=={COMPOSE_VERSION}"], prefix, tmp_path / "cache", "conda-forge")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def resolved(**settings):
        lines = (f"{name}='{value}'\n" for name, value in (SECRETS | settings).items())
        (tmp_path / ".env").write_text("".join(lines))
        command = [compose, "config", "--format", "json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env={}))["services"]

    return resolved


def test_every_setting_in_the_env_file_reaches_the_service(resolved):
    settings = {
        "TINGCHAO_PUBLIC_URL": "https://tingchao.example",
        "TINGCHAO_SMTP_HOST": "mail.example",
        "TINGCHAO_WEBHOOK_URL": "https://hooks.example/send?key=a#b",
        "TINGCHAO_KAFKA_OPTIONS": '{"group.protocol": "consumer"}',
        "TINGCHAO_TIME_ZONE": "Asia/Urumqi",
    }
    assert resolved(**settings)["tingchao"]["environment"].items() >= settings.items()


@pytest.mark.parametrize("settings", [{}, {"TINGCHAO_PUBLISH": "127.0.0.2:9000"}])
def test_links_lead_to_the_published_address(resolved, settings):
    service = resolved(**settings)["tingchao"]
    (port,) = service["ports"]
    published = f"http://{port['host_ip']}:{port['published']}"
    assert service["environment"]["TINGCHAO_PUBLIC_URL"] == published


def copy_context(source):
    """What `.dockerignore` lets through."""
    source.mkdir()
    for pattern in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        for path in ROOT.glob(pattern):
            (copy := source / path.relative_to(ROOT)).parent.mkdir(exist_ok=True)
            (shutil.copytree if path.is_dir() else shutil.copy)(path, copy)


def test_the_dockerfiles_commands_serve_from_elasticsearch(resolved, tmp_path):
    """Only the folders and addresses are changed, to temporary ones and loopback."""
    (port,), installed, source = free_ports(1), tmp_path / "installed", tmp_path / "source"
    stand_ins = {
        "/opt/tingchao": str(installed),
        "/source": str(source),
        '"0.0.0.0"': f'"127.0.0.1", "--port", "{port}"',
        ":8000": f":{port}",
    }
    dockerfile = (ROOT / "Dockerfile").read_text()
    dockerfile = re.sub("|".join(stand_ins), lambda found: stand_ins[found[0]], dockerfile)
    copy_context(source)
    clean = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    clean["PATH"] = f"{Path(sys.executable).parent}:{clean['PATH']}"
    for command in re.findall(r"^RUN (.+)", dockerfile.partition("\nFROM ")[0], re.MULTILINE):
        subprocess.run(command, shell=True, cwd=tmp_path, env=clean, check=True)
    shutil.rmtree(source)
    health_check, start = map(json.loads, re.findall(r"CMD (.+)", dockerfile))

    services = resolved()
    given = services["elasticsearch"]["environment"]
    settings = {name: value for name, value in given.items() if name.islower()}
    with elasticsearch(settings, password=given["ELASTIC_PASSWORD"]) as server:
        own = {"PATH": f"{installed}/bin", "HOME": tmp_path, "TINGCHAO_ES_URL": server.urls[0]}
        environment = services["tingchao"]["environment"] | own

        def run(*command, **options):
            return subprocess.run(command, cwd=tmp_path, env=environment, **options).returncode

        def is_healthy():
            return run(*health_check, stderr=subprocess.DEVNULL) == 0

        with running(start, tmp_path / "output.log", is_healthy, env=environment):
            article = json.dumps({"id": "a", "title": "云溪水务发布停水通告"}).encode()
            assert run("tingchao", "index", "-", input=article) == 0
            search = f"http://127.0.0.1:{port}/api/search?q=停水"
            token = {"Authorization": f"Bearer {SECRETS['TINGCHAO_API_TOKEN']}"}
            assert httpx.get(search, timeout=60).status_code == 401
            (hit,) = httpx.get(search, headers=token, timeout=60).json()["hits"]
            assert hit["id"] == "a"
