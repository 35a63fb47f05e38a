"""What a subject would find, before it is saved."""

from collections import Counter
from datetime import datetime

from pydantic import BaseModel, Field

from corpus.article import headline_of
from corpus.document import article_in
from corpus.mentions import ROLES, Names, Role
from corpus.mentions.suggesting import suggestions
from engine.connection import Json
from engine.snapshots import Snapshot
from indexer.subjects.records import roster_of
from indexer.subjects.saving import checked
from indexer.subjects.verdicts import MentionView
from phrases.fields import Said
from search.query.subjects import naming
from search.service import Service
from search.subjects.keeping import doubts_about_names

SAMPLED_STORIES = 200
SHOWN_OF_A_ROLE = 3


class Example(BaseModel):
    id: str
    title: str
    source: str | None
    published_at: datetime | None
    date_only: bool = Field(default=False, description="The time of day is not known.")
    mention: MentionView


class Offer(BaseModel):
    text: str
    articles: int = Field(description="Those of the sample that hold it.")


class SubjectPreview(BaseModel):
    articles: int = Field(description="Stored articles in which one of the names occurs.")
    sampled: int = Field(description="The rest is from the newest stories, one article of each.")
    roles: dict[Role, int]
    examples: list[Example] = Field(description="The newest few of each role.")
    aliases: list[Offer] = Field(description="Names to add, the commonest first.")
    excluded: list[Offer] = Field(description="Phrases that seem not to mean it, likewise.")
    warnings: list[Said]


def preview_subject(service: Service, names: Names) -> SubjectPreview:
    """Stores nothing. It raises for the names that saving would refuse."""
    warnings, names = doubts_about_names(service, names), checked(names)

    def sample(snapshot: Snapshot) -> Json:
        body = {"query": naming(names), "sort": ["newest", "key"], "collapse": {"field": "story"}}
        return snapshot.search(body | {"size": SAMPLED_STORIES, "track_total_hits": True})

    found = service.snapshots.read_latest(sample)["hits"]
    articles = [article_in(hit["_source"], service.zone) for hit in found["hits"]]
    model = roster_of(service.store).model
    roles, examples = Counter[Role](), []
    for article, each in zip(articles, model.judge((a, names) for a in articles), strict=True):
        if each is None:
            continue
        roles[each.role] += 1
        if roles[each.role] <= SHOWN_OF_A_ROLE:
            mention = MentionView(
                role=each.role,
                tone=each.tone,
                risk=each.risk,
                evidence=each.evidence.text,
                by="model",
            )
            shown = dict(article.in_zone(service.zone)) | {"mention": mention}
            title = headline_of(article.title, article.content)
            examples.append(Example.model_validate(shown | {"title": title}))
    offered = suggestions(model, names, articles)
    return SubjectPreview(
        articles=found["total"]["value"],
        sampled=len(articles),
        roles={role: roles[role] for role in ROLES},
        examples=sorted(examples, key=lambda each: ROLES.index(each.mention.role)),
        aliases=[Offer(**each._asdict()) for each in offered.aliases],
        excluded=[Offer(**each._asdict()) for each in offered.excluded],
        warnings=warnings,
    )
