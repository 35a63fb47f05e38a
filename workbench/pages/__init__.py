"""The web workbench. Pages call the functions behind the JSON API, and add only presentation."""

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from workbench.pages import (
    about,
    account,
    alerts,
    article,
    briefings,
    flags,
    imports,
    monitors,
    outlets,
    reading,
    removing,
    reports,
    results,
    signin,
    sources,
    story,
    subjects,
    synonyms,
    tracing,
    users,
    voices,
)
from workbench.pages.shared.rendering import STATIC, error_page

__all__ = ["add_pages", "error_page"]

_PAGES = (
    monitors,
    voices,
    flags,
    alerts,
    briefings,
    reports,
    results,
    story,
    article,
    tracing,
    reading,
    subjects,
    synonyms,
    outlets,
    imports,
    removing,
    sources,
    signin,
    account,
    users,
    about,
)


def add_pages(app: FastAPI) -> None:
    """Add the pages and their static files to the service."""
    for pages in _PAGES:
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
