"""A kept briefing as a message: its gist for a bot, and the Word file too for e-mail."""

from search.briefings.blocks import text_of
from search.briefings.files import file_of
from search.briefings.kept import Kept
from search.briefings.sentences import Sentences
from search.channels.message import Entry, Message

_TOPICS_TOLD = 3


def message_of(kept: Kept, site: str) -> Message:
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
    return Message(
        title=f"{briefing.title} {say.text('masthead')} {say.period(briefing.period)}",
        entries=(Entry(text_of(told.totals())), Entry(say.text("more"), (link,)), *topics),
        # A receiver that was written for alerts finds their fields.
        payload={"monitor": {"id": kept.monitor_id, "name": briefing.title}}
        | {"new_stories": 0, "stories": [], "surges": [], "volume": None}
        | {"briefing": briefing.model_dump(mode="json") | {"id": kept.id, "page": link}},
        attachments=(file_of(briefing, "docx", kept.language),),
    )
