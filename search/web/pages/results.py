"""The search page, and the parts of it that arrive after the results."""

from functools import partial

from fastapi import APIRouter, Request, Response

from corpus.errors import InputError
from engine.errors import EngineError
from search.analysis.names import names_among
from search.analysis.overview import overview
from search.analysis.topics import Topics, topics
from search.paging.folded import folded_into
from search.paging.heat import MAX_HOT_RESULTS
from search.paging.results import on_latest, search_page
from search.paging.walk_total import total_of_walk
from search.query.criteria import Label
from search.web.pages.addresses import ArticleId
from search.web.pages.errors import kind_of
from search.web.pages.rendering import redirect, render
from search.web.pages.view import CurrentView, View
from search.web.problems import problem_of

router = APIRouter()


@router.get("/search")
def results(request: Request, view: CurrentView) -> Response:
    try:
        if view.asked.by == "story":
            return _fresh(view, _stories_page(request, view))
        return _fresh(view, _topics_page(request, view))
    except (InputError, EngineError) as error:
        return failure_page(request, view, error)


@router.get("/parts/total")
def total(request: Request, view: CurrentView) -> Response:
    counted = total_of_walk(view.service, view.search, view.asked.cursor)
    return _fresh(view, render(request, "parts/total.html", view=view, count=counted))


@router.get("/parts/overview")
def summary(request: Request, view: CurrentView) -> Response:
    found = on_latest(view.service, view.search, overview)
    return _fresh(view, render(request, "parts/overview.html", view=view, overview=found))


@router.get("/parts/names/{label}")
def names(request: Request, view: CurrentView, label: Label) -> Response:
    typed = request.query_params.get("typed", "").strip()
    found = on_latest(view.service, view.search, partial(names_among, label=label, typed=typed))
    return render(request, "parts/names.html", found=found, label=label, typed=typed)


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


def _fresh(view: View, response: Response) -> Response:
    """The back button shows a stored page without asking, so a first page is never stored."""
    if not view.asked.cursor:
        response.headers["cache-control"] = "no-store"
    return response


def _stories_page(request: Request, view: View) -> Response:
    look, asked = _look_to_note(view), view.asked
    page = search_page(view.service, view.search, asked.size, asked.cursor, resume=True)
    if asked.cursor and page.hits and not page.prev_cursor:
        return redirect(view.link())
    return render(
        request,
        "results.html",
        view=view,
        page=page,
        look=look,
        opened=on_latest(view.service, view.search, topics).topics if asked.topic else [],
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


def _emptiness(view: View, has_matches: bool) -> dict[str, bool]:
    store = view.service.store
    has_articles = has_matches or store.engine.count(store.index("articles"))
    return {"has_matches": has_matches, "index_is_empty": not has_articles}


def _look_to_note(view: View) -> int | None:
    """The mark that showing all of a monitor's new stories earns.

    It is read before the results, so that a story that arrives in between stays new.
    """
    monitor = view.monitor
    if not monitor or view.asked.cursor or view.search != monitor.search(monitor.seen):
        return None
    return on_latest(view.service, view.search, lambda ranking: ranking.snapshot.turn)
