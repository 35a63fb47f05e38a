"""What a briefing says of its figures and items. Nothing here is written freely."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from indexer.stories.flags import Act
from monitoring.briefings.contents import (
    Briefing,
    FlaggedItem,
    StoryItem,
    TopicItem,
    Totals,
)
from monitoring.briefings.periods import BriefingPeriod
from monitoring.documents.blocks import Line, run
from monitoring.documents.figures import Counted
from monitoring.documents.wording import Wording, percent
from phrases import Language, translate

_TOPICS_NAMED = 3


class BriefingWording(Wording):
    SECTION = "briefing_text"

    def period(self, period: BriefingPeriod) -> str:
        days = period.is_whole_days
        start, end = period.first, period.last if days else period.end
        first = self.moment(start, days, with_year=True)
        if days and start.date() == end.date():
            return first
        with_year = self.language == "en" or start.year != end.year
        return self.text("range", first=first, last=self.moment(end, days, with_year))


@dataclass(frozen=True)
class Sentences:
    briefing: Briefing
    language: Language

    @cached_property
    def say(self) -> BriefingWording:
        return BriefingWording(self.language, self.briefing.period.last.year)

    def stories(self, totals: Totals) -> Line:
        figure = self.say.figure("stories", totals.stories, totals.link)
        return figure if totals.exact else self.say("about", figure=figure)

    def totals(self) -> Line:
        say, pending = self.say, self.briefing.pending
        partial = say("partial", n=f"{pending:,}") if pending else ()
        return say.joined("gap", [partial, self._volume(), self._subject()])

    def _subject(self) -> Line:
        say, now = self.say, self.briefing
        if not (left_out := now.left_out):
            return ()
        lines = [say("toward", name=now.subject_name)] if now.articles else []
        if left_out.passing or left_out.other:
            lines.append(say("left_out", **{role: f"{n:,}" for role, n in left_out}))
        return say.joined("gap", lines)

    def _volume(self) -> Line:
        say, now, before = self.say, self.briefing, self.briefing.before
        if not now.articles:
            return say("nothing", before=say.articles(before))
        gain = now.articles - before.articles
        course = "level" if not gain else "rose" if gain > 0 else "fell"
        total = say("total", articles=say.articles(now), stories=self.stories(now))
        change = percent(abs(gain), before.articles)
        compared = say(course if change else "from_few", before=say.articles(before), change=change)
        return say.joined("gap", [total, compared, self._negative_share()])

    def main_topics(self) -> Line:
        say = self.say
        named = [
            say("named_topic", headline=self.headline(topic), articles=say.articles(topic))
            for topic in self.briefing.topics[:_TOPICS_NAMED]
        ]
        return say("main_topics", topics=say.joined("list", named)) if named else ()

    def peaks(self) -> Line:
        trend = self.briefing.trend
        lines = [self._peak("peak", {step.start: step for step in trend.steps})]
        if "negative" in self.briefing.tones and len(self.briefing.tones) > 1:
            negative = {step.start: step.tones["negative"] for step in trend.steps}
            lines.append(self._peak("negative_peak", negative))
        return self.say.joined("gap", [*lines, self.say.uncharted(trend)])

    def flag_totals(self) -> Line:
        say = self.say
        totals = [
            say(f"total_{flag}", stories=say.figure("stories", each.stories, each.link))
            for flag, each in self.briefing.flags.items()
            if each.stories
        ]
        return say("flag_totals", flags=say.joined("comma", totals))

    def late_total(self) -> Line:
        if not (total := self.briefing.late_total):
            return ()
        stories = self.say.figure("stories", total.stories, total.link)
        return self.say("late_total", articles=self.say.articles(total), stories=stories)

    def headline(self, item: StoryItem) -> Line:
        return [run(item.lead.headline, item.lead.link)]

    def facts(self, item: StoryItem) -> Line:
        """How far it spread, who published it first and who sees to it."""
        say, first = self.say, item.earliest
        by, at = ("first_by", "first_at") if item.earliest_is_certain else ("early_by", "early_at")
        origin = say(
            by if first.publisher else at,
            publisher=first.publisher or "",
            when=[run(say.moment(first.published_at, first.date_only), first.link)],
        )
        lines = [say("sentence", text=say.joined("comma", self._spread(item))), origin]
        if isinstance(item, FlaggedItem) and item.assignee:
            lines.append(say("assignee", name=item.assignee))
        if (original := run(say.text("original"), item.lead.url)).link:
            lines.append([original])
        return say.joined("gap", lines)

    def note(self, act: Act) -> Line:
        # Callers who are no users have names in parentheses, which would tell a reader nothing.
        names = [] if act.by.startswith("(") else [act.by]
        by = self.say.text("comma").join([*names, self.say.moment(act.at)])
        return self.say("note", by=by, text=act.note or "")

    def _peak(self, key: str, steps: Mapping[datetime, Counted]) -> Line:
        """Where several steps share the top, there is no peak to name."""
        say, interval = self.say, self.briefing.trend.interval
        most = max(each.articles for each in steps.values())
        start, *others = [start for start, each in steps.items() if each.articles == most]
        if others or not most:
            return ()
        when = say.moment(start, True) if interval == "day" else say.calendar(interval, start)
        return say(key, when=when, articles=say.articles(steps[start]))

    def _spread(self, item: StoryItem) -> list[Line]:
        say = self.say
        lists = {"negative_spread": self.briefing.negative, "late_spread": self.briefing.late}
        key = next((key for key, items in lists.items() if item in items), "spread")
        parts: list[Line] = [say(key, articles=say.articles(item))]
        if item.mention and item.mention.risk:
            parts.insert(0, say("risk", kind=translate(f"risk.{item.mention.risk}", self.language)))
        if isinstance(item, TopicItem):
            if item.stories < item.articles:
                parts.append(say("folded", stories=say.figure("stories", item.stories, item.link)))
            if item.sources > 1:
                sources = say.figure("source_count", item.sources, item.link)
                parts.append(say("from_sources", sources=sources))
            if item.negative and item.negative.articles:
                parts.append(say("of_them_negative", articles=say.articles(item.negative)))
        return parts

    def _negative_share(self) -> Line:
        say, now, before = self.say, self.briefing, self.briefing.before
        negative, earlier = now.tones.get("negative"), before.tones.get("negative")
        if not (negative and earlier) or len(now.tones) == 1:
            return ()
        if not negative.articles:
            return say("no_negative")
        share = percent(negative.articles, now.articles)
        share_before = percent(earlier.articles, before.articles)
        key = "negative_shares" if share_before else "negative_share"
        return say(
            key if share else "negative_count",
            articles=say.articles(negative),
            share=share,
            before=share_before,
        )
