"""Released names of the read side that others have superseded."""

from datetime import datetime

from fastapi import Request

from corpus.words import Segmenter
from engine.connection import Json
from search.access import tokens
from search.query.clauses import hit_clauses, relevance_clauses
from search.query.criteria import Search
from search.query.syntax import parse
from search.web.admission import admit


class Access(tokens.Access):
    def admit(self, request: Request) -> tokens.Role | None:
        return admit(self, request)


def match_clauses(search: Search, now: datetime) -> list[Json]:
    return hit_clauses(parse(search.q), search, now)


def score_clauses(search: Search, segmenter: Segmenter) -> list[Json]:
    return relevance_clauses(parse(search.q), segmenter)
