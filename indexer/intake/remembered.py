"""The choices that people made for tables, kept by the tables' headers."""

from datetime import tzinfo

from engine.records import Record, Records
from engine.store import Store
from indexer.files.options import CHOICES_KEPT, Choices, Memory


class TableChoices(Record):
    """Its id is the signature of the headers."""

    KIND = "choices"

    history: tuple[Choices, ...] = ()
    """The latest, which holds, comes last. By the others an import knows what they stored."""

    def followed_by(self, choices: Choices) -> "TableChoices":
        earlier = [each for each in self.history if each != choices]
        return TableChoices(id=self.id, history=(*earlier, choices)[-CHOICES_KEPT:])


def memory_of(store: Store, zone: tzinfo, *, learns: bool = True) -> Memory:
    """`zone` is the installation's. A preview does not learn."""
    records = Records(store, TableChoices)
    past = {each.id: each.history for each in records.find()}

    def keep(signature: str, choices: Choices) -> None:
        records.update(signature, lambda now: now.followed_by(choices), TableChoices(id=signature))

    return Memory(zone, past, keep) if learns else Memory(zone, past)
