"""Where a briefing's figures and headlines lead."""

from dataclasses import dataclass
from urllib.parse import urlencode

from search.briefings.contents import Counted
from search.query.criteria import Search

_TAKEN_FROM_THE_MONITOR = {"q", "flags_of"}


@dataclass(frozen=True)
class Links:
    site: str

    def search(self, search: Search, **narrowed: object) -> str:
        stated = search.model_copy(update=narrowed).model_dump(
            exclude=_TAKEN_FROM_THE_MONITOR, exclude_defaults=True
        )
        return f"{self.site}/search?{urlencode({'monitor': search.flags_of} | stated, doseq=True)}"

    def counted(self, articles: int, search: Search, **narrowed: object) -> Counted:
        return Counted(articles=articles, link=self.search(search, **narrowed))

    def story(self, article_id: str) -> str:
        return f"{self.site}/story?{urlencode({'id': article_id})}"
