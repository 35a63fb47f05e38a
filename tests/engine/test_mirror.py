"""The embedded install through a mirror and a proxy, both on loopback, with stand-in packages."""

import hashlib
import io
import json
import select
import socket
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from engine.node import Distribution
from tests.certificates import new_authority

PACKAGES = {
    ("opensearch", Distribution.opensearch): (
        "libexec/opensearch/modules/analysis-common/plugin-descriptor.properties"
    ),
    ("openjdk", f"{Distribution.openjdk}.0.1"): "lib/jvm/bin/java",
}
# In a process of its own, since the downloader reads its environment once.
INSTALL = """
import dataclasses, pathlib, sys
from engine.node import guard
from tingchao.settings import Settings
from tingchao.wiring import embedded_node
guard.build = lambda plugin, *_: plugin.mkdir(parents=True)  # The stand-ins have no compiler.
distribution = embedded_node(Settings()).distribution
assert "127.0.0.1" in distribution.channel
try:
    dataclasses.replace(distribution, cache=pathlib.Path(sys.argv[1])).install()
except Exception as error:
    sys.exit(str(error))
"""


def write_channel(folder):
    (folder / "noarch").mkdir(parents=True)
    records = {}
    for (name, version), file in PACKAGES.items():
        record = {"name": name, "version": version, "build": "0", "build_number": 0}
        record |= {"depends": [], "subdir": "noarch", "noarch": "generic"}
        paths = {"paths_version": 1, "paths": [{"_path": file, "path_type": "hardlink"}]}
        path = folder / "noarch" / f"{name}-{version}-0.tar.bz2"
        with tarfile.open(path, "w:bz2") as package:
            for member, value in {
                "info/index.json": record,
                "info/paths.json": paths,
                file: 0,
            }.items():
                entry, content = tarfile.TarInfo(member), json.dumps(value).encode()
                entry.size = len(content)
                package.addfile(entry, io.BytesIO(content))
        records[path.name] = record | {"sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
    (folder / "noarch" / "repodata.json").write_text(json.dumps({"packages": records}))


@contextmanager
def serving(handler, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Tunnel(BaseHTTPRequestHandler):
    """A proxy that leads to the mirror, whichever address it is asked for."""

    def do_CONNECT(self):
        with socket.create_connection(self.server.mirror) as mirror:
            self.send_response(200)
            self.end_headers()
            other = {mirror: self.connection, self.connection: mirror}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(2**16):
                other[ready].sendall(data)


@pytest.fixture
def files(tmp_path):
    write_channel(tmp_path / "mirror" / "conda-forge")
    return partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")


@pytest.fixture
def install(tmp_path, monkeypatch):
    for name in ("no_proxy", "http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)

    def install(mirror):
        """Whether the engine is installed afterwards, and what was said."""
        monkeypatch.setenv("TINGCHAO_CONDA_MIRROR", mirror)
        command = [sys.executable, "-c", INSTALL, tmp_path / "cache"]
        said = subprocess.run(command, capture_output=True, text=True, timeout=120).stderr
        distribution = Distribution(cache=tmp_path / "cache")
        return distribution.is_installed and (distribution.java_home / "bin/java").exists(), said

    return install


def test_the_engine_is_installed_from_a_mirror(files, install):
    with serving(files) as mirror:
        installed, said = install(f"http://127.0.0.1:{mirror.server_port}/conda-forge")
    assert installed, said


def test_the_install_goes_through_https_proxy(files, install, tmp_path, monkeypatch):
    ca_file, tls = new_authority(tmp_path / "tls")
    monkeypatch.setenv("SSL_CERT_FILE", str(ca_file))
    with serving(files, tls) as mirror, serving(Tunnel) as proxy, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # It does not listen, so only the proxy leads anywhere.
        proxy.mirror = mirror.server_address
        monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{proxy.server_port}")
        installed, said = install(f"https://127.0.0.1:{closed.getsockname()[1]}/conda-forge")
    assert installed, said


def test_a_wrong_mirror_is_named_without_its_password(files, install):
    with serving(files) as mirror:
        installed, said = install(f"http://user:hush@127.0.0.1:{mirror.server_port}/wrong")
    assert not installed
    assert "TINGCHAO_CONDA_MIRROR" in said
    assert "hush" not in said
