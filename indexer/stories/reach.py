"""The rule by which a person's corrections reach articles, whatever it is that they correct.

A correction names articles, since story ids change. An article that one names is stamped so, and
that stamp leads from a story to its corrections.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from operator import attrgetter
from typing import ClassVar, Generic, Literal, Self, TypeVar

from engine.connection import Json
from engine.records import Record, Records
from engine.store import Store
from indexer.stories.lookups import lookup

Scope = Literal["article", "story"]

# Every write to a corrected story reads the names. The other copies are reached through these.
MAX_NAMED = 1_000


class Reaching(Record):
    NAMED: ClassVar[str]
    """The field that is true in the articles which a record of this kind names."""

    scope: Scope
    """With `story`, it also reaches every article that shares a story with a named one."""
    articles: list[str]
    turn: int

    @classmethod
    def is_named(cls) -> Json:
        return {"term": {cls.NAMED: True}}


R = TypeVar("R", bound=Reaching)


class Reach(Generic[R]):
    """The corrections that name some articles, given the story that each of those is in."""

    def __init__(self, store: Store, model: type[R], stories: Mapping[str, int]) -> None:
        self.corrections = _in_order(Records(store, model).holding("articles", stories))
        self._by_article: dict[str, list[R]] = defaultdict(list)
        self._by_story: dict[int, list[R]] = defaultdict(list)
        for correction in self.corrections:
            named = stories.keys() & correction.articles
            for article_id in named:
                self._by_article[article_id].append(correction)
            if correction.scope == "story":
                for story in {stories[article_id] for article_id in named}:
                    self._by_story[story].append(correction)

    @classmethod
    def in_story(cls, store: Store, model: type[R], story: int) -> Self:
        named = _named_in(store, store.index("articles"), model, [story])
        return cls(store, model, dict.fromkeys(named, story))

    def names(self, article_id: str) -> bool:
        return article_id in self._by_article

    def of_story(self, story: int) -> list[R]:
        """The earliest first."""
        return self._by_story.get(story, [])

    def of_article(self, article_id: str, story: int) -> list[R]:
        """The earliest first."""
        return _in_order([*self._by_article.get(article_id, ()), *self.of_story(story)])


class ReachOfWrite(Reach[R]):
    """Made before a write, for the stories as they will be after it."""

    def __init__(
        self,
        store: Store,
        model: type[R],
        index: str,
        placed: Mapping[str, int],
        deleted: Collection[str],
        stamps: Sequence[str],
    ) -> None:
        written = {*placed, *deleted}
        # A named article that leaves a story may take the story's correction with it.
        leaving = lookup(store.engine, index, "id", written, ["story"], model.is_named())
        self.stories = {*placed.values(), *(document["story"] for document in leaving)}
        named = _named_in(store, index, model, self.stories, stamps)
        self.bystanders = {id_: document for id_, document in named.items() if id_ not in written}
        """The named articles of those stories that are not written, with their `stamps`."""
        staying = {id_: document["story"] for id_, document in self.bystanders.items()}
        super().__init__(store, model, {**staying, **placed})


def names_for(store: Store, article_id: str, story: int, scope: Scope) -> list[str]:
    """The `articles` of a new correction."""
    if scope == "article":
        return [article_id]
    query = {"term": {"story": story}}
    body = {"query": query, "sort": ["oldest", "key"], "size": MAX_NAMED - 1, "_source": False}
    earliest = store.engine.search(store.index("articles"), body)["hits"]["hits"]
    return sorted({article_id, *(hit["_id"] for hit in earliest)})


def release(store: Store, correction: Reaching, story: int) -> None:
    """End a correction in this story. It still holds for what has left the story since."""
    records = Records(store, type(correction))
    # Deleted articles are dropped too, or importing one again would revive the correction.
    stored = store.engine.get(store.index("articles"), correction.articles, ["story"])
    if elsewhere := [id_ for id_, each in stored.items() if each["story"] != story]:
        records.put(correction.but(articles=elsewhere))
    else:
        records.remove(correction.id)


def _named_in(
    store: Store, index: str, model: type[R], stories: Collection[int], stamps: Sequence[str] = ()
) -> dict[str, Json]:
    wanted = ["id", "story", *stamps]
    found = lookup(store.engine, index, "story", stories, wanted, model.is_named())
    return {document["id"]: document for document in found}


def _in_order(corrections: Collection[R]) -> list[R]:
    return sorted({each.id: each for each in corrections}.values(), key=attrgetter("turn"))
