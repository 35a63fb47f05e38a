"""A real Elasticsearch, from what Elastic publishes for Maven.

`python -m tests.servers.elastic COMMAND...` runs a command with TINGCHAO_TEST_ES_URL set to one.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from engine.connection import Connection, Endpoint
from engine.errors import EngineError
from engine.node.account import hand_over, process_options
from tests.nodes import QUICK_COMPILER, shared_home
from tests.servers.java import fetch, free_ports, java_home, running

VERSION = os.environ.get("TINGCHAO_TEST_ELASTICSEARCH", "9.5.3")
_MAJOR = int(VERSION.partition(".")[0])
_HEAP = "1500m"
_SETTINGS = {
    "network.host": "127.0.0.1",
    "discovery.type": "single-node",
    "cluster.routing.allocation.disk.watermark.low": "1gb",
    "cluster.routing.allocation.disk.watermark.high": "500mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "250mb",
    "thread_pool.refresh.max": 4,
}
_DESCRIPTOR = """\
name={name}
description={name}
version={version}
elasticsearch.version={version}
java.version=11
classname={main_class}
"""
# The stand-ins are written for version 9.
_AS_IN_VERSION_8 = {
    "IndexType.terms(true, false), false": "true, false, false, TextSearchInfo.NONE",
    "RestHandlersServices services": """
        org.elasticsearch.common.settings.Settings a,
        org.elasticsearch.common.io.stream.NamedWriteableRegistry b,
        RestController c,
        org.elasticsearch.common.settings.ClusterSettings d,
        org.elasticsearch.common.settings.IndexScopedSettings e,
        org.elasticsearch.common.settings.SettingsFilter f,
        org.elasticsearch.cluster.metadata.IndexNameExpressionResolver g""",
}


@contextmanager
def elasticsearch(settings=None, files=(), password=None, ca_file=None):
    """Yields its endpoint. `files` go in its configuration, and `password` is for `elastic`."""
    with shared_home() as folder:
        home = Path(folder, f"elasticsearch-{VERSION}")
        _unpack(home)
        _add_stand_ins(home)
        port, transport_port = free_ports(2)
        chosen = _SETTINGS | {"http.port": port, "transport.port": transport_port}
        if (home / "modules" / "x-pack-security").exists():
            chosen["xpack.security.enabled"] = False
        (home / "config" / "elasticsearch.yml").write_text(json.dumps(chosen | (settings or {})))
        for file in files:
            shutil.copy(file, home / "config")
        (home / "tmp").mkdir()
        hand_over(home, *home.rglob("*"))
        options = process_options() | {"env": _environment(home)}
        if password:
            keep = [home / "bin" / "elasticsearch-keystore", "add", "-xf", "bootstrap.password"]
            subprocess.run(keep, input=password.encode(), cwd=home, check=True, **options)
        url = f"{'https' if ca_file else 'http'}://127.0.0.1:{port}"
        endpoint = Endpoint((url,), password=password, ca_file=ca_file)
        command = [home / "bin" / "elasticsearch"]
        with running(command, home / "output.log", lambda: _is_ready(endpoint), **options):
            yield endpoint


def _unpack(home):
    """Elastic's build for tests, which has its launcher and few modules."""
    zipped = f"org.elasticsearch.distribution.integ-test-zip:elasticsearch:{VERSION}"
    fetch(home.parent, zipped, kind="zip", alone=True)
    shutil.unpack_archive(archive := f"{home}.zip", home.parent)
    Path(archive).unlink()
    for script in (home / "bin").iterdir():
        script.chmod(0o755)


def _add_stand_ins(home):
    _compile("NGrams", home)
    if _MAJOR == 7:  # Its core answers `GET /`, and its mapper-extras is published.
        module = _new_module(home, "org.elasticsearch.index.mapper.MapperExtrasPlugin")
        fetch(module, f"org.elasticsearch.plugin:mapper-extras-client:{VERSION}", alone=True)
    else:
        _compile("RankFeatures", home)
        _compile("RestRoot", home)


def _new_module(home, main_class):
    name = main_class.rpartition(".")[2]
    (folder := home / "modules" / name).mkdir()
    descriptor = _DESCRIPTOR.format(name=name, version=VERSION, main_class=main_class)
    (folder / "plugin-descriptor.properties").write_text(descriptor)
    return folder


def _compile(name, home):
    source = Path(__file__).with_name(f"{name}.java").read_text()
    if _MAJOR == 8:
        for newer, older in _AS_IN_VERSION_8.items():
            source = source.replace(newer, older)
    (work := home.with_name(name)).mkdir()
    (work / f"{name}.java").write_text(source)
    options = [f"-J{QUICK_COMPILER[0]}", "-proc:none", "--release=17", "-cp", f"{home}/lib/*"]
    javac = [java_home() / "bin" / "javac", *options, "-d", ".", f"{name}.java"]
    subprocess.run(javac, cwd=work, check=True)
    archive = shutil.make_archive(work, "zip", work, "tingchao")
    Path(archive).rename(_new_module(home, f"tingchao.{name}") / f"{name}.jar")


def _environment(home):
    # Version 7 needs the security manager, which Java 24 removed.
    jdk = Path(shutil.which("java")).resolve().parents[1] if _MAJOR == 7 else java_home()
    return {
        "PATH": os.defpath,
        "ES_JAVA_HOME": jdk,
        "ES_JAVA_OPTS": " ".join([f"-Xms{_HEAP}", f"-Xmx{_HEAP}", *QUICK_COMPILER]),
        "ES_TMPDIR": home / "tmp",
    }


def _is_ready(endpoint):
    with closing(Connection(replace(endpoint, timeout=5))) as connection:
        try:
            return connection.request("GET", "/_cluster/health")["status"] == "green"
        except EngineError:
            return False


if __name__ == "__main__":
    with elasticsearch() as server:
        print(f"Elasticsearch {VERSION} is at {server.urls[0]}.", flush=True)
        given = {"TINGCHAO_TEST_ES_URL": server.urls[0]}
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | given, check=False).returncode)
