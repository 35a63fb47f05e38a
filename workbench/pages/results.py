"""The search page, and the parts of it that arrive after the results.

A download that fails gives the search page, with what went wrong.
"""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from corpus.errors import InputError
from engine.errors import EngineError
from search.analysis.names import names_among
from search.analysis.overview import overview
from search.analysis.review import review
from search.analysis.topics import Topic, Topics, topics
from search.export.figures import export_topics
from search.export.files import Format, Headers, title_of
from search.export.results import export
from search.paging.counting import count
from search.paging.coverage import left_out_of
from search.paging.folded import folded_into
from search.paging.heat import MAX_HOT_RESULTS
from search.paging.results import on_latest, search_page
from search.query.criteria import Label
from search.query.word_lists import words_of
from workbench.downloads import download, when_whole
from workbench.pages.shared.addresses import ArticleId
from workbench.pages.shared.questions import link_as_question
from workbench.pages.shared.rendering import kind_of, redirect, render
from workbench.pages.shared.view import CurrentView, View
from workbench.problems import problem_of

router = APIRouter()


@router.get("/search")
def results(request: Request, view: CurrentView) -> Response:
    try:
        if link := link_as_question(view):
            return _fresh(redirect(link))
        if view.asked.by == "story":
            return _fresh(_stories_page(request, view))
        if view.asked.by == "review":
            return _fresh(_review_page(request, view))
        return _fresh(_topics_page(request, view))
    except (InputError, EngineError) as error:
        return failure_page(request, view, error)


@router.get("/parts/total")
def total(request: Request, view: CurrentView) -> Response:
    return _fresh(render(request, "parts/total.html", view=view, count=view.read(count)))


@router.get("/parts/overview")
def summary(request: Request, view: CurrentView) -> Response:
    return _fresh(render(request, "parts/overview.html", view=view, overview=view.read(overview)))


@router.get("/parts/topic")
def opened_topic(request: Request, view: CurrentView) -> Response:
    return _fresh(render(request, "parts/topic.html", opened=_opened(view)))


@router.get("/parts/names/{label}")
def names(request: Request, view: CurrentView, label: Label) -> Response:
    typed = request.query_params.get("typed", "").strip()
    found = on_latest(view.service, view.search, partial(names_among, label=label, typed=typed))
    known = {share.name for share in found.names}
    unknown = [] if typed in known else [name for name in words_of(typed) if name not in known]
    return render(request, "parts/names.html", found=found, label=label, unknown=unknown)


@router.get("/parts/folded")
def folded(request: Request, view: CurrentView, shown: ArticleId) -> Response:
    copies = folded_into(view.service, view.search, shown, view.asked.cursor)
    return render(request, "parts/folded.html", view=view, copies=copies, shown=shown)


def failure_page(
    request: Request, view: View, error: Exception, exporting: bool = False
) -> Response:
    problem = problem_of(error)
    shown = {"view": view, "problem": problem, "kind": kind_of(problem), "exporting": exporting}
    return render(request, "search_failed.html", problem.status, **shown)


def topics_in(view: View) -> Topics:
    listing = partial(topics, size=view.asked.topics, order=view.topic_order)
    return on_latest(view.service, view.search, listing)


def _opened(view: View) -> list[Topic]:
    return view.read(topics).topics if view.asked.topic else []


def _fresh(response: Response) -> Response:
    """The back button shows a stored page without asking, and so without the flags set on it."""
    response.headers["cache-control"] = "no-store"
    return response


def _stories_page(request: Request, view: View) -> Response:
    look, asked = _look_to_note(view), view.asked
    page = search_page(view.service, view.search, asked.size, asked.cursor, resume=True)
    if asked.cursor and page.hits and not page.prev_cursor:
        return redirect(view.link())
    if asked.cursor and page.left_out and view.corrected_in:
        page = page.model_copy(update={"left_out": view.read(left_out_of)})
    return render(
        request,
        "results.html",
        view=view,
        page=page,
        look=look,
        opened=_opened(view),
        heat_limit=MAX_HOT_RESULTS,
        **_emptiness(view, bool(page.hits)),
    )


def _topics_page(request: Request, view: View) -> Response:
    found = topics_in(view)
    emptiness = _emptiness(view, bool(found.topics))
    page = search_page(view.service, view.search, size=1)  # For its synonyms and suggestions.
    return render(
        request, "topics.html", view=view, found=found, page=page, look=None, opened=[], **emptiness
    )


def _review_page(request: Request, view: View) -> Response:
    found = on_latest(view.service, view.search, review)
    return render(
        request,
        "review.html",
        view=view,
        found=found,
        page=search_page(view.service, view.search, size=1),
        look=None,
        opened=_opened(view),
        **_emptiness(view, bool(found.articles)),
    )


def _emptiness(view: View, has_matches: bool) -> dict[str, bool]:
    store = view.service.store
    has_articles = has_matches or store.engine.count(store.index("articles"))
    return {"has_matches": has_matches, "index_is_empty": not has_articles}


def _look_to_note(view: View) -> int | None:
    """The mark that showing all of a monitor's new stories earns.

    It is read before the results, so that a story that arrives in between stays new.
    """
    monitor, asked = view.monitor, view.asked
    if not (monitor and view.is_whole_monitor) or asked.cursor or asked.new_after != monitor.seen:
        return None
    return on_latest(view.service, view.search, lambda ranking: ranking.snapshot.turn)


@router.get("/search/export/{headers}/{format}")
def export_view(
    request: Request,
    view: CurrentView,
    headers: Headers,
    extension: Annotated[Format, Path(alias="format")],
) -> Response:
    service, asked = view.service, view.asked
    monitor = view.monitor
    try:
        title = f"{monitor.plan.name} {asked.q}" if monitor else title_of(service.store, asked)
        if asked.by == "story":
            kind, pieces = "", export(service, view.search, extension, headers)
        else:
            kind, pieces = "topics", export_topics(topics_in(view), extension, headers)
        return download(service, when_whole(pieces), extension, title, kind)
    except (InputError, EngineError) as error:
        return failure_page(request, view, error, exporting=True)
