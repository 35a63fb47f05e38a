"""What retention leaves alone: the stories that analysts have worked on, with all their copies."""

from collections.abc import Collection

from more_itertools import chunked

from engine.records import Records
from engine.snapshots import Snapshot, SnapshotPool
from engine.store import Store
from search.paging.ranking import WINDOW
from search.query.flags import StoredAct, Triage, flags_of, stories_by_id


class TriagedStories:
    """Asked before each batch is deleted, so a flag that is set during a long run counts."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._acts_read = 0
        self._one_of_each: list[str] = []
        """Articles, since a story's id can change meanwhile."""

    def articles_among(self, article_ids: Collection[str]) -> set[str]:
        if (acts := Records(self._store, StoredAct).count()) != self._acts_read:
            self._one_of_each = SnapshotPool(self._store).read_latest(_one_of_each_story)
            self._acts_read = acts
        if not self._one_of_each:
            return set()
        index = self._store.index("articles")
        found = self._store.engine.get(index, list(article_ids), ["story"])
        triaged = self._triaged_among({each["story"] for each in found.values()})
        return {article_id for article_id, each in found.items() if each["story"] in triaged}

    def _triaged_among(self, stories: set[int]) -> set[int]:
        triaged: set[int] = set()
        for ids in chunked(self._one_of_each, WINDOW):
            both = [{"terms": {"id": ids}}, {"terms": {"story": list(stories)}}]
            body = {"size": len(ids), "query": {"bool": {"filter": both}}, "_source": ["story"]}
            hits = self._store.engine.search(self._store.index("articles"), body)["hits"]["hits"]
            triaged.update(hit["_source"]["story"] for hit in hits)
        return triaged


def _one_of_each_story(snapshot: Snapshot) -> list[str]:
    article_of: dict[int, str] = {}
    for monitor_id in {each.monitor_id for each in Records(snapshot.store, StoredAct).find()}:
        flags = flags_of(snapshot, monitor_id)
        wanted = {story for story, triage in flags.triage.items() if _is_wanted(triage)}
        named = stories_by_id(snapshot, [i for story in wanted for i in flags.article_ids[story]])
        # A split may have taken some of those that were named into other stories.
        article_of |= {story: article_id for article_id, story in named.items() if story in wanted}
    return list(article_of.values())


def _is_wanted(triage: Triage) -> bool:
    if triage.flag == "none":
        return bool(triage.assignee or triage.notes)
    return triage.flag != "irrelevant"
