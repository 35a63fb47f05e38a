"""Real nodes that last as long as a test needs them."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from engine.node import Distribution, Node

DISTRIBUTION = Distribution(
    os.environ.get("TINGCHAO_TEST_OPENSEARCH", Distribution.opensearch),
    os.environ.get("TINGCHAO_TEST_OPENJDK", Distribution.openjdk),
)
# In a life of minutes, the optimising compiler would take over a quarter of the node's CPU time.
QUICK_COMPILER = ("-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=240m")
_MEMORY = Path("/dev/shm")
_ROOM_NEEDED = 2 * 2**30  # With less than 1 GB free, a node places no shards.


@contextmanager
def temporary_node(port=0, within=None, **options):
    """A node that is not started yet. It is stopped and removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="tingchao-test-", dir=within) as home:
        Path(home).chmod(0o755)  # Unlike pytest's folders, open to the user that root's node is.
        node = _node_in(home, port, **options)
        try:
            yield node
        finally:
            node.stop()
            shutil.rmtree(node.folder, ignore_errors=True)


@contextmanager
def shared_home():
    """Where the node of a whole run lives: in memory if there is room, since it syncs often."""
    has_room = os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > _ROOM_NEEDED
    with temporary_node(within=_MEMORY if has_room else None) as node:
        yield str(node.home)


def start_shared_node(home):
    """Its URL. The first process to ask starts it, and the others wait for that."""
    # On two cores there would be one thread for refreshes, and the workers would queue for it.
    return _node_in(home, port=0, settings={"thread_pool.refresh.max": 4}).start()


def _node_in(home, port, **options):
    return Node(Path(home), port, distribution=DISTRIBUTION, java_options=QUICK_COMPILER, **options)
