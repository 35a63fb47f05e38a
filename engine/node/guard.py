"""The node's secret, and the plugin that demands it: `Guard.java`, compiled at install."""

import os
import secrets
import shutil
import subprocess
import tempfile
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from engine.errors import EngineError

SOURCE = Path(__file__).with_name("Guard.java")
_USER = "tingchao"
_DESCRIPTOR = """\
name=guard
description=Refuses requests that lack the node's secret
classname=tingchao.Guard
version={version}
opensearch.version={opensearch}
java.version=21
"""


def version() -> str:
    return sha256(SOURCE.read_bytes()).hexdigest()[:12]


def build(plugin: Path, opensearch: str, libraries: Path, java_home: Path) -> None:
    source = SOURCE.read_text("utf-8")
    if opensearch.startswith("2."):
        source = source.replace("transport.client.node", "client.node")  # Moved in version 3.
    plugin.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=plugin) as folder:
        Path(folder, SOURCE.name).write_text(source, "utf-8")
        javac = [f"{java_home}/bin/javac", "-proc:none", "-cp", f"{libraries}/*", "-d", "."]
        done = subprocess.run([*javac, SOURCE.name], cwd=folder, capture_output=True, check=False)
        if done.returncode:
            raise EngineError(
                f"Could not compile the engine's guard:\n{done.stderr.decode(errors='replace')}"
                "Check the free disk space and try again, or set TINGCHAO_ES_URL to use a cluster."
            )
        archive = shutil.make_archive(str(plugin / "guard"), "zip", folder, "tingchao")
    Path(archive).rename(plugin / "guard.jar")
    descriptor = _DESCRIPTOR.format(version=version(), opensearch=opensearch)
    (plugin / "plugin-descriptor.properties").write_text(descriptor)


def create_private(path: Path) -> BinaryIO:
    """Always a new file, since someone may hold an older one open."""
    path.unlink(missing_ok=True)
    return os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")


def read_secret(file: Path) -> str | None:
    try:
        return file.read_text().strip() or None
    except FileNotFoundError:
        return None
    except PermissionError:
        raise EngineError(
            f"The engine in {file.parent} belongs to another user. Run the command as that user, "
            "or set another TINGCHAO_HOME."
        ) from None


def secret_for_launch(file: Path) -> str:
    """The same as last time, since running services hold it, unless others could read it."""
    if secret := read_secret(file):
        mode = file.stat().st_mode
        file.chmod(0o600)
        if file.stat().st_mode == mode:
            return secret
    secret = secrets.token_hex(24)
    with create_private(file) as output:
        output.write(secret.encode())
    return secret


def with_secret(address: str, secret: str) -> str:
    return address.replace("//", f"//{_USER}:{secret}@", 1)


def digest(secret: str) -> str:
    """All that the node is told. The secret is random, so a quick hash is enough."""
    return sha256(b"Basic " + b64encode(f"{_USER}:{secret}".encode())).hexdigest()
