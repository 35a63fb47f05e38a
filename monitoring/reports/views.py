"""媒体与网民观点: the leading topics of news, of comment and of posts, each with a quotation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from corpus.outlets.directory import VALUES
from corpus.review.leads import is_commentary
from corpus.text.showing import shown_headline
from monitoring.documents.quoting import opinion_in, quotation_from
from monitoring.reports.contents import ReportItem
from monitoring.reports.telling import Telling, item, within_quotes
from search.analysis.topics import Topic, topics
from search.paging.ranking import Ranking

NEWS_TOPICS = 3
POST_TOPICS = 5

_TOPICS_CONSIDERED = 100


@dataclass(frozen=True)
class _Found:
    """A topic, and the part of the search that it was found in."""

    topic: Topic
    among: Ranking

    @property
    def is_post(self) -> bool:
        """An export of posts may name no source, but it has no titles either."""
        return self.among.search.tier == ("social",) or not self.topic.lead.title.strip()

    def text(self) -> tuple[str, str]:
        """The title and content of its lead."""
        (hit,) = self.among.hits(1, None, only=[{"term": {"id": self.topic.lead.id}}])
        return hit.document["title"], hit.document["content"]


def views(told: Telling) -> Iterator[ReportItem]:
    found = [*_topics(told)]
    posts = [each for each in found if each.is_post]
    news = [each for each in found if not each.is_post]
    for each in news[:NEWS_TOPICS]:
        yield _view(told, "news", each, *quotation_from(*each.text()))
    # The largest topics tell the milestones again. Each comment is a small one of its own.
    comments = (each for each in news[NEWS_TOPICS:] if is_commentary(each.topic.lead.title))
    opinions = ((each, opinion) for each in comments if (opinion := opinion_in(*each.text())))
    for each, opinion in islice(opinions, NEWS_TOPICS):
        yield _view(told, "comments", each, shown_headline(each.topic.lead.title), opinion)
    for each in sorted(posts, key=lambda each: -each.topic.articles)[:POST_TOPICS]:
        yield _view(told, "posts", each, *quotation_from(*each.text()))


def _topics(told: Telling) -> Iterator[_Found]:
    """Social media's are found apart, or the news would swallow them."""
    whole, tiers = told.ranking, told.ranking.search.tier or VALUES["tier"]
    social, sides = whole.changed(tier=("social",)), [whole]
    if "social" in tiers and len(tiers) > 1 and social.total():
        sides = [whole.changed(tier=tuple(each for each in tiers if each != "social")), social]
    for among in sides:
        yield from (_Found(each, among) for each in topics(among, _TOPICS_CONSIDERED).topics)


def _view(told: Telling, side: str, found: _Found, headline: str, quoted: str) -> ReportItem:
    say, topic, lead = told.say, found.topic, found.topic.lead
    counted = told.links.counted(topic.articles, found.among.search, topic=topic.id)
    key = "topic" if topic.stories > 1 else "lone_topic"
    lines = [say(key, headline=within_quotes(headline), articles=say.articles(counted))]
    if quoted and not told.is_worn(quoted):
        lines.append(say("typical", text=told.quote(quoted)))
    when = told.day(lead.published_at, lead.date_only) if lead.published_at else ""
    source = told.source(lead.id, lead.source or lead.author, when)
    return item(say.joined("gap", lines), say.text(f"of_{side}"), source)
