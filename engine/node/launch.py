"""The files and the command line that start one node."""

import json
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from engine.gateway import EMBEDDED_NAMES
from engine.node.account import hand_over
from engine.node.distribution import Distribution

_SETTINGS = {
    **EMBEDDED_NAMES,
    "network.host": "127.0.0.1",
    "discovery.type": "single-node",
    "transport.type": "closed",  # The guard's, which opens no port.
    "node.portsfile": True,
    # The defaults are percentages, which block writes on a laptop with 50 GB still free.
    "cluster.routing.allocation.disk.watermark.low": "1gb",
    "cluster.routing.allocation.disk.watermark.high": "500mb",
    "cluster.routing.allocation.disk.watermark.flood_stage": "250mb",
    # The parallel collector lets garbage fill the heap, which this check would take for overload.
    "indices.breaker.total.use_real_memory": False,
}

_LOGGING = """\
appender.out.type = Console
appender.out.name = out
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %d{ISO8601} %-5p %c{1} %m%n
rootLogger.level = info
rootLogger.appenderRef.out.ref = out
"""

_JAVA_OPTIONS = (
    # G1's background threads and write barriers would compete with indexing for a few cores.
    "-XX:+UseParallelGC",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:-UsePerfData",
    "-Xss1m",
    # The rest is what OpenSearch's launcher would add, after starting three more JVMs to decide.
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.locale.providers=SPI,CLDR",
    "-Djna.nosys=true",
    "-Dio.netty.noUnsafe=true",
    "-Dio.netty.noKeySetOptimization=true",
    "-Dio.netty.recycler.maxCapacityPerThread=0",
    "-Dio.netty.allocator.numDirectArenas=0",
    "-Dlog4j.shutdownHookEnabled=false",
    "-Dlog4j2.disable.jmx=true",
    "-Dorg.apache.lucene.store.MMapDirectory.sharedArenaMaxPermits=1",
    "-Dopensearch.distribution.type=tar",
)


def lay_out(run: Path, data: Path, settings: Mapping[str, object]) -> None:
    """Make `run` anew, with the configuration. A setting of None removes one of ours."""
    shutil.rmtree(run, ignore_errors=True)
    run.mkdir(mode=0o700)
    data.mkdir(mode=0o700, exist_ok=True)
    merged = {**_SETTINGS, "path.data": [str(data)], "path.logs": str(run / "logs"), **settings}
    chosen = {name: value for name, value in merged.items() if value is not None}
    for name in ("config", "logs", "tmp"):
        (run / name).mkdir()
    # JSON is YAML, and quotes any path correctly.
    (run / "config" / "opensearch.yml").write_text(json.dumps(chosen, ensure_ascii=False), "utf-8")
    (run / "config" / "log4j2.properties").write_text(_LOGGING)
    hand_over(*run.rglob("*"), run, data)


def signature(run: Path) -> str:
    """An argument that only the node of this folder has."""
    return f"-Dopensearch.path.conf={run / 'config'}"


def ports_file(run: Path) -> Path:
    """Where the node writes its address once it listens."""
    return run / "logs" / "http.ports"


def command(distribution: Distribution, run: Path, heap: str, *java_options: str) -> list[str]:
    agent = distribution.unpacked / "agent" / "opensearch-agent.jar"
    return [
        str(distribution.java_home / "bin" / "java"),
        f"-Xms{heap}",
        f"-Xmx{heap}",
        *_JAVA_OPTIONS,
        *java_options,
        # Indexing looks terms up all over the heap.
        *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
        # OpenSearch 3 confines itself with an agent, and 2 with the security manager.
        f"-javaagent:{agent}" if agent.exists() else "-Djava.security.manager=allow",
        f"-Djava.io.tmpdir={run / 'tmp'}",
        f"-Dopensearch.path.home={distribution.home}",
        signature(run),
        "-cp",
        str(distribution.unpacked / "lib" / "*"),
        "org.opensearch.bootstrap.OpenSearch",
    ]
