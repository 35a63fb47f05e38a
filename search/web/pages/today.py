"""The home page's topics of the day."""

from fastapi import APIRouter, Request, Response

from search.analysis.topics import GROWTH_HOURS, topics
from search.paging.results import on_latest
from search.web.dependencies import CurrentService
from search.web.pages.rendering import render
from search.web.pages.view import Asked, View

router = APIRouter()

_LISTED = 6
# Every article that has just come out is a topic that grew by one.
_LEAST_GROWTH = 2


@router.get("/parts/today")
def today(request: Request, service: CurrentService) -> Response:
    view = View(service, Asked(since="24h", by="topic"))
    largest, fastest = on_latest(
        service, view.search, lambda day: (topics(day, _LISTED), topics(day, _LISTED, "growth"))
    )
    growing = [topic for topic in fastest.topics if topic.growth >= _LEAST_GROWTH]
    return render(
        request, "parts/today.html", view=view, largest=largest, growing=growing, hours=GROWTH_HOURS
    )
