"""Teaching the mention model a team's corrections, and switching to the result."""

from collections.abc import Iterator, Sequence

from corpus.article import Article, key_of
from corpus.document import article_in
from corpus.mentions import Names
from corpus.mentions.adapting import Adapted, Correction, adapted
from corpus.mentions.model import shipped_model
from engine.connection import Json
from engine.records import Records
from engine.store import Store
from indexer.subjects.records import MentionCorrection, OwnModel, Subject, list_subjects
from indexer.subjects.stamping import REACHED_BY
from indexer.subjects.verdicts import among
from indexer.writing.turns import write_turn

_UNCORRECTED = 2_000


def train_mentions(store: Store) -> Adapted | None:
    """Changes nothing, and starts from the shipped model. None if nothing was corrected."""
    subjects = list_subjects(store)
    if not (corrections := [each for subject in subjects for each in _corrected(store, subject)]):
        return None
    return adapted(shipped_model(), corrections, _uncorrected(store, subjects))


def switch_mention_model(store: Store, adjustment: bytes | None) -> None:
    """None is the shipped model. Every mention then waits to be judged again, as for new names."""
    with write_turn(store) as writer:
        writer.confirm_sole_writer()
        # First, so that a kill in between leaves no judgement of the old model passing for new.
        Records(store, Subject).put(*(each.but(turn=writer.turn) for each in list_subjects(store)))
        if adjustment is None:
            Records(store, OwnModel).remove(OwnModel.ID)
        else:
            Records(store, OwnModel).put(OwnModel.of(adjustment))


def _corrected(store: Store, subject: Subject) -> Iterator[Correction]:
    """A story counts once, however many copies it has. In each aspect the last correction wins."""
    stories: dict[int, tuple[Article, Json]] = {}
    for each in Records(store, MentionCorrection).find({"term": {"subject": subject.id}}, ["turn"]):
        for document in _mentioning(store, subject, {"terms": {"id": each.articles}}, 1):
            _, earlier = stories.get(document["story"], (None, {}))
            stories[document["story"]] = article_in(document, store.zone), earlier | each.stated
    for article, stated in stories.values():
        if stated.get("role") == "other":
            stated = {"role": "other"}
        if stated.get("tone") != "negative":
            stated.pop("risk", None)
        yield Correction(article, subject.names, **stated)


def _uncorrected(store: Store, subjects: Sequence[Subject]) -> list[tuple[Article, Names]]:
    """As many of each subject, mixed, since the fit takes only the first few."""
    untouched = {"bool": {"must_not": {"exists": {"field": REACHED_BY}}}}
    found = [
        (document, subject)
        for subject in subjects
        for document in _mentioning(store, subject, untouched, _UNCORRECTED // len(subjects))
    ]
    found.sort(key=lambda pair: key_of(pair[0]["id"]))
    return [(article_in(document, store.zone), subject.names) for document, subject in found]


def _mentioning(store: Store, subject: Subject, clause: Json, size: int) -> list[Json]:
    """By the hash of the id, so that the first few are a fair sample."""
    query = {"bool": {"filter": [among(subject.id), clause]}}
    body = {"query": query, "sort": ["key"], "size": size}
    answer = store.engine.search(store.index("articles"), body)
    return [hit["_source"] for hit in answer["hits"]["hits"]]
