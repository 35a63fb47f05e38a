"""The rows that an import held too, and had no need to write.

When the import that wrote such a version is undone, the version stays and passes to its *heir*: the
first of the others that claimed it. Noting that beside the article saves preparing it again.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import inf
from typing import NamedTuple

from corpus.article import key_of
from engine.records import Record, Records
from engine.store import Store
from indexer.history.records import ImportRecord
from indexer.writing.index_writer import IndexWriter


class Claim(Record):
    KIND = "claims"

    import_id: str
    turn: int
    versions: list[int]
    """The keys of their digests."""


class Version(NamedTuple):
    """A version of an article, and the turns between which it was the stored one."""

    digest: str
    since: int
    until: float = inf
    overwritten_by: str = ""
    """That import has no use for it."""


def claim(writer: IndexWriter, import_id: str, digests: Collection[str]) -> None:
    """In the turn that found them stored, so that no undo comes in between."""
    turn, keys = writer.turn, sorted(set(map(key_of, digests)))
    made = Claim(id=f"{turn}-{import_id}", import_id=import_id, turn=turn, versions=keys)
    Records(writer.store, Claim).append(made)


def heirs_of(store: Store, versions: Sequence[Version]) -> list[str | None]:
    if not versions:
        return []
    keys, records = {key_of(each.digest) for each in versions}, Records(store, Claim)
    records.refresh()
    claims = list(records.find({"terms": {"versions": sorted(keys)}}, sort=["turn"]))
    imports = Records(store, ImportRecord).get_all(list({each.import_id for each in claims}))
    undone = {each.id for each in imports.values() if each.undo}
    by_key = defaultdict(list)
    for each in claims:
        for key in keys.intersection(each.versions) if each.import_id not in undone else ():
            by_key[key].append(each)

    def heir_of(version: Version) -> str | None:
        for each in by_key[key_of(version.digest)]:
            is_its_time = version.since <= each.turn <= version.until
            if is_its_time and each.import_id != version.overwritten_by:
                return each.import_id
        return None

    return [*map(heir_of, versions)]
