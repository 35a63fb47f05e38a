"""The web workbench. Pages call the functions behind the JSON API, and add only presentation."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from search.web.pages import (
    account,
    alerts,
    article,
    briefings,
    decisions,
    exports,
    flags,
    history,
    imports,
    monitors,
    reading,
    reference,
    removing,
    results,
    signin,
    sources,
    status,
    story,
    synonyms,
    today,
    tones,
    users,
    voices,
)
from search.web.pages.errors import error_page
from search.web.pages.rendering import STATIC

__all__ = ["add_pages", "error_page"]

_PAGES = (
    monitors,
    voices,
    flags,
    alerts,
    briefings,
    today,
    results,
    exports,
    story,
    decisions,
    article,
    tones,
    reading,
    synonyms,
    imports,
    history,
    removing,
    sources,
    signin,
    account,
    users,
    reference,
    status,
)


def add_pages(app: FastAPI) -> None:
    """Add the pages and their static files to the service."""
    for pages in _PAGES:
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
