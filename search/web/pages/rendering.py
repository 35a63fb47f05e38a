"""From a template to a response, with what every page needs."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

import xxhash
from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from corpus import dates
from search.web.pages import charts
from search.web.pages.addresses import address, form_id, own_address, web_link
from search.web.pages.language import LANGUAGE_COOKIE, Translator, language_of

STATIC = Path(__file__).with_name("static")
A_YEAR = 365 * 24 * 3600


def html_of(request: Request, template: str, **context: object) -> str:
    language, caller = language_of(request), request.state.caller
    return _TEMPLATES.get_template(template).render(
        request=request,
        service=request.app.state.service,
        language=language,
        t=Translator(language),
        me=caller,  # `caller` means something else in a macro.
        may_write=bool(caller and caller.is_at_least("analyst")),
        may_administer=bool(caller and caller.is_at_least("administrator")),
        **context,
    )


def render(request: Request, template: str, code: int = 200, /, **context: object) -> Response:
    html = html_of(request, template, **context)
    response = HTMLResponse(html, code, {"cache-control": "private, no-cache"})
    if request.query_params.get("lang") == (language := language_of(request)):
        set_cookie(request, response, LANGUAGE_COOKIE, language)
    return response


def redirect(target: str) -> Response:
    return RedirectResponse(target, 303)


def set_cookie(
    request: Request, response: Response, name: str, value: str, seconds: int = A_YEAR
) -> None:
    secure = request.scope["scheme"] == "https"
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=secure)


def _clock(moment: datetime) -> str:
    # Midnight nearly always means that the file gave only a date.
    return moment.strftime("%Y-%m-%d %H:%M").removesuffix(" 00:00")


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
    loader=PackageLoader("search.web.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    address=address, own_address=own_address, charts=charts, dates=dates, static=_versioned_files()
)
_TEMPLATES.filters.update(
    form_id=form_id, clock=_clock, with_code=_with_code, web_link=web_link, number="{:,}".format
)
