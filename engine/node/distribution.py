"""OpenSearch and its Java, installed once from conda-forge and shared by every data folder."""

import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from engine.errors import EngineError
from engine.node import guard
from engine.node.account import is_root
from engine.node.progress import one_at_a_time, say

# Every module is checked and loaded at each start, so the others are removed.
_MODULES = {"analysis-common", "mapper-extras", "transport-netty4"}
_CREDENTIALS = re.compile(r"//[^/\s]*@")


def default_cache() -> Path:
    # Root's own cache is in a home folder that the node's user cannot enter.
    return site_cache_path("tingchao") if is_root() else user_cache_path("tingchao")


@dataclass(frozen=True)
class Distribution:
    opensearch: str = "3.5.0"
    openjdk: str = "25"
    cache: Path | None = None
    channel: str = field(default="conda-forge", repr=False)
    """Or the URL of a mirror of it, which may hold a password."""

    @property
    def prefix(self) -> Path:
        name = f"opensearch-{self.opensearch}-openjdk-{self.openjdk}"
        return (self.cache or default_cache()) / name

    @property
    def unpacked(self) -> Path:
        """OpenSearch as conda-forge ships it."""
        return self.prefix / "libexec" / "opensearch"

    @property
    def home(self) -> Path:
        """Links to `unpacked`, and our guard as the only plugin.

        Each version of the guard has its own, so releases that share the install do not change
        the plugin under each other's nodes.
        """
        return self.prefix / "libexec" / f"guarded-{guard.version()}"

    @property
    def java_home(self) -> Path:
        return self.prefix / "lib" / "jvm"

    @property
    def is_downloaded(self) -> bool:
        return self._seal.exists()

    @property
    def is_installed(self) -> bool:
        return self.is_downloaded and self.home.exists()

    @property
    def _seal(self) -> Path:
        """Written last, so an interrupted download is never taken for a whole one."""
        return self.prefix / ".complete"

    def install(self) -> None:
        if self.is_installed:
            return
        # Whatever root's umask is, the node's user has to read these files.
        umask = os.umask(0o022)
        try:
            self.prefix.parent.mkdir(parents=True, exist_ok=True)
            with one_at_a_time(self.prefix.parent / "install.lock", "installing the engine"):
                if not self.is_downloaded:
                    self._download_afresh()
                if not self.is_installed:
                    self._make_home()
        finally:
            os.umask(umask)

    def _download_afresh(self) -> None:
        say(f"Installing OpenSearch {self.opensearch} and Java in {self.prefix} (needed once)...")
        downloads = self.prefix.with_name("downloads")  # Kept for the next try if this one fails.
        shutil.rmtree(self.prefix, ignore_errors=True)
        try:
            _fetch(
                [f"opensearch=={self.opensearch}", f"openjdk {self.openjdk}.*"],
                self.prefix,
                downloads,
                self.channel,
            )
        except Exception as error:  # rattler's errors have no common base.
            reason = _CREDENTIALS.sub("//", str(error))
            raise EngineError(
                f"Could not install the engine from conda-forge: {reason}\nCheck the network and "
                "the free disk space and try again. TINGCHAO_CONDA_MIRROR names a mirror of the "
                "channel, HTTPS_PROXY a proxy, and TINGCHAO_ES_URL a cluster to use instead."
            ) from error
        (self.unpacked / "plugins").mkdir(exist_ok=True)  # Earlier releases start it from there.
        self._seal.touch()
        shutil.rmtree(downloads)

    def _make_home(self) -> None:
        say("Compiling the engine's guard (needed once)...")
        _drop_unused(self.unpacked / "modules")
        draft = self.home.with_name("draft")
        shutil.rmtree(draft, ignore_errors=True)
        plugin = draft / "plugins" / "guard"
        guard.build(plugin, self.opensearch, self.unpacked / "lib", self.java_home)
        for name in ("bin", "lib", "modules"):
            (draft / name).symlink_to(Path("..", self.unpacked.name, name))
        draft.rename(self.home)


def _drop_unused(modules: Path) -> None:
    # It offers its tokens to Painless scripts, and would not load without them for that alone.
    descriptor = modules / "analysis-common" / "plugin-descriptor.properties"
    draft = descriptor.with_suffix(".draft")
    draft.write_bytes(descriptor.read_bytes().replace(b"=lang-painless", b"="))
    draft.replace(descriptor)
    for module in modules.iterdir():
        if module.name not in _MODULES:
            shutil.rmtree(module)


def _fetch(specs: list[str], prefix: Path, downloads: Path, channel: str) -> None:
    # Imported here because every command looks for the node, and few have to install it.
    import asyncio

    from rattler import Client, Gateway, VirtualPackage, install, solve

    async def solve_and_install() -> None:
        client = Client.default_client()
        records = await solve(
            [channel],
            specs,
            gateway=Gateway(downloads / "listings", client=client, show_progress=True),
            virtual_packages=VirtualPackage.detect(),
        )
        megabytes = sum(record.size or 0 for record in records) / 1e6
        say(f"Downloading {len(records)} packages, {megabytes:.0f} MB...")
        await install(records, prefix, downloads / "packages", client=client)

    asyncio.run(solve_and_install())
