"""Addresses of pages, and the checks on addresses that come from users."""

import re
from typing import Annotated
from urllib.parse import quote, unquote, urlencode

from fastapi import Form, Query, Request
from pydantic import AfterValidator

from workbench.problems import Problem

# No id begins with a zero-width space, since an import strips it.
_ESCAPED = "\u200b"
_CHANGED_BY_FORMS = re.compile(r"[\r\n\0]")
# Browsers read a backslash as a slash, and drop tabs and line breaks.
_LOCAL = re.compile(r"/(?![/\\])[^\x00-\x20\x7f]*")
_ON_THE_WEB = re.compile(r"https?://[^\s/]", re.IGNORECASE)


def form_id(article_id: str) -> str:
    """An id as the value of a form's field, in which a browser would rewrite line breaks."""
    return _ESCAPED + quote(article_id) if _CHANGED_BY_FORMS.search(article_id) else article_id


def _id_from_form(value: str) -> str:
    return unquote(value.removeprefix(_ESCAPED)) if value.startswith(_ESCAPED) else value


ArticleId = Annotated[str, Query(alias="id"), AfterValidator(_id_from_form)]
PostedId = Annotated[str, Form(), AfterValidator(_id_from_form)]
PostedIds = Annotated[list[Annotated[str, AfterValidator(_id_from_form)]], Form()]


def address(path: str, /, **parameters: object) -> str:
    """Article ids travel as parameters, since a browser would resolve `..` in a path."""
    query = urlencode({name: each for name, each in parameters.items() if each}, doseq=True)
    return f"{path}?{query}" if query else path


def own_address(request: Request, **changes: str) -> str:
    """Where a link leads to show this page again. A posted page cannot be linked to."""
    if request.method != "GET":
        return address("/", **changes)
    kept = [pair for pair in request.query_params.multi_items() if pair[0] not in changes]
    query = urlencode([*kept, *changes.items()])
    return local(request.scope["path"] + (f"?{query}" if query else ""))


def accepted_filters(request: Request, problem: Problem) -> dict[str, list[str]]:
    """What a refused search says besides its query. Nothing, if the fault has no name."""
    refused = {each for fault in problem.faults for each in fault["loc"][1:2]}
    stated = request.query_params
    kept = stated.keys() - {*refused, "q", "cursor", "page"} if refused else set()
    return {name: stated.getlist(name) for name in sorted(kept)}


def local(target: str) -> str:
    """The target if it is on this site, and otherwise the home page."""
    return target if _LOCAL.fullmatch(target) else "/"


def web_link(url: str | None) -> str | None:
    """An article's URL, if it is safe to link to."""
    return url if url and _ON_THE_WEB.match(url) else None
