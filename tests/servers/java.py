"""Fetching Java servers with Maven, and running them."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress

from tests.nodes import DISTRIBUTION, QUICK_COMPILER

_POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>tingchao</groupId><artifactId>servers</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
_DEPENDENCY = """<dependency>
<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version><type>{}</type></dependency>"""
_START_SECONDS = 300


def fetch(folder, *coordinates, kind="jar", alone=False):
    """Copies each `group:artifact:version` there. Maven's own repository is the cache."""
    with tempfile.NamedTemporaryFile("w", suffix=".xml") as pom:
        pom.write(
            _POM.format("".join(_DEPENDENCY.format(*c.split(":"), kind) for c in coordinates))
        )
        pom.flush()
        options = [f"-DoutputDirectory={folder}", f"-DexcludeTransitive={alone}"]
        subprocess.run(
            ["mvn", "-B", "-q", "-f", pom.name, "dependency:copy-dependencies", *options],
            env={"MAVEN_OPTS": " ".join(QUICK_COMPILER)} | os.environ,
            check=True,
        )


def java_home():
    """The embedded node's Java, which is new enough for every server."""
    DISTRIBUTION.install()
    return DISTRIBUTION.java_home


def free_ports(count):
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


@contextmanager
def running(command, log, is_ready, **options):
    """Ends as a power cut would, with every process that the command started."""
    with log.open("ab") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            start_new_session=True,
            **options,
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start:\n{log.read_text()[-6000:]}")
            time.sleep(0.3)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
