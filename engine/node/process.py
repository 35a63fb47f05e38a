"""Starting, finding and stopping the node of one data folder."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from engine.backoff import backoff
from engine.connection import Connection, Endpoint, Json
from engine.errors import EngineError, EngineUnavailable
from engine.node import account, launch
from engine.node.distribution import Distribution
from engine.node.progress import one_at_a_time, say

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

    def url(self) -> str | None:
        """None unless the node is running and has finished starting."""
        return self._record().get("url") if self.process() else None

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
            url = self._wait_until_ready(self.process() or self._launch())
            self._save(self._record() | {"url": url})
            return url

    def stop(self) -> bool:
        """Returns whether there was a node to stop."""
        if not self.home.exists():
            return False
        with one_at_a_time(self.home / "node.lock", "starting or stopping the engine"):
            if (process := self.process()) is None:
                return False
            self._save(self._record() | {"url": None})
            with suppress(psutil.NoSuchProcess):
                process.terminate()
                if not _ends_within(process, _STOP_PATIENCE):
                    process.kill()  # Acknowledged writes are in the transaction log.
                    _ends_within(process, _STOP_PATIENCE)
            return True

    def _launch(self) -> psutil.Process:
        self._make_folder()
        self.distribution.install()
        account.require_entry(self.folder, self.distribution.home)
        run = self.folder / "run"
        last_port = min(self.port + _PORTS_TRIED - 1, 65535) if self.port else 0
        settings = {"http.port": f"{self.port}-{last_port}", **self.settings}
        launch.lay_out(run, self.folder / "data", settings)
        if self.log.exists():
            self.log.replace(self.log.with_name("previous.log"))
        with self.log.open("wb") as log:
            process = psutil.Popen(
                launch.command(self.distribution, run, self.heap),
                cwd=run,
                env={"LC_ALL": "C.UTF-8"},  # For Chinese paths. None of our secrets go along.
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the command, not for the node.
                **account.process_options(),
            )
        self._save({"pid": process.pid, "signature": launch.signature(run)})
        return process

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
        self.folder.chmod(0o755)  # The data inside is private to the node's user.

    def _wait_until_ready(self, process: psutil.Process) -> str:
        say("Starting the engine...")
        began = time.monotonic()
        for _ in backoff(_START_PATIENCE, longest=0.25):
            if not _is_alive(process):
                raise EngineError(
                    f"The engine could not start. The end of {self.log}:\n{self._last_words()}"
                )
            with suppress(FileNotFoundError, EngineError):
                url = f"http://{launch.ports_file(self.folder / 'run').read_text().split()[0]}"
                with closing(Connection(Endpoint((url,)))) as connection:
                    shards_started = {"wait_for_status": "yellow", "timeout": "2s"}
                    connection.request("GET", "/_cluster/health", params=shards_started)
                say(f"The engine is ready at {url} after {time.monotonic() - began:.0f} s.")
                return url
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
