"""Released names of the read side that others have superseded."""

from datetime import datetime
from typing import Literal

from fastapi import HTTPException, Request

from corpus.words import Segmenter
from engine.connection import Json
from search.access import tokens
from search.query.clauses import hit_clauses, relevance_clauses
from search.query.criteria import Search
from search.query.syntax import parse
from search.web import admission

Role = Literal["reader", "writer"]


class Access(tokens.Access):
    def admit(self, request: Request) -> Role | None:
        """By the shared tokens alone."""
        path = request.scope["path"]
        if path == "/healthz":
            return None
        admission.check_origin(self, request, is_open=not self.api_token)
        role = self._role_of(request)
        if path.startswith((*admission.OPEN_PATHS, "/static/")):
            return role
        if role is None:
            raise admission.signed_out()
        reads = request.method in admission.SAFE_METHODS
        if role == "reader" and not (reads or path.startswith(("/api/related", "/reading/"))):
            raise HTTPException(403, "This token may only read. Changes need the API token.")
        return role

    def _role_of(self, request: Request) -> Role | None:
        if not self.api_token:
            return "writer"
        if (token := admission.bearer_of(request)) is not None:
            holder = self.holder_of_token(token)
        else:
            holder = self.holder_of_cookie(request.cookies.get(admission.SESSION_COOKIE, ""))
        if holder is None:
            return None
        return "reader" if holder.role == "viewer" else "writer"


def match_clauses(search: Search, now: datetime) -> list[Json]:
    return hit_clauses(parse(search.q), search, now)


def score_clauses(search: Search, segmenter: Segmenter) -> list[Json]:
    return relevance_clauses(parse(search.q), segmenter)
