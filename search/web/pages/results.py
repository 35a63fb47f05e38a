"""The search page, and the parts of it that arrive after the results."""

from functools import partial

from fastapi import APIRouter, Request, Response

from corpus.errors import InputError
from engine.errors import EngineError
from search.analysis.overview import overview
from search.analysis.topics import topics
from search.paging.counting import count
from search.paging.folded import folded_into
from search.paging.heat import MAX_HOT_RESULTS
from search.paging.results import on_latest, search_page
from search.web.pages.addresses import ArticleId
from search.web.pages.errors import kind_of
from search.web.pages.rendering import render
from search.web.pages.view import CurrentView, View
from search.web.problems import problem_of

router = APIRouter()


@router.get("/search")
def results(request: Request, view: CurrentView) -> Response:
    try:
        if view.asked.by == "story":
            return _stories_page(request, view)
        return _topics_page(request, view)
    except (InputError, EngineError) as error:
        problem = problem_of(error)
        kind = kind_of(problem)
        return render(
            request, "search_failed.html", problem.status, view=view, problem=problem, kind=kind
        )


@router.get("/parts/total")
def total(request: Request, view: CurrentView) -> Response:
    counted = on_latest(view.service, view.search, count)
    return render(request, "parts/total.html", view=view, count=counted)


@router.get("/parts/overview")
def summary(request: Request, view: CurrentView) -> Response:
    found = on_latest(view.service, view.search, overview)
    return render(request, "parts/overview.html", view=view, overview=found)


@router.get("/parts/folded")
def folded(request: Request, view: CurrentView, shown: ArticleId) -> Response:
    copies = folded_into(view.service, view.search, shown, view.asked.cursor)
    return render(request, "parts/folded.html", view=view, copies=copies, shown=shown)


def _stories_page(request: Request, view: View) -> Response:
    look, asked = _look_to_note(view), view.asked
    page = search_page(view.service, view.search, asked.size, asked.cursor, resume=True)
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
    listing = partial(topics, size=view.asked.topics, order=view.topic_order)
    found = on_latest(view.service, view.search, listing)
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
