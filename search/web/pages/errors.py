"""Errors as pages: a heading and advice in the reader's language, above the exact message."""

from fastapi import Request, Response

from search.query.errors import MESSAGES as QUERY_FAULTS
from search.web.pages.addresses import address, own_address
from search.web.pages.rendering import redirect, render
from search.web.problems import Problem

_KINDS = {
    401: "signed_out",
    403: "forbidden",
    404: "missing",
    410: "expired",
    413: "too_large",
    502: "engine",
    503: "engine_down",
    507: "disk_full",
}


def error_page(request: Request, problem: Problem) -> Response:
    is_part = request.scope["path"].startswith(("/parts/", "/import/"))
    if problem.status == 401 and not is_part:
        return redirect(address("/signin", next=own_address(request)))
    template = "parts/problem.html" if is_part else "error.html"
    return render(request, template, problem.status, problem=problem, kind=kind_of(problem))


def kind_of(problem: Problem, query: str = "") -> str:
    """Names the phrases for this problem in the catalogue's `error` and `advice` sections.

    `query` is not used. It stays for the callers of release 0.1.0.
    """
    if problem.upgrading:
        return "upgrading"
    if problem.code in QUERY_FAULTS:
        return f"query_{problem.code}"
    return _KINDS.get(problem.status, "input")
