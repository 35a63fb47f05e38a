"""Follows links and presses buttons in Chromium, until no page offers one of a new shape.

Two links have one shape if they differ only in data, such as an id or a query. Links go first, then
buttons, and last the buttons that take something away, so that the rest still find it there.
Those go in reverse, since a channel or a note is found after the monitor that holds it.
"""

import re
import traceback
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urljoin, urlsplit

from fastapi.routing import iter_route_contexts
from playwright.sync_api import Error

from phrases import catalogue
from search.query.criteria import FILTERS, Search

# Each mix of these makes another page of a search. Any other parameter is tried once.
_VIEWS = ("by", "monitor", "subject", "topic")
_TAKES_AWAY = re.compile(r"/(delete|remove|undo|revoke|end|signout|password|role)$")
_SECTIONS = "|".join({key.partition(".")[0] for key in catalogue()})
_KEY_OR_BLANK = re.compile(rf"(?<![\w./-])(?:{_SECTIONS})\.[a-z_0-9-]+(?![\w./])|(?<!/){{[a-z_]+}}")
# A form may refuse what was typed. Any other refusal means that a page offered what it should not.
_REFUSALS_OF_A_FORM = (400, 409)


class Watched:
    """The app, and a record of what it answered, whichever tab or download asked."""

    def __init__(self, app):
        self._app, self._routes = app, list(iter_route_contexts(app.routes))
        self.state = app.state
        self.reached, self.failures = set(), []

    @property
    def page_routes(self):
        return {
            f"{method} {route.path_format}"
            for route in self._routes
            for method in route.methods or ()
            if route.endpoint.__module__.startswith("workbench.pages.")
        }

    def route_of(self, method, path):
        """Its name and the values in its path."""
        for route in self._routes:
            if method in (route.methods or ()) and (found := route.path_regex.match(path)):
                return f"{method} {route.path_format}", found.groupdict()
        return f"{method} {path}", {}

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        method, path = scope["method"], scope["raw_path"].decode()

        async def noted(message):
            if (status := message.get("status", 400)) < 400:
                self.reached.add(self.route_of(method, path)[0])
            elif status >= 500:
                self.failures.append(
                    f"{status} from {method} {path}?{scope['query_string'].decode()}"
                )
            await send(message)

        try:
            await self._app(scope, receive, noted)
        except Exception:  # Also one that cuts a download short.
            self.failures.append(traceback.format_exc(limit=-3))


@dataclass(frozen=True)
class Way:
    """To a control: the page to open, and the shapes of the controls to press there."""

    url: str
    presses: tuple[str, ...] = ()
    takes_away: bool = False


class Crawler:
    def __init__(self, context, url, app, fill, before_opening):
        """`fill` types into an empty field, or picks a file."""
        self._url, self._app, self._fill, self._before_opening = url, app, fill, before_opening
        self._seen, self._links, self._ways = set(), deque(), {}
        self._shapes, self._arrival, self._step, self._faults = [], None, "", []
        self._has_taken_away = False

        context.add_init_script(path=Path(__file__).with_suffix(".js"))
        context.set_default_timeout(180_000)  # A busy machine is no fault of a page.
        self._page = page = context.new_page()
        page.on("pageerror", lambda error: self._note(f"script error: {error.message}"))
        page.on("console", lambda said: "Policy" in said.text and self._note(said.text))
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("response", self._check_response)

    def faults_from(self, *paths):
        self._links += (self._url + path for path in paths)
        while self._links or self._ways:
            if self._links:
                self._open(self._links.popleft())
            else:
                self._take(self._next_shape())
        return [*dict.fromkeys(self._app.failures + self._faults)]

    def _next_shape(self):
        """One on the page that is open saves opening another."""
        harmless = [shape for shape, way in self._ways.items() if not way.takes_away]
        at_hand = [shape for shape in harmless if shape in self._shapes]
        return next(iter(at_hand or harmless or reversed(self._ways)))

    def _note(self, fault):
        self._faults.append(f"{fault} [{self._step}]")

    def _check_response(self, response):
        request, status = response.request, response.status
        is_page = request.is_navigation_request()
        if is_page and "html" in response.headers.get("content-type", ""):
            if "attachment" not in response.headers.get("content-disposition", ""):
                self._arrival = request
            if "default-src 'none'" not in response.headers.get("content-security-policy", ""):
                self._note(f"no content security policy on {request.url}")
        is_refused_form = request.method == "POST" and status in _REFUSALS_OF_A_FORM
        is_gone = status == 404 and self._has_taken_away
        if 400 <= status < 500 and not (is_refused_form or is_gone):
            self._note(f"{status} from {request.method} {request.url}")

    def _open(self, url):
        self._step = url
        self._seen |= self._traits_of(url)
        self._before_opening()
        try:
            self._page.goto(url.partition("#")[0])  # With that, a page that is open only scrolls.
        except Error as error:
            if "Download is starting" not in error.message:
                raise
        else:
            self._look(Way(url))

    def _take(self, shape):
        way = self._ways.pop(shape)
        self._has_taken_away |= way.takes_away
        if shape not in self._shapes:
            self._open(way.url)
            for number, earlier in enumerate(way.presses, 1):
                if shape not in self._shapes and earlier in self._shapes:
                    self._press(earlier, Way(way.url, way.presses[:number]))
        if shape in self._shapes:
            self._press(shape, Way(way.url, (*way.presses, shape)))
        else:
            self._note(f"gone before it was pressed: {shape}")

    def _press(self, shape, way):
        self._step, self._arrival = f"{shape} on {self._page.url}", None
        found = self._page.evaluate_handle("n => crawler.approach(n)", self._shapes.index(shape))
        control, *fields = (each.as_element() for each in found.get_properties().values())
        for field in fields:
            self._fill(field)
        if shape.startswith("input file"):
            self._fill(control)
        elif shape.startswith("input search"):
            control.press("Enter")
        else:
            control.click(force=True)  # A label may lie over its box.
        if (arrival := self._arrival) and arrival.method == "GET":
            way = Way(arrival.url)
            self._seen |= self._traits_of(arrival.url)
        self._look(way)

    def _look(self, way):
        self._page.wait_for_load_state()
        shown = self._page.evaluate("crawler.look()")
        for key in _KEY_OR_BLANK.findall(shown["said"]):
            self._note(f"untranslated: {key}")
        for html in shown["markup"]:
            self._note(f"text became markup: {html}")
        for link in shown["links"]:
            self._queue_link(link)
        self._shapes = []
        for control in shown["controls"]:
            shape, takes_away = self._shape_of(control)
            self._shapes.append(shape)
            if shape not in self._seen:
                self._seen.add(shape)
                self._ways[shape] = Way(way.url, way.presses, takes_away)

    def _queue_link(self, link):
        """Links to other sites, such as an article's original, are not followed."""
        if urlsplit(link).scheme not in ("http", "https", "mailto"):
            self._note(f"link to {link}")
        if not link.startswith(f"{self._url}/"):
            return
        if not (traits := self._traits_of(link)) <= self._seen:
            self._seen |= traits
            self._links.append(link)

    def _traits_of(self, link):
        parts = urlsplit(link)
        route, in_path = self._app.route_of("GET", parts.path)
        values = in_path | dict(parse_qsl(parts.query))
        if "lang" in values:
            return {"the other language"}
        if route == "GET /search":
            view = _traits({name: values[name] for name in _VIEWS if name in values})
        else:  # Exports and the like carry the search along.
            view, values = [], {k: v for k, v in values.items() if k not in Search.model_fields}
        return {(route, *view), *((route, each) for each in _traits(values))}

    def _shape_of(self, control):
        """Also whether it takes something away."""
        target = urlsplit(urljoin(self._page.url, control.get("action") or ""))
        route, in_path = self._app.route_of(control["method"], target.path)
        shape = " ".join([control["kind"], route, *_traits(in_path | control["values"])])
        return shape, control["harms"] or bool(_TAKES_AWAY.search(route))


def _traits(values):
    """A value that is one of our own words, as in `by=topic`, makes a shape. Data does not."""
    return [
        f"{name}={value}"
        if re.fullmatch("[a-z_]+", value) and name not in (*FILTERS, "name", "key")
        else name
        for name, value in sorted(values.items())
    ]
