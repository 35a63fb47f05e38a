"""The text of the page behind a summary, where the site's robots.txt allows it."""

import threading
import warnings
from typing import TYPE_CHECKING

from urllib3.exceptions import DependencyWarning

from corpus.article import MAX_CONTENT_CHARS
from indexer.intake.subscriptions.manners import Visitor
from indexer.intake.subscriptions.saved import NEEDS_EXTRA
from outbound import AddressRefused, Answer, RequestFailed, Target
from outbound.client import AGENT
from phrases import say

if TYPE_CHECKING:
    from protego import Protego

_MAX_PAGE_BYTES = 5 * 2**20
_MAX_RULES_BYTES = 2**19
_LONGEST_DELAY = 60.0
# trafilatura shares one parser among its callers.
_EXTRACTING = threading.Lock()
# trafilatura's downloader, which is never used, warns that it lacks SOCKS support.
warnings.filterwarnings("ignore", "SOCKS", DependencyWarning)


class NoText(Exception):
    """Asking again would not help. Where it might, `RequestFailed` is raised."""


class Pages:
    """Reads each site's robots.txt once."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._rules: dict[str, Protego | RequestFailed] = {}

    def text_of(self, url: str) -> str:
        try:
            import trafilatura
        except ImportError:
            raise RequestFailed(NEEDS_EXTRA) from None
        try:
            page = _unless_busy(self._visitor.get(url, check=self._obey_robots))
        except AddressRefused as refusal:
            raise NoText(str(refusal)) from None
        if page.status != 200:
            raise NoText(say("source_error.page_status", status=page.status))
        if (
            "html" not in page.headers.get("content-type", "html")
            or len(page.body) > _MAX_PAGE_BYTES
        ):
            raise NoText(say("source_error.not_a_page", limit=_MAX_PAGE_BYTES // 2**20))
        with _EXTRACTING:
            text = trafilatura.extract(page.body, include_comments=False)
        if not text:
            raise NoText(say("source_error.no_text"))
        return text[:MAX_CONTENT_CHARS]

    def _obey_robots(self, target: Target) -> None:
        site = f"{target.scheme}://{target.authority}"
        if site not in self._rules:
            try:
                self._rules[site] = self._rules_of(site)
            except RequestFailed as failure:  # Rules that cannot be read forbid everything.
                self._rules[site] = failure
        if isinstance(rules := self._rules[site], RequestFailed):
            raise rules
        if not rules.can_fetch(site + target.path, AGENT):
            raise NoText(say("source_error.robots", host=target.authority))
        self._visitor.delays[target.authority] = min(rules.crawl_delay(AGENT) or 0, _LONGEST_DELAY)

    def _rules_of(self, site: str) -> "Protego":
        from protego import Protego

        answer = _unless_busy(self._visitor.get(f"{site}/robots.txt"))
        rules = answer.body[:_MAX_RULES_BYTES] if answer.status == 200 else b""
        return Protego.parse(rules.decode("utf-8-sig", "replace"))


def _unless_busy(answer: Answer) -> Answer:
    if answer.status == 429 or answer.status >= 500:
        raise RequestFailed(f"{Target.of(answer.url).authority} answered HTTP {answer.status}.")
    return answer
