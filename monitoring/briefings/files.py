"""A briefing in each of its formats, and as a message.

A bot gets its gist, and e-mail the Word file too.
"""

from monitoring.briefings.contents import Briefing
from monitoring.briefings.kept import Kept
from monitoring.briefings.outline import outline_of
from monitoring.briefings.sentences import Sentences
from monitoring.documents.blocks import text_of
from monitoring.documents.files import Format, named, on_letterhead, printed
from monitoring.documents.letterhead import Letterhead
from outbound.channels.message import Attachment, Entry, Message
from phrases import Language


def file_of(
    briefing: Briefing, kind: Format, language: Language, letterhead: Letterhead
) -> Attachment:
    say, period = Sentences(briefing, language).say, briefing.period
    if kind == "json":
        content = briefing.model_dump_json().encode()
    else:
        plain = outline_of(briefing, language)
        outline = on_letterhead(plain, letterhead, "briefing", briefing.issue, say)
        content = printed(outline, kind, briefing.made_at, letterhead)
    days = dict.fromkeys(f"{each:%Y%m%d}" for each in (period.first, period.last))
    masthead = letterhead.briefing_masthead or say.text("masthead")
    return named(content, kind, masthead, briefing.title, *days)


_TOPICS_TOLD = 3


def message_of(kept: Kept, site: str, letterhead: Letterhead) -> Message:
    briefing = kept.briefing
    told = Sentences(briefing, kept.language)
    say, link = told.say, f"{site}/monitors/{kept.monitor_id}/briefings/{kept.id}"
    topics = [
        Entry(
            text_of(say("named_topic", headline=told.headline(each), articles=say.articles(each))),
            (each.lead.link,),
        )
        for each in briefing.topics[:_TOPICS_TOLD]
    ]
    totals = [Entry(text_of(line)) for line in (told.totals(), told.late_total()) if line]
    return Message(
        title=f"{briefing.title} {say.text('masthead')} {say.period(briefing.period)}",
        entries=(*totals, Entry(say.text("more"), (link,)), *topics),
        # A receiver that was written for alerts finds their fields.
        payload={"monitor": {"id": kept.monitor_id, "name": briefing.title}}
        | {"new_stories": 0, "stories": [], "surges": [], "volume": None}
        | {"briefing": briefing.model_dump(mode="json") | {"id": kept.id, "page": link}},
        attachments=(file_of(briefing, "docx", kept.language, letterhead),),
    )
