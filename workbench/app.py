"""The HTTP service, put together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from search.service import Service
from workbench import metrics
from workbench.api import (
    account,
    alerts,
    articles,
    asking,
    briefings,
    events,
    imports,
    monitors,
    outlets,
    recommend,
    removing,
    reports,
    search,
    sources,
    status,
    stories,
    subjects,
    subscriptions,
    synonyms,
    tones,
    tracing,
    users,
    voices,
)
from workbench.assistant import route as assistant
from workbench.auditing import WithOutcomes, fail_change
from workbench.bodies import too_large
from workbench.broken_text import refuse_broken_text
from workbench.cors import OpenToOrigins
from workbench.guard import Guard
from workbench.pages import add_pages, error_page
from workbench.parameters import EscapedPaths, WithWarnings, note_unknown_parameters, unescape_ids
from workbench.permissions import authorize, permissions_of
from workbench.problems import STATUS_OF, Problem, problem_of

_MACHINE_PATHS = ("/api/", "/healthz", "/metrics", "/openapi.json")
# An id may hold slashes, so the routes that end in one come after those below an article.
_ROUTES = (
    search,
    asking,
    stories,
    tracing,
    events,
    recommend,
    tones,
    subjects,
    articles,
    monitors,
    voices,
    synonyms,
    outlets,
    alerts,
    briefings,
    reports,
    imports,
    removing,
    sources,
    subscriptions,
    account,
    users,
    status,
    metrics,
    assistant,
)


def create_app(service: Service) -> FastAPI:
    app = FastAPI(
        title="Tingchao",
        version=version("tingchao"),
        summary="Search Chinese news and posts, and see each story once.",
        # FastAPI's own documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        responses={kind: {"model": Problem} for kind in ("4XX", "5XX")},
        dependencies=[
            Depends(refuse_broken_text),
            Depends(unescape_ids),
            Depends(authorize),
            Depends(note_unknown_parameters),
        ],
    )
    app.state.service = service
    for routes in _ROUTES:
        app.include_router(routes.router)
    add_pages(app)
    app.state.permissions = permissions_of(app)
    for kind in (*STATUS_OF, HTTPException):
        app.add_exception_handler(kind, _answer_error)
    app.add_middleware(EscapedPaths)
    app.add_middleware(WithOutcomes)
    app.add_middleware(WithWarnings)
    app.add_middleware(Guard, access=service.access, refuse=_answer_error)
    app.add_middleware(OpenToOrigins, origins=service.access.cors_origins)
    app.add_middleware(metrics.Measured)
    return app


async def _answer_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException) and error.detail == "Content Too Large":
        error = too_large(request)  # Starlette's own message does not name the limit.
    await fail_change(request, error)
    problem = problem_of(error)
    # Only a browser that follows a link asks for XHTML. Java's client asks for HTML by default.
    is_followed_link = "application/xhtml+xml" in request.headers.get("accept", "")
    if request.scope["path"] == assistant.PATH:
        response = assistant.refusal(problem)
    elif request.scope["path"].startswith(_MACHINE_PATHS) and not is_followed_link:
        response = JSONResponse(problem.model_dump(exclude_none=True), problem.status)
    else:
        response = error_page(request, problem)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response
