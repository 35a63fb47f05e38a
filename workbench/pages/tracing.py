"""The page that traces an article or a pasted text, and two texts side by side.

A pasted text is not stored, so each step from its page posts it again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from corpus.errors import InputError, NotFound
from corpus.tracing.alignment import Alignment
from corpus.tracing.prose import Prose
from search.export.files import Format
from search.service import Service
from search.stories.articles import find_article
from search.stories.copies import copies_of
from search.stories.tracing import (
    MAX_TRACE_SIZE,
    Traced,
    align_with,
    sharing_of,
    trace,
    traced_article,
    traced_paste,
)
from workbench.api.tracing import trace_file
from workbench.dependencies import CurrentService
from workbench.pages.shared.addresses import ArticleId, PostedId
from workbench.pages.shared.forms import Typed
from workbench.pages.shared.language import language_of
from workbench.pages.shared.rendering import render, render_form

router = APIRouter()


@router.get("/trace")
def of_article(request: Request, service: CurrentService, article_id: ArticleId = "") -> Response:
    return _article_page(request, service, article_id) if article_id else _page(request)


@router.post("/trace")
def of_text(request: Request, service: CurrentService, text: Typed = "") -> Response:
    try:
        traced = _pasted(text)
    except InputError as error:
        return _page(request, error, text=text)
    return _page(request, text=text, found=trace(service, traced, MAX_TRACE_SIZE))


@router.post("/trace/export")
def export(
    request: Request, service: CurrentService, format: Annotated[Format, Form()], text: Typed = ""
) -> Response:
    return trace_file(service, _pasted(text), format, language_of(request))


@router.get("/trace/compare")
def compare_articles(
    request: Request, service: CurrentService, article_id: ArticleId, other: str
) -> Response:
    traced = traced_article(service, article_id)
    try:
        return _side_by_side(request, service, traced, other)
    except NotFound as error:  # The other id may have been typed.
        return _article_page(request, service, article_id, error)


@router.post("/trace/compare")
def compare_text(
    request: Request, service: CurrentService, other: PostedId, text: Typed = ""
) -> Response:
    return _side_by_side(request, service, _pasted(text), other)


def _pasted(text: str) -> Traced:
    # A form sends each line break as two characters.
    return traced_paste(text.replace("\r\n", "\n"))


def _article_page(
    request: Request, service: Service, article_id: str, mistake: InputError | None = None
) -> Response:
    try:
        traced = traced_article(service, article_id)
    except NotFound:
        raise
    except InputError as error:
        return _page(request, error, article=find_article(service, article_id))
    story = copies_of(service.store, article_id, size=1, zone=service.zone)
    found = trace(service, traced, MAX_TRACE_SIZE)
    return _page(request, mistake, article=traced.article, story=story, found=found)


def _page(request: Request, error: InputError | None = None, **shown: object) -> Response:
    blank = {"article": None, "story": None, "text": "", "found": None}
    return render_form(request, "trace.html", error, **blank | shown)


def _side_by_side(request: Request, service: Service, traced: Traced, other_id: str) -> Response:
    other = find_article(service, other_id)
    alignment = align_with(service, traced, other)
    return render(
        request,
        "side_by_side.html",
        article=traced.article,
        text=traced.prose.text,
        other=other,
        sharing=sharing_of(traced, other, alignment),
        sides=sides_of(alignment),
    )


@dataclass(frozen=True)
class Stretch:
    """A part of one of the two texts."""

    passage: int
    """Its number in both texts, or 0 between passages."""
    pieces: Sequence[str]
    """In turn what is the same in the other text, and what is changed."""


def sides_of(alignment: Alignment) -> tuple[list[Stretch], list[Stretch]]:
    here: list[tuple[int, list[range]]] = []
    there: list[tuple[int, list[range]]] = []
    done = 0
    for chain in alignment.chains:
        # The other text may have one passage twice, and this one then shows it once.
        runs = [range(max(run.here, done), run.here + run.length) for run in chain]
        if runs := [each for each in runs if each]:
            here.append((len(here) + 1, runs))
            done = runs[-1].stop
        there.append((len(here), [range(run.there, run.there + run.length) for run in chain]))
    there.sort(key=lambda passage: passage[1][0].start)
    return [*_stretches(alignment.this, here)], [*_stretches(alignment.that, there)]


def _stretches(prose: Prose, passages: list[tuple[int, list[range]]]) -> Iterator[Stretch]:
    done = 0
    for number, runs in passages:
        edges = [edge for run in runs for edge in prose.span(run.start, run.stop)]
        yield Stretch(0, [prose.text[done : edges[0]]])
        yield Stretch(number, [prose.text[start:end] for start, end in pairwise(edges)])
        done = edges[-1]
    yield Stretch(0, [prose.text[done:]])
