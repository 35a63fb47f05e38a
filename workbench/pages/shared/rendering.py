"""From a template to a response, with what every page needs."""

import re
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path

import xxhash
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from corpus import dates
from corpus.outlets.credits import credited_origin
from corpus.text.showing import shown_headline
from engine.editing import Stale
from engine.errors import EngineError
from indexer.subjects.records import list_subjects
from phrases import catalogue
from search.query.criteria import CHOICES, LABELS
from search.query.word_lists import text_of
from workbench.pages.shared import charts
from workbench.pages.shared.addresses import (
    accepted_filters,
    address,
    form_id,
    own_address,
    web_link,
)
from workbench.pages.shared.language import LANGUAGE_COOKIE, Translator, language_of
from workbench.problems import Problem, problem_of

STATIC = Path(__file__).parents[1] / "static"
A_YEAR = 365 * 24 * 3600


def html_of(request: Request, template: str, **context: object) -> str:
    language, caller = language_of(request), request.state.caller
    return _TEMPLATES.get_template(template).render(
        request=request,
        service=request.app.state.service,
        language=language,
        t=Translator(language, cache(partial(_subject_names, request))),
        me=caller,  # `caller` means something else in a macro.
        may_write=bool(caller and caller.is_at_least("analyst")),
        may_administer=bool(caller and caller.is_at_least("administrator")),
        **context,
    )


def _subject_names(request: Request) -> dict[str, str]:
    try:
        return {each.id: each.name for each in list_subjects(request.app.state.service.store)}
    except EngineError:  # The page that says so still shows its filters.
        return {}


def render(request: Request, template: str, code: int = 200, /, **context: object) -> Response:
    html = html_of(request, template, **context)
    response = HTMLResponse(html, code, {"cache-control": "private, no-cache"})
    if request.query_params.get("lang") == (language := language_of(request)):
        set_cookie(request, response, LANGUAGE_COOKIE, language)
    return response


def render_form(
    request: Request, template: str, error: Exception | None, /, **context: object
) -> Response:
    """A form, with the `error` that refused it if there was one."""
    problem = problem_of(error) if error else None
    return render(
        request,
        template,
        problem.status if problem else 200,
        stale=error if isinstance(error, Stale) else None,
        problem=problem,
        kind=problem and kind_of(problem),
        **context,
    )


def redirect(target: str) -> Response:
    return RedirectResponse(target, 303)


_KINDS = {
    401: "signed_out",
    403: "forbidden",
    404: "missing",
    410: "expired",
    413: "too_large",
    500: "unexpected",
    502: "engine",
    503: "engine_down",
    507: "disk_full",
}


def error_page(request: Request, problem: Problem) -> Response:
    """A heading and advice in the reader's language, above the exact message."""
    is_part = request.scope["path"].startswith(("/parts/", "/import/"))
    if problem.status == 401 and not is_part:
        return redirect(address("/signin", next=own_address(request)))
    template = "parts/problem.html" if is_part else "error.html"
    return render(request, template, problem.status, problem=problem, kind=kind_of(problem))


def kind_of(problem: Problem) -> str:
    """Names the phrases for this problem in the catalogue's `error` and `advice` sections."""
    if problem.upgrading:
        return "upgrading"
    if f"advice.query_{problem.code}" in catalogue():
        return f"query_{problem.code}"
    return _KINDS.get(problem.status, "input")


def set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int = A_YEAR
) -> None:
    # A proxy that speaks TLS need not say so, but the browser's form does.
    origin = request.headers.get("origin", "")
    secure = request.scope["scheme"] == "https" or origin.startswith("https://")
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=secure)


def _with_code(text: str) -> Markup:
    # Given Markup, `re.sub` would escape the tags that it puts in.
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(text))))


def _versioned_files() -> Mapping[str, str]:
    """A changed file gets a new address, so no browser mixes two releases."""
    return {
        file.name: f"/static/{file.name}?v={xxhash.xxh32_hexdigest(file.read_bytes())}"
        for file in STATIC.iterdir()
    }


_TEMPLATES = Environment(
    loader=PackageLoader("workbench.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    address=address, own_address=own_address, charts=charts, dates=dates, static=_versioned_files()
)
_TEMPLATES.globals.update(
    LABELS=LABELS, CHOICES=CHOICES, credited_origin=credited_origin, as_typed=text_of
)
_TEMPLATES.globals.update(accepted_filters=accepted_filters)
_TEMPLATES.tests.update(list=lambda value: isinstance(value, list))
_TEMPLATES.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
_TEMPLATES.filters.update(
    form_id=form_id,
    shown=shown_headline,
    with_code=_with_code,
    web_link=web_link,
    number="{:,}".format,
)
