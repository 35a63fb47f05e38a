"""What every search needs: the store, its snapshots and the installation's settings."""

from dataclasses import dataclass, field
from functools import cached_property, partial
from zoneinfo import ZoneInfo

from accounts.door import Door
from accounts.tokens import Access
from engine.snapshots import SnapshotPool
from engine.store import Store
from engine.upgrade import UpgradeWatch
from indexer.history import UNDO_DAYS
from indexer.writing.write_queue import WriteQueue
from indexer.writing.writer import write_together
from outbound import Client
from outbound.channels.mail import MailServer
from outbound.channels.webhooks import Webhook
from recommend.settings import RecommendSettings


@dataclass(frozen=True)
class Service:
    store: Store
    zone: ZoneInfo = field(default_factory=lambda: ZoneInfo("Asia/Shanghai"))
    recommend: RecommendSettings = field(default_factory=RecommendSettings)
    access: Access = field(default_factory=Access)
    outbound: Client = field(default_factory=Client)
    """For addresses that users typed."""
    public_url: str = "http://localhost:8000"
    """Where the links in a message lead."""
    webhook: Webhook | None = None
    """For monitors that have no channel of their own."""
    mail_server: MailServer | None = None
    undo_days: int = UNDO_DAYS

    @cached_property
    def snapshots(self) -> SnapshotPool:
        return SnapshotPool(self.store)

    @cached_property
    def upgrade(self) -> UpgradeWatch:
        return UpgradeWatch(self.store)

    @cached_property
    def writes(self) -> WriteQueue:
        return WriteQueue(partial(write_together, self.store))

    @cached_property
    def door(self) -> Door:
        return Door(self.store, self.access)
