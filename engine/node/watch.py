"""Starting the embedded node again when it dies under a running service."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from engine.errors import EngineError
from engine.node.process import Node

_PAUSE = 1.0
_PAUSE_AFTER_FAILURE = 30.0

_log = logging.getLogger("tingchao.node")


@contextmanager
def kept_alive(node: Node) -> Iterator[None]:
    """A node that someone stops on purpose stays stopped."""
    url, done = node.start(), threading.Event()
    # Our clients know this address, so the same port is tried first.
    node = replace(node, port=urlsplit(url).port or node.port)

    def watch() -> None:
        while not done.wait(_PAUSE):
            if node.has_died():
                _log.error("The embedded engine has died, and is started again.")
                while not _restarted(node, url) and not done.wait(_PAUSE_AFTER_FAILURE):
                    pass

    threading.Thread(target=watch, name="node", daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _restarted(node: Node, url: str) -> bool:
    try:
        if (new_url := node.start()) != url:
            _log.error("The engine's port is taken, so it is at %s. Restart the service.", new_url)
    except (EngineError, OSError) as error:
        _log.error("%s", error)
        return False
    return True
