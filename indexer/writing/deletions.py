"""Traces of deleted articles, for a rebuild or a stalled writer that would otherwise miss them."""

from collections.abc import Collection

from engine.records import Record, Records, remove_matching
from engine.store import Store


class Deletion(Record):
    """The article may be there all the same: its delete failed, or it was written again."""

    KIND = "deletions"

    turn: int


def deleted_after(store: Store, turn: int, among: Collection[str] | None = None) -> set[str]:
    traces = Records(store, Deletion)
    if among is None:
        return {each.id for each in traces.find({"range": {"turn": {"gt": turn}}})}
    return {each.id for each in traces.get_all(list(among)).values() if each.turn > turn}


def forget_deletions(store: Store, until: int) -> None:
    remove_matching(store, Deletion.KIND, {"range": {"turn": {"lte": until}}})
