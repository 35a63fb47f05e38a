"""Who is asking, and in which role."""

from dataclasses import dataclass
from typing import Literal, get_args

from engine.consents import ACCOUNT_READER

Role = Literal["viewer", "analyst", "administrator"]
ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True)
class Caller:
    name: str
    """A user's name. The others are in parentheses, which no user's name has."""
    role: Role
    key: str = ""
    """Owns the unread counts. Empty for those who share the team's."""

    @property
    def is_user(self) -> bool:
        return not self.name.startswith("(")

    @property
    def reader_id(self) -> str | None:
        """Under which a user's bookmarks and reading history are kept."""
        return ACCOUNT_READER + self.key if self.is_user else None

    def is_at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def may_see_reader(self, reader_id: str) -> bool:
        """What a user has read is closed to all others, administrators too."""
        return reader_id == self.reader_id or not reader_id.startswith(ACCOUNT_READER)


LOCAL = Caller("(local)", "administrator")
SIGN_IN_LINK = Caller("(sign-in link)", "administrator")
COMMAND_LINE = Caller("(command line)", "administrator")
RETENTION = Caller("(retention)", "administrator")
API_TOKEN = Caller("(API token)", "administrator")
READ_TOKEN = Caller("(read token)", "viewer", "read-token")
