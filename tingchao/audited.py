"""Puts what a command has changed in the audit log."""

from engine.store import Store
from search.access import audit
from search.access.callers import COMMAND_LINE


def audited(store: Store, action: str, **details: object) -> None:
    audit.note(store, COMMAND_LINE, action, details)
