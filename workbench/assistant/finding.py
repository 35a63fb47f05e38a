"""The tools that find, read and trace articles, and list what a team watches."""

from typing import Literal

from pydantic import Field

from corpus.errors import InputError
from corpus.text.reposts import reposted_text
from engine.connection import Json
from indexer.subjects.records import Subject, list_subjects
from monitoring.monitors import Monitor, list_monitors
from monitoring.status import listed_status_of
from search.paging.counting import count
from search.paging.coverage import pending_of
from search.paging.ranking import Ranking
from search.paging.results import SearchPage, on_latest, on_walk, search_page
from search.query.criteria import Search, Sort
from search.stories import tracing
from search.stories.articles import find_article
from search.subjects.mentions import mentions_of
from workbench.assistant import items
from workbench.assistant.scope import Scope, link_to
from workbench.assistant.tools import Arguments, Call
from workbench.pages.shared.addresses import web_link

MAX_HITS = 50
CHARS_A_PAGE = 4_000
WATCHED_A_PAGE = 20

_PASSAGES_SHOWN = 2
_PASSAGE_CHARS = 200


class Searching(Scope):
    sort: Sort = Field(
        default="relevance",
        description="`copies`: the most reprinted first. `risk`: the worst for the subject first.",
    )
    size: int = Field(default=10, ge=1, le=MAX_HITS)
    cursor: str = Field(
        default="", description="The last answer's `next_cursor`, with the same other arguments."
    )


def search(call: Call, asked: Searching) -> Json:
    """Find news and posts. Reprints are folded: each hit is one story, with its number of
    `copies`. With a subject, a hit has the subject's role, the tone toward it, the kind of risk,
    and the sentence that shows it.
    """
    view = asked.view(call, sort=asked.sort)
    page = search_page(call.service, view.search, asked.size, asked.cursor, resume=True)
    total = on_walk(call.service, view.search, count, asked.cursor)
    return {
        "link": link_to(view),
        "articles": total.articles,
        "stories" if total.exact else "stories_estimated": total.results,
        "hits": [items.story(hit, call.links) for hit in page.hits],
        "next_cursor": page.next_cursor,
        "synonyms": {each.keyword: each.synonyms for each in page.expanded},
        "question": None if total.articles else asked.question(call),
        "suggestions": [
            each.model_dump(include={"q", "without", "articles"})
            for each in view.offered(page.suggestions)
        ]
        or None,
        "warnings": _warnings(page) or None,
    }


def _warnings(page: SearchPage) -> list[str]:
    warnings = [*page.warnings, *items.unjudged(page.pending)]
    if page.resumed:
        warnings.append("The cursor had expired, so a story may be repeated or missed here.")
    if page.past_heat_limit:
        warnings.append("So many stories cannot all be ranked by this `sort`. Narrow the search.")
    return warnings


class Reading(Arguments):
    id: str = Field(description="An article's id, as any other tool gives it.")
    offset: int = Field(default=0, ge=0, description="The last answer's `next_offset`.")


def read_article(call: Call, asked: Reading) -> Json:
    """Read one article's text, 4,000 characters at a time, with what it says of each subject."""
    article = find_article(call.service, asked.id)
    # A post and the one that it reposts are paged side by side.
    texts = {"content": article.content, "reposted": reposted_text(article.extra)}
    length, end = max(map(len, texts.values())), asked.offset + CHARS_A_PAGE
    if asked.offset >= length and asked.offset:
        raise InputError(f"The text has {length} characters. Give an `offset` below that.")
    return {
        "id": article.id,
        "link": call.links.article(article.id),
        "copies_link": call.links.story(article.id),
        "published": items.moment(article.published_at, article.date_only),
        **article.model_dump(include={"tone", "reposts", "comments", "likes", "views"}),
        "subjects": [
            {"id": each.subject, "name": each.name}
            | each.model_dump(include={"role", "tone", "risk"})
            | {"quoted": {"evidence": each.evidence}}
            for each in mentions_of(call.service.store, article.id)
        ]
        or None,
        "quoted": article.model_dump(include={"title", "source", "author", "category"})
        | {"url": web_link(article.url)}
        | {name: text[asked.offset : end] for name, text in texts.items()},
        "next_offset": end if end < length else None,
    }


class Tracing(Arguments):
    id: str = Field(default="", description="An article's id.")
    text: str = Field(default="", description="Or a passage, in place of `id`.")
    size: int = Field(default=10, ge=1, le=MAX_HITS)
    skip: int = Field(default=0, ge=0, description="The last answer's `next_skip`.")


def trace(call: Call, asked: Tracing) -> Json:
    """Find the stories that share passages with an article or a text, most shared first: where
    it came from, and who quoted or lifted it. `earlier` says that a hit came before the article.
    The article's own reprints are not listed.
    """
    if bool(asked.id) == bool(asked.text):
        raise InputError("Give either an article's `id` or a `text`.")
    if asked.id:
        traced = tracing.traced_article(call.service, asked.id)
    else:
        traced = tracing.traced_paste(asked.text)
    found = tracing.trace(
        call.service, traced, min(asked.skip + asked.size, tracing.MAX_TRACE_SIZE)
    )
    listed = found.hits[asked.skip :]
    return {
        "stories": found.total,
        "hits": [_sharing(call, hit) for hit in listed],
        "next_skip": items.next_skip(listed, asked.skip, min(found.total, tracing.MAX_TRACE_SIZE)),
        "warnings": None if found.complete else ["Stories that share less were left unread."],
    }


def _sharing(call: Call, hit: tracing.TraceHit) -> Json:
    """Its longest shared passages stand in for its snippet."""
    story = items.story(hit, call.links)
    texts = sorted((each.other_text for each in hit.passages), key=len, reverse=True)
    passages = [
        text if len(text) <= _PASSAGE_CHARS else f"{text[:_PASSAGE_CHARS]}…"
        for text in texts[:_PASSAGES_SHOWN]
    ]
    return story | {
        "earlier": hit.earlier,
        "shared_characters": hit.shared,
        "share_of_traced": round(hit.share_of_this, 2),
        "share_of_hit": round(hit.share_of_that, 2),
        "quoted": story["quoted"] | {"snippet": None, "passages": passages},
    }


class Watching(Arguments):
    kind: Literal["both", "monitors", "subjects"] = "both"
    skip: int = Field(default=0, ge=0, description="The last answer's `next_skip`.")


def watchlist(call: Call, asked: Watching) -> Json:
    """List the team's monitors (saved searches) and subjects (firms, bodies and people), with
    what is new in each. Start here. To read a monitor's new stories, `search` with `monitor` and
    `only_new`. Nothing is marked as seen.
    """
    watched: list[Monitor | Subject] = []
    if asked.kind != "subjects":
        watched += list_monitors(call.service, call.caller)
    if asked.kind != "monitors":
        watched += list_subjects(call.service.store)
    listed = watched[asked.skip :][:WATCHED_A_PAGE]
    answer: Json = {
        "monitors": [_monitor(call, each) for each in listed if isinstance(each, Monitor)],
        "subjects": [_subject(call, each) for each in listed if isinstance(each, Subject)],
    }
    asked_for = {kind: each for kind, each in answer.items() if asked.kind in ("both", kind)}
    return asked_for | {"next_skip": items.next_skip(listed, asked.skip, len(watched))}


def _monitor(call: Call, monitor: Monitor) -> Json:
    status = listed_status_of(call.service, monitor)
    named = {
        "id": monitor.id,
        "link": f"{call.service.public_url}/monitors/{monitor.id}",
        "name": monitor.plan.name,
    }
    if status.problem:
        return named | {"warnings": [status.problem]}
    return named | {
        "query": status.query,
        "filters": monitor.plan.dump_filters(),
        "new_stories": status.new_stories,
        "daily_articles_to_today": [each.articles for each in status.trend],
        "surging": [
            items.story(each, call.links) | each.model_dump(include={"gained", "minutes"})
            for each in status.surges
        ],
        "warnings": items.unjudged(status.pending),
    }


def _subject(call: Call, subject: Subject) -> Json:
    def read(recent: Ranking) -> Json:
        return {
            "stories_in_24h": count(recent).results,
            "negative_stories_in_24h": count(recent.changed(tone=("negative",))).results,
            "warnings": items.unjudged(pending_of(recent)),
        }

    recent = Search(subject=subject.id, since="24h")
    return {
        "id": subject.id,
        "link": call.links.search(recent),
        **subject.model_dump(include={"name", "aliases"}),
        **on_latest(call.service, recent, read),
    }
