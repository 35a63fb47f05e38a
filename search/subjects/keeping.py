"""Subjects as the API, the pages and the commands make and show them."""

from pydantic import BaseModel, ConfigDict, Field

from corpus.errors import InputError
from corpus.mentions import Names
from corpus.text.folding import fold
from corpus.text.keywords import rarities_of
from engine.editing import UNREAD, AsRead
from engine.snapshots import Snapshot
from indexer.subjects import saving
from indexer.subjects.records import Subject, find_subject, list_subjects
from phrases import say
from phrases.fields import Said
from search.paging.coverage import pending_on
from search.query.subjects import naming
from search.service import Service
from search.subjects.judging import judge_newest

JUDGED_AT_ONCE = 100
"""Before a save returns, so that the subject's first page is there. The job does the others."""
# Among fewer, any name may be in most of them.
_ARTICLES_TO_TELL = 10
# Words such as 公司, 记者 and 中国 are less rare than this.
_EVERYDAY_RARITY = 6.0


class Naming(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(default="", examples=["云溪水务"])
    aliases: list[str] = Field(
        default=[], max_length=1_000, description="Short names, products, subsidiaries, executives."
    )
    excluded: list[str] = Field(
        default=[], max_length=1_000, description="Phrases that do not mean it."
    )

    @property
    def names(self) -> Names:
        return Names(self.name, tuple(self.aliases), tuple(self.excluded))


class SubjectView(Subject):
    pending: int = Field(description="Articles that still wait to be judged.")
    warnings: list[Said] = Field(default=[], description="Of names just saved.")


class SubjectList(BaseModel):
    subjects: list[SubjectView]


def create_subject(service: Service, names: Names) -> SubjectView:
    warnings = doubts_about_names(service, names)
    return _saved(service, saving.add_subject(service.store, names), warnings)


def change_subject(
    service: Service, subject_id: str, names: Names, as_read: AsRead = UNREAD
) -> SubjectView:
    find_subject(service.store, subject_id)
    warnings = doubts_about_names(service, names)
    subject = saving.change_subject(service.store, subject_id, names, as_read)
    return _saved(service, subject, warnings)


def show_subject(service: Service, subject_id: str) -> SubjectView:
    return _viewed(service, [find_subject(service.store, subject_id)])[0]


def show_subjects(service: Service) -> list[SubjectView]:
    """The last changed first."""
    return _viewed(service, list_subjects(service.store))


def doubts_about_names(service: Service, names: Names) -> list[str]:
    """Raises for names that cannot be saved, and warns of one that is in most articles.

    Only an everyday word is refused for that: a team may collect little but its own firm's news.
    """
    names = saving.checked(names)

    def doubts(snapshot: Snapshot) -> list[str]:
        snapshot.require("mentions", say("subject_error.feature"))
        spellings = (names.name, *names.aliases)
        holding = {"filters": {"filters": [naming(Names(each)) for each in spellings]}}
        answer = snapshot.search({"size": 0, "track_total_hits": True, "aggs": {"each": holding}})
        total, found = answer["hits"]["total"]["value"], []
        for name, bucket in zip(spellings, answer["aggregations"]["each"]["buckets"], strict=True):
            if total >= _ARTICLES_TO_TELL and 2 * bucket["doc_count"] > total:
                figures = {"name": name, "articles": bucket["doc_count"], "total": total}
                if rarities_of([fold(name)])[0] < _EVERYDAY_RARITY:
                    raise InputError(say("subject_error.common_name", **figures))
                found.append(say("subject_error.in_most_articles", **figures))
        return [*found]

    return service.snapshots.read_latest(doubts)


def _saved(service: Service, subject: Subject, warnings: list[str]) -> SubjectView:
    judge_newest(service.store, subject, JUDGED_AT_ONCE)
    return _viewed(service, [subject])[0].but(warnings=warnings)


def _viewed(service: Service, subjects: list[Subject]) -> list[SubjectView]:
    def read(snapshot: Snapshot) -> list[SubjectView]:
        return [SubjectView(**dict(each), pending=pending_on(snapshot, each)) for each in subjects]

    return service.snapshots.read_latest(read) if subjects else []
