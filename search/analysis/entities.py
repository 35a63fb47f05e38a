"""Who and where: the people, organisations and places that a search's stories name."""

from collections.abc import Sequence
from functools import lru_cache

from pydantic import BaseModel, Field

from corpus.names import Kind, Named, named_in
from engine.connection import Json
from search.paging.counting import count
from search.paging.ranking import Ranking
from search.query.topic_stories import MAX_STORIES, Gathering, documents_of, most_copied

MAX_ENTITIES = 200
# News names its parties first. Further down are background and the site's other headlines.
_READ_CHARS = 400


class Entity(BaseModel):
    name: str = Field(description="The commonest of its `forms`.")
    forms: list[str] = Field(description="Every way in which the stories write it.")
    stories: int = Field(description="Covered stories that name it in their headline or opening.")
    articles: int = Field(description="The matching articles of those stories.")


class Entities(BaseModel):
    people: list[Entity]
    organisations: list[Entity]
    places: list[Entity]
    covered: int = Field(description=f"Stories read: the {MAX_STORIES:,} most copied at most.")
    stories: int = Field(description="Stories that match, as `/api/search/count` gives them.")


def entities(ranking: Ranking, size: int = 20) -> Entities:
    """Of each kind, those that the most stories name."""
    read = most_copied(ranking.snapshot, ranking.query())
    named = _named_in_stories(Gathering(ranking.snapshot, read))

    def leading(kind: Kind) -> list[Entity]:
        return [
            Entity(
                name=each.name,
                forms=each.forms,
                stories=len(each.texts),
                articles=sum(read[place].copies for place in each.texts),
            )
            for each in [each for each in named if each.kind == kind][:size]
        ]

    stories = len(read)
    if stories == MAX_STORIES:
        stories = max(stories, count(ranking.changed(dedup="story")).results)
    return Entities(
        people=leading("person"),
        organisations=leading("organisation"),
        places=leading("place"),
        covered=len(read),
        stories=stories,
    )


@lru_cache(maxsize=4)
def _named_in_stories(gathering: Gathering) -> Sequence[Named]:
    documents = documents_of(gathering.snapshot, gathering.stories)
    return named_in([_opening(document) for document, _ in documents])


def _opening(document: Json) -> str:
    """It ends at a pause, if it can, since half a name would pass for another."""
    content: str = document["content"].lstrip()
    if len(content) > _READ_CHARS:
        pause = max(content.rfind(mark, 0, _READ_CHARS) for mark in "，。！？,\n")
        content = content[: pause if pause > _READ_CHARS // 2 else _READ_CHARS]
    return f"{document['title'][:_READ_CHARS]}\n{content}"
