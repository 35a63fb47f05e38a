"""Finding the stories that share passages with a text, with no more than the index of pairs.

Phrase queries for short probes along the text rank the stories. The likeliest are read and aligned.
Boilerplate that they reveal is left out, and the search goes on without it.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from more_itertools import chunked

from corpus.text.reposts import reposted_text
from corpus.tracing.alignment import Alignment, aligned
from corpus.tracing.boilerplate import Carrier, boilerplate_in
from corpus.tracing.prose import Mask, Prose
from engine.connection import Json
from engine.snapshots import Snapshot
from search.query.clauses import match_clause
from search.query.expressions import Keyword

_STORIES_BY_ROUND = (200, 100, 100)
# Engines allow 1,024 clauses, and a probe may have two readings.
_PROBES_A_REQUEST = 480
# One probe alone is most often a long name or a set phrase.
_LEAST_PROBES = 2


@dataclass(frozen=True)
class Candidate:
    document: Json
    alignment: Alignment


@dataclass(frozen=True)
class Candidates:
    prose: Prose
    """The traced text, without its boilerplate."""
    boilerplate: Mask
    sharing: list[Candidate]
    complete: bool


def traced_text(title: str, content: str, extra: Json) -> str:
    """The body and the post that it passes on. A headline counts only if it stands alone."""
    return "\n".join(filter(str.strip, (content, reposted_text(extra)))) or title


def prose_of(document: Json) -> Prose:
    title = document["title"]
    text = traced_text(title, document["content"], document["extra"])
    return Prose.of(text).without_credits(title)


def candidate_of(this: Prose, document: Json) -> Candidate:
    return Candidate(document, aligned(this, prose_of(document)))


def candidates_for(snapshot: Snapshot, whole: Prose, own_story: int | None) -> Candidates:
    """For each story, the article that has the most of the text."""
    read: list[Candidate] = []
    skipped = set() if own_story is None else {own_story}
    this, boilerplate = whole, np.zeros(len(whole.units), dtype=bool)
    for size in _STORIES_BY_ROUND:
        complete, fresh = True, []
        for probes in _batches(this.probes()):
            documents = _likeliest(snapshot, probes, skipped, size)
            skipped |= {each["story"] for each in documents}
            fresh += [candidate_of(whole, each) for each in documents]
            complete &= len(documents) < size
        read += [each for each in fresh if each.alignment.chains]
        boilerplate |= boilerplate_in(whole, [*map(_carrier, read)])
        this = whole.without(boilerplate)
        if complete:
            break
    sharing = (_realigned(each, this, boilerplate) for each in read)
    return Candidates(this, boilerplate, [c for c in sharing if c.alignment.is_enough], complete)


def _batches(probes: list[str]) -> Iterator[list[str]]:
    """They overlap, so that no passage is parted between two."""
    for batch in chunked(range(len(probes)), _PROBES_A_REQUEST):
        yield probes[max(batch[0] - _LEAST_PROBES, 0) : batch[-1] + 1]


def _likeliest(
    snapshot: Snapshot, probes: list[str], skipped: Collection[int], size: int
) -> list[Json]:
    clauses = [match_clause(Keyword(probe), snapshot.format) for probe in probes]
    query = {
        "should": [{"constant_score": {"filter": clause}} for clause in clauses],
        "minimum_should_match": min(_LEAST_PROBES, len(probes)),
        "must_not": {"terms": {"story": list(skipped)}},
    }
    body = {
        "size": size,
        "track_total_hits": False,
        "query": {"bool": query},
        "sort": ["_score", "oldest", "key"],
        "collapse": {"field": "story"},
    }
    return [hit["_source"] for hit in snapshot.search(body)["hits"]["hits"]]


def _carrier(candidate: Candidate) -> Carrier:
    document = candidate.document
    return Carrier(candidate.alignment, document["title"], document.get("keywords", ()))


def _realigned(candidate: Candidate, this: Prose, boilerplate: Mask) -> Candidate:
    if not (candidate.alignment.in_this & boilerplate).any():
        return candidate
    return Candidate(candidate.document, aligned(this, candidate.alignment.that))
