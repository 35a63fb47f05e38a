"""The search page, and the parts of it that arrive after the results."""

from fastapi import APIRouter, Request, Response

from corpus.errors import InputError
from engine.errors import EngineError
from search.analysis.overview import overview
from search.paging.counting import count
from search.paging.folded import folded_into
from search.paging.results import on_latest, search_page
from search.web.pages.addresses import ArticleId
from search.web.pages.errors import kind_of
from search.web.pages.rendering import render
from search.web.pages.view import CurrentView, View
from search.web.problems import problem_of

router = APIRouter()


@router.get("/search")
def results(request: Request, view: CurrentView) -> Response:
    service, asked = view.service, view.asked
    try:
        look = _look_to_note(view)
        page = search_page(service, view.search, asked.size, asked.cursor, resume=True)
        index_is_empty = not (
            page.hits or service.store.engine.count(service.store.index("articles"))
        )
    except (InputError, EngineError) as error:
        problem = problem_of(error)
        kind = kind_of(problem, asked.q)
        return render(
            request, "search_failed.html", problem.status, view=view, problem=problem, kind=kind
        )
    return render(
        request, "results.html", view=view, page=page, look=look, index_is_empty=index_is_empty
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
    copies = folded_into(view.service, view.search, shown)
    return render(request, "parts/folded.html", copies=copies, shown=shown)


def _look_to_note(view: View) -> int | None:
    """The mark that showing all of a monitor's new stories earns.

    It is read before the results, so that a story that arrives in between stays new.
    """
    monitor = view.monitor
    if not monitor or view.asked.cursor or view.search != monitor.plan.search(monitor.seen):
        return None
    return on_latest(view.service, view.search, lambda ranking: ranking.snapshot.turn)
