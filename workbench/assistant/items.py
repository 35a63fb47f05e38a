"""Articles and figures in the compact form that all tools answer with.

Whatever strangers wrote stands under the key `quoted`, which an assistant is told not to obey.
"""

from collections.abc import Sequence
from datetime import datetime

from corpus.text.showing import shown_headline
from engine.connection import Json
from monitoring.documents.figures import Links
from search.analysis.timeline import Timeline
from search.paging.hits import SearchHit

_NOTES_SHOWN = 3


def story(hit: SearchHit, links: Links) -> Json:
    """With a subject, the snippet is the sentence about it."""
    notes = hit.triage.notes[-_NOTES_SHOWN:] if hit.triage else []
    return {
        "id": hit.id,
        "link": links.article(hit.id),
        "published": moment(hit.published_at, hit.date_only),
        "copies": hit.copies,
        "engagement": hit.engagement or None,
        "tone": hit.tone,
        **(hit.mention.model_dump(include={"role", "risk"}) if hit.mention else {}),
        "flag": hit.triage.flag if hit.triage and hit.triage.flag != "none" else None,
        "assignee": hit.triage and hit.triage.assignee,
        "notes": [{"by": each.by, "note": each.note} for each in notes],
        "quoted": {
            "title": shown_headline(hit.title),
            "snippet": hit.snippet,
            "source": hit.source,
            "author": hit.author,
        },
    }


def moment(at: datetime | None, date_only: bool = False) -> str | None:
    if at is None:
        return None
    return at.date().isoformat() if date_only else at.isoformat(timespec="minutes")


def trend(timeline: Timeline) -> Json:
    """A period with no article is left out."""
    apart = timeline.model_dump(include={"undated", "earlier", "later"})
    return {
        "interval": timeline.interval,
        "articles": {
            moment(each.start, timeline.interval != "hour"): each.articles
            for each in timeline.periods
            if each.articles
        },
        **{name: articles for name, articles in apart.items() if articles},
    }


def next_skip(listed: Sequence[object], skip: int, total: int) -> int | None:
    return skip + len(listed) if skip + len(listed) < total else None


def unjudged(pending: int | None) -> list[str]:
    warning = f"This is partial: {pending} articles still wait to be judged for the subject."
    return [warning] if pending else []
