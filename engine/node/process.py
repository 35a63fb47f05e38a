"""Starting, finding and stopping the node of one data folder."""

import json
import logging
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from engine.backoff import backoff
from engine.connection import Connection, Endpoint, Json
from engine.errors import EngineError, EngineUnavailable
from engine.node import account, guard, launch
from engine.node.distribution import Distribution
from engine.node.progress import one_at_a_time, say

_log = logging.getLogger("tingchao.node")


SYSTEM_DATA = Path("/var/lib/tingchao")
_PORTS_TRIED = 100
_START_PATIENCE = 300.0
_STOP_PATIENCE = 60.0


@dataclass(frozen=True)
class Node:
    """A node outlives the command that started it, since starting is slow."""

    home: Path
    port: int = 9270
    """The first port to try; 0 for any free one."""
    heap: str = "1g"
    distribution: Distribution = field(default_factory=Distribution)
    settings: Mapping[str, object] = field(default_factory=dict)
    java_options: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        """Where the node's files really are."""
        return (self.home / "node").resolve()

    @property
    def log(self) -> Path:
        return self.folder / "node.log"

    def process(self) -> psutil.Process | None:
        """The node that we started, never another process that has since got its number."""
        with suppress(KeyError, psutil.Error):
            process = psutil.Process(self._record()["pid"])
            if self._record()["signature"] in process.cmdline():
                return process
        return None

    def address(self) -> str | None:
        """Fit to show. None unless the node is running and has finished starting."""
        return self._record().get("url") if self.process() else None

    def url(self) -> str | None:
        """The address with the secret in it. None unless the node is ready, and demands that."""
        address, secret = self.address(), self._secret_in_force()
        return guard.with_secret(address, secret) if address and secret else None

    def has_died(self) -> bool:
        """It was serving, and ended without being stopped."""
        return self.process() is None and bool(self._record().get("url"))

    def start(self) -> str:
        """Install and start the node if need be, and return its URL once it serves."""
        if url := self.url():
            return url
        if sys.platform == "win32":
            raise EngineError("The embedded node does not run on Windows. Set TINGCHAO_ES_URL.")
        self.home.mkdir(parents=True, exist_ok=True)
        with one_at_a_time(self.home / "node.lock", "starting or stopping the engine"):
            if url := self.url():
                return url
            # A node may be on its way up already, if the command that launched it was killed.
            process, secret = self.process(), self._secret_in_force()
            if not (process and secret):
                process, secret = self._launch()
            address = self._wait_until_ready(process, secret)
            self._save(self._record() | {"url": address})
            return guard.with_secret(address, secret)

    def stop(self) -> bool:
        """Returns whether there was a node to stop."""
        if not self.home.exists():
            return False
        with one_at_a_time(self.home / "node.lock", "starting or stopping the engine"):
            if (process := self.process()) is None:
                return False
            self._end(process)
            return True

    @property
    def _secret_file(self) -> Path:
        return self.folder / "secret"

    def _secret_in_force(self) -> str | None:
        """None if the node was launched with another secret, or without this release's guard."""
        secret = guard.read_secret(self._secret_file)
        return secret if secret and self._record().get("guard") == _guard_mark(secret) else None

    def _end(self, process: psutil.Process) -> None:
        self._save(self._record() | {"url": None})
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            if not _ends_within(process, _STOP_PATIENCE):
                process.kill()  # Acknowledged writes are in the transaction log.
                _ends_within(process, _STOP_PATIENCE)

    def _launch(self) -> tuple[psutil.Process, str]:
        """Returns the process and its secret. It takes the place of a node that is running."""
        self._make_folder()
        self.distribution.install()
        account.require_entry(self.folder, self.distribution.home)
        port = urlsplit(self.address() or "").port or self.port
        if outdated := self.process():
            say("The engine runs without its present guard or secret, so it is restarted...")
            self._end(outdated)
        secret = guard.secret_for_launch(self._secret_file)
        run = self.folder / "run"
        last_port = min(port + _PORTS_TRIED - 1, 65535) if port else 0
        settings = {
            "http.port": f"{port}-{last_port}",
            **self.settings,
            # Only the guard knows this setting, so OpenSearch refuses to start without the guard.
            "tingchao.authorization_digest": guard.digest(secret),
        }
        launch.lay_out(run, self.folder / "data", settings)
        if self.log.exists():
            self.log.chmod(0o600)  # An earlier release's is open to all.
            self.log.replace(self.log.with_name("previous.log"))
        with guard.create_private(self.log) as log:  # Its errors quote queries and articles.
            process = psutil.Popen(
                launch.command(self.distribution, run, self.heap, *self.java_options),
                cwd=run,
                env={"LC_ALL": "C.UTF-8"},  # For Chinese paths. None of our secrets go along.
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the command, not for the node.
                **account.process_options(),
            )
        signature = launch.signature(run)
        self._save({"pid": process.pid, "signature": signature, "guard": _guard_mark(secret)})
        return process, secret

    def _make_folder(self) -> None:
        link = self.home / "node"
        if link.is_symlink() and not link.exists():
            raise EngineError(
                f"The engine's data was in {self.folder}, which is gone. Put it back, or remove "
                f"the link {link} to start with no data."
            )
        if (data := link / "data").exists() and not account.owns(data):
            raise EngineError(
                f"The engine's data in {self.folder} belongs to another user. Run the command as "
                "that user, or set another TINGCHAO_HOME."
            )
        if not link.exists() and not account.can_enter(self.home):
            # Opening up root's home folder is not ours to do, so the data goes elsewhere.
            SYSTEM_DATA.mkdir(exist_ok=True)
            SYSTEM_DATA.chmod(0o755)
            link.symlink_to(tempfile.mkdtemp(prefix="node-", dir=SYSTEM_DATA))
            say(
                f"The engine runs as the user {account.UNPRIVILEGED}, who cannot enter "
                f"{self.home}. Its data is kept in {self.folder}, and {link} links to it."
            )
        self.folder.mkdir(exist_ok=True)
        self.folder.chmod(0o711)  # The node's user passes through, and what is inside is private.

    def _wait_until_ready(self, process: psutil.Process, secret: str) -> str:
        """Returns the node's address."""
        say("Starting the engine...")
        began = time.monotonic()
        for _ in backoff(_START_PATIENCE, longest=0.25):
            if not _is_alive(process):
                raise EngineError(
                    f"The engine could not start. The end of {self.log}:\n{self._last_words()}"
                )
            with suppress(FileNotFoundError, EngineError):
                address = f"http://{launch.ports_file(self.folder / 'run').read_text().split()[0]}"
                endpoint = Endpoint((guard.with_secret(address, secret),))
                with closing(Connection(endpoint)) as connection:
                    shards_started = {"wait_for_status": "yellow", "timeout": "2s"}
                    connection.request("GET", "/_cluster/health", params=shards_started)
                say(f"The engine is ready at {address} after {time.monotonic() - began:.0f} s.")
                return address
        raise EngineUnavailable(
            f"The engine is not ready after {_START_PATIENCE:.0f} s. See {self.log}, then try "
            "again or run `tingchao engine stop`."
        )

    def _last_words(self) -> str:
        lines = self.log.read_text("utf-8", "replace").splitlines()
        return "\n".join([line[:300] for line in lines if not line.startswith("\t")][-8:])

    def _record(self) -> Json:
        with suppress(FileNotFoundError, json.JSONDecodeError):
            record: Json = json.loads((self.folder / "process.json").read_bytes())
            # A copied data folder brings along the record of the original's node.
            if record["signature"] == launch.signature(self.folder / "run"):
                return record
        return {}

    def _save(self, record: Json) -> None:
        draft = self.folder / "process.draft"
        draft.write_text(json.dumps(record))
        draft.replace(self.folder / "process.json")


def _guard_mark(secret: str) -> str:
    return f"{guard.version()} {guard.digest(secret)}"


def _is_alive(process: psutil.Process) -> bool:
    # In a container, nobody may collect a dead node, which then stays a zombie. Its last threads
    # hold the port and the data lock a moment longer than its first.
    with suppress(psutil.NoSuchProcess):
        return bool(
            process.is_running()
            and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
        )
    return False


def _ends_within(process: psutil.Process, seconds: float) -> bool:
    return any(not _is_alive(process) for _ in backoff(seconds, longest=0.1))


_PAUSE = 1.0
_PAUSE_AFTER_FAILURE = 30.0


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
        if node.start() != url:
            _log.error(
                "The engine is back at %s, but its port or its secret is new. Restart the service.",
                node.address(),
            )
    except (EngineError, OSError) as error:
        _log.error("%s", error)
        return False
    return True
