"""Getting a message through to a bot that refuses some of its content, and always will.

A bot does not say which words it minds, and what it takes is posted. So the entries are sent in
halves, and the halves that it refuses in halves again.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from outbound.channels.message import ContentRefused, Entry, Message, alert_text
from phrases import say

_MOST_HALVES = 12
_OTHER_TRIES = 5
_ENTRIES_NAMED = 10


def send_around(
    refusal: ContentRefused, message: Message, send: Callable[[Message], object], room: int
) -> str:
    """Says what was left out. `room` is how many more messages the bot takes this minute."""

    def is_taken(lesser: Message) -> bool:
        try:
            send(lesser)
        except ContentRefused:
            return False
        return True

    why = refusal.reason
    if refusal.of_a_link:
        if is_taken(_with_links(message, 1)):
            return say("channel_error.without_originals", reason=why)
        if is_taken(replace(_with_links(message, 0), link="")):
            return say("channel_error.without_links", reason=why)

    total, listed = len(message.entries), message.entries[: refusal.listed]
    waiting, withheld = deque(_halves(listed)), set(listed)
    for _ in range(min(_MOST_HALVES, room - _OTHER_TRIES)):
        if not waiting:
            break
        some = waiting.popleft()
        if is_taken(replace(message, entries=some, unlisted=total - len(some))):
            withheld -= set(some)
        else:
            waiting += _halves(some)
    if not withheld:
        return say("channel_error.in_parts", reason=why)

    notice = Entry(alert_text("sent.withheld", n=len(withheld)))
    if is_taken(replace(message, entries=(notice,))):
        named = [each.text for each in listed if each in withheld]
        more = ["……"] if len(named) > _ENTRIES_NAMED else []
        left_out = " / ".join(named[:_ENTRIES_NAMED] + more)
        return say("channel_error.text_left_out", reason=why, left_out=left_out)
    # The monitor's name may be what it minds.
    bare = replace(message, title=alert_text("sent.count_only", n=total), entries=())
    if is_taken(bare):
        return say("channel_error.count_and_link", reason=why)
    send(replace(bare, link=""))
    return say("channel_error.count_only", reason=why)


def _with_links(message: Message, kept: int) -> Message:
    return replace(message, entries=tuple(Entry(e.text, e.links[:kept]) for e in message.entries))


def _halves(entries: tuple[Entry, ...]) -> list[tuple[Entry, ...]]:
    half = len(entries) // 2
    return [entries[:half], entries[half:]] if half else []
