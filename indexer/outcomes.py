"""What writing a batch over the stored articles' stamps amounts to. An id's last article counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal

from engine.connection import Json
from indexer.prepared import Prepared

Outcome = Literal["new", "updated", "unchanged", "blocked"]


def changing_among(batch: Sequence[Prepared], stored: Mapping[str, Json]) -> list[Prepared]:
    latest = {each.id: each for each in batch}.values()
    return [each for each in latest if each.differs_from(stored.get(each.id, {}))]


def outcomes_of(batch: Sequence[Prepared], stored: Mapping[str, Json]) -> Counter[Outcome]:
    digests = {article_id: stamps["digest"] for article_id, stamps in stored.items()}
    final = {each.id: each.digest for each in batch}
    changing = {id_ for id_, digest in final.items() if digests.get(id_) != digest}
    outcomes: Counter[Outcome] = Counter()
    for each in batch:
        if each.id not in changing or digests.get(each.id) == each.digest:
            outcomes["unchanged"] += 1
        else:
            outcomes["updated" if each.id in digests else "new"] += 1
            digests[each.id] = each.digest
    return outcomes
