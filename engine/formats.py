"""What an index of articles holds, by the format that it was built in.

An old index stays live while its upgrade runs. Code therefore asks the format for the part that it
needs, never whether it is the newest, and what worked before an upgrade works during it.
"""

from dataclasses import dataclass
from typing import Literal

from es_mappings import definition_of

Part = Literal["tones", "engagement", "labels", "readings", "mentions"]

_FIRST_FORMAT_WITH: dict[Part, int] = {
    "tones": 2,
    "engagement": 2,
    # Source, author, category and tags as folded terms.
    "labels": 2,
    # The text as written and respelled, with the title's end marked: `corpus.text.matching`.
    "readings": 2,
    # Format 3 brought them, with a new model of tone. But they are stamped in place and need only
    # the readings, so a subject need not wait for the upgrade of format 2.
    "mentions": 2,
}


@dataclass(frozen=True)
class IndexFormat:
    number: int

    def has(self, part: Part) -> bool:
        """Whether every article has it. In an older index, those written lately may have it too."""
        return self.number >= _FIRST_FORMAT_WITH[part]


NEWEST_FORMAT = IndexFormat(definition_of("articles")["mappings"]["_meta"]["format"])
