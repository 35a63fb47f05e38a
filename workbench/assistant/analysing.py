"""The tools that sum up many articles: their figures, topics and course, and share of voice."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from corpus.errors import InputError
from engine.connection import Json
from monitoring.documents.figures import Links
from monitoring.voices import to_compare
from search.analysis import overview as overviews
from search.analysis import review as reviews
from search.analysis import topics as clustering
from search.analysis.reach import Share
from search.analysis.speakers import Party
from search.analysis.voices import MAX_VOICES, Voice, compare
from search.paging.counting import count
from search.paging.coverage import pending_of
from search.paging.results import on_latest
from search.query.criteria import Name, Search
from search.query.doubts import warnings_about
from workbench.assistant import items
from workbench.assistant.scope import SINCE, UNTIL, Scope, link_to, monitor_id, subject_id
from workbench.assistant.tools import Arguments, Call
from workbench.pages.shared.view import View

MAX_TOPICS = 30


def overview(call: Call, asked: Scope) -> Json:
    """Count a search's articles: over time, by tone, outlet, tier, platform and region, with its
    most reprinted stories and most telling words. Take figures from here, not from counting hits.
    """
    view = asked.view(call)
    found, total = on_latest(
        call.service, view.search, lambda ranking: (overviews.overview(ranking), count(ranking))
    )
    return {
        "link": link_to(view),
        "articles": total.articles,
        "stories" if total.exact else "stories_estimated": total.results,
        "question": None if total.articles else asked.question(call),
        "trend": items.trend(found.timeline),
        "tones": {each.name: each.articles for each in found.tones},
        "tiers": _counted(found.tiers),
        "platforms": _counted(found.platforms),
        "regions": _counted(found.regions),
        "most_copied": [
            {
                "id": each.id,
                "link": call.links.article(each.id),
                "copies": each.copies,
                "quoted": {"title": each.title},
            }
            for each in found.stories
        ],
        "quoted": {
            "outlets": _counted(found.outlets),
            "authors": _counted(found.authors),
            "words": _counted(found.words),
        },
        "warnings": _warnings(view.search, found.pending),
    }


def _counted(shares: Iterable[Share]) -> dict[str, int]:
    return {each.name: each.articles for each in shares}


def _warnings(search: Search, pending: int | None) -> list[str] | None:
    return [*warnings_about(search.q), *items.unjudged(pending)] or None


class Clustering(Scope):
    order: Literal["size", "growth"] = Field(
        default="size", description="`growth`: those that gained most in the last 6 hours."
    )
    size: int = Field(default=10, ge=1, le=MAX_TOPICS)
    skip: int = Field(default=0, ge=0, description="The last answer's `next_skip`.")


def topics(call: Call, asked: Clustering) -> Json:
    """Gather a search's stories by the happening that they report, to see what is going on.
    Give a topic's `id` as `topic` to `search`, `overview` or `review`.
    """
    view = asked.view(call)
    most = asked.skip + asked.size
    found = on_latest(
        call.service, view.search, lambda ranking: clustering.topics(ranking, most, asked.order)
    )
    listed = found.topics[asked.skip :][: asked.size]
    return {
        "link": link_to(view, by="topic"),
        "topics_found": found.found,
        "stories": found.stories,
        "stories_covered": found.covered,
        "question": None if found.stories else asked.question(call),
        "topics": [_topic(each, view, call.links) for each in listed],
        "next_skip": items.next_skip(listed, asked.skip, found.found),
        "warnings": _warnings(view.search, found.pending),
    }


def _topic(topic: clustering.Topic, view: View, links: Links) -> Json:
    return {
        "id": topic.id,
        "link": link_to(view, topic=topic.id),
        **topic.model_dump(include={"stories", "articles", "sources", "tones", "growth"}),
        "first": items.moment(topic.first_at),
        "last": items.moment(topic.last_at),
        "quoted": {"words": topic.words},
        "lead": items.story(topic.lead, links),
    }


class Reviewing(Scope):
    size: int = Field(
        default=10, ge=1, le=reviews.MAX_MILESTONES, description="Milestones, and speakers."
    )


def review(call: Call, asked: Reviewing) -> Json:
    """Tell how one affair unfolded: its milestones in order of time, the stages of its coverage,
    and who said what. Narrow the search to that affair. `note` says whether it is one.
    """
    view = asked.view(call)
    found, pending = on_latest(
        call.service,
        view.search,
        lambda ranking: (reviews.review(ranking, asked.size), pending_of(ranking)),
    )
    return {
        "link": link_to(view, by="review"),
        **found.model_dump(include={"finding", "articles", "stories"}),
        "note": str(found.note),
        "question": None if found.articles else asked.question(call),
        "milestones": [
            {
                "id": each.lead.id,
                "link": call.links.article(each.lead.id),
                "published": items.moment(each.at, each.lead.date_only),
                "articles": each.articles,
                "opening": each.opening or None,
                "quoted": {"sentence": each.sentence, "source": each.lead.source},
            }
            for each in found.milestones
        ],
        "stages": [
            each.model_dump(include={"kind", "since", "until", "articles"})
            | {"peak": each.peak and each.peak.model_dump(include={"day", "articles"})}
            | {"link": call.service.public_url + view.days_link(each.since, each.until)}
            for each in found.stages
        ],
        "statements": [said for each in found.statements for said in _said(each, call.links)],
        "warnings": _warnings(view.search, pending),
    }


def _said(party: Party, links: Links) -> list[Json]:
    return [
        {
            "id": each.article_id,
            "link": links.article(each.article_id),
            "published": items.moment(each.at, each.date_only),
            "articles": each.articles,
            "quoted": {"speaker": party.speaker, "text": each.text, "source": each.source},
        }
        for each in party.statements
    ]


class Comparing(Arguments):
    subjects: list[Name] = Field(default=[], max_length=MAX_VOICES, description="Ids or names.")
    monitors: list[Name] = Field(default=[], max_length=MAX_VOICES, description="Ids or names.")
    queries: list[str] = Field(
        default=[], max_length=MAX_VOICES, description="Like `search`'s `q`."
    )
    since: Name = Field(default="", description=SINCE)
    until: Name = Field(default="", description=UNTIL)


def share_of_voice(call: Call, asked: Comparing) -> Json:
    """Compare up to six subjects, monitors and queries, such as a firm and its rivals: each
    one's articles, stories, share, tones and trend.
    """
    subjects = [subject_id(call, each) for each in asked.subjects]
    monitors = [monitor_id(call, each) for each in asked.monitors]
    if not (compared := to_compare(call.service, subjects, monitors, asked.queries)):
        raise InputError("Name what to compare, in `subjects`, `monitors` or `queries`.")
    found = compare(call.service, compared, asked.since, asked.until)
    return {"voices": [_voice(each, call.links) for each in found.voices]}


def _voice(voice: Voice, links: Links) -> Json:
    search = voice.search
    return {
        "id": search.flags_of or search.subject,
        # A monitor's page adds its query by itself.
        "link": links.search(search, q="" if search.flags_of else search.q),
        "name": voice.name,
        "articles": voice.articles,
        "stories" if voice.exact else "stories_estimated": voice.stories,
        "share": round(voice.share, 3),
        "tones": voice.tones,
        "trend": items.trend(voice.timeline),
        "warnings": _warnings(search, voice.pending),
    }
