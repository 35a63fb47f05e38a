"""Search results and jobs as lines of a terminal."""

import re
import shlex
import sys
from datetime import UTC, datetime, tzinfo

from rich.text import Text

from corpus.article import headline_of
from corpus.dates import as_known, spelled
from engine.jobs import JobStatus
from indexer.subjects.verdicts import MentionView
from search.analysis.topics import Topic
from search.paging.highlight import SNIPPET_CHARS, Highlighter, Marked
from search.paging.hits import SearchHit
from search.paging.results import SearchPage
from search.stories.tracing import TraceHit

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line of the same length, in which nothing can steer the terminal."""
    return _CONTROL_CHARACTER.sub(" ", text)


def published(moment: datetime | None, date_only: bool) -> str | None:
    return spelled(as_known(moment, date_only, moment.tzinfo or UTC)) if moment else None


def hit_lines(hit: SearchHit, highlighter: Highlighter | None = None) -> Text:
    """With the hit's own marks, unless a highlighter is given."""
    title, snippet = Marked.from_html(hit.title_html), Marked.from_html(hit.snippet_html)
    if highlighter:
        title, snippet = highlighter.title(hit.title), highlighter.body(hit.snippet)
    tone = f"{hit.tone} (guessed)" if hit.tone_by == "model" else hit.tone
    facts = [
        *((hit.source, hit.author) if hit.title.strip() else (hit.author, hit.source)),
        published(hit.published_at, hit.date_only),
        f"{hit.copies} copies" if hit.copies > 1 else None,
        verdict_of(hit.mention) if hit.mention else tone,
        f"engagement {hit.engagement:,}" if hit.engagement else None,
        hit.url or hit.id,
    ]
    lines = [
        _styled(title, "bold"),
        _styled(snippet, ""),
        Text(printable(" · ".join(filter(None, facts))), "dim"),
    ]
    return Text("\n").join(line for line in lines if line.plain)


def verdict_of(mention: MentionView) -> str:
    words = ", ".join(filter(None, (mention.role, mention.tone, mention.risk)))
    return f"{words} ({'guessed' if mention.by == 'model' else 'corrected'})"


def warn_if_partial(pending: int | None) -> None:
    if pending:
        print(
            f"Partial: {pending:,} articles wait to be judged. `tingchao serve` judges them, and "
            "so does `tingchao subjects show SUBJECT --wait`.",
            file=sys.stderr,
        )


def topic_lines(topic: Topic) -> Text:
    times = map(spelled, topic.known_ends().values())
    facts = [
        " to ".join(dict.fromkeys(times)),
        f"articles {topic.articles:,}, stories {topic.stories:,}, sources {topic.sources:,}",
        ", ".join(f"{tone} {count:,}" for tone, count in (topic.tones or {}).items() if count),
    ]
    lines = [
        Text(printable(headline_of(topic.lead.title, topic.lead.snippet)), "bold"),
        Text(printable(" ".join(topic.words))),
        Text(" · ".join(filter(None, facts)), "dim"),
        Text(f"--topic={topic.id}", "dim"),
    ]
    return Text("\n").join(line for line in lines if line.plain)


def trace_lines(hit: TraceHit) -> Text:
    longest = hit.longest_passage
    shares = f"{hit.share_of_this:.0%} of this text, {hit.share_of_that:.0%} of that article"
    facts = [hit.source or hit.author, published(hit.published_at, hit.date_only), hit.id]
    lines = [
        Text(printable(headline_of(hit.title, hit.snippet)), "bold"),
        Text(f"{hit.shared:,} characters: {shares}"),
        Text(printable(longest[:SNIPPET_CHARS] + "…" * (len(longest) > SNIPPET_CHARS))),
        Text(printable(" · ".join(filter(None, facts))), "dim"),
    ]
    return Text("\n").join(lines)


def query_notes(page: SearchPage) -> list[str]:
    """How the query was read, and what to try if it found nothing."""
    notes = [
        f"{each.keyword} also stands for {', '.join(each.synonyms)}." for each in page.expanded
    ]
    notes += [f"Warning: {warning}" for warning in page.warnings]
    for role, kind in (("passing", "Passing mentions"), ("other", "Homonyms")):
        if page.left_out and (articles := getattr(page.left_out, role)):
            notes.append(f"{kind} left out: {articles:,}. --role {role} lists them.")
    for each in page.suggestions:
        without = "".join(f", without --{name.replace('_', '-')}" for name in each.without)
        hits = f"{each.articles:,} article{'s' * (each.articles > 1)}"
        notes.append(f"Try {shlex.quote(each.q)}{without}: {hits}.")
    return list(map(printable, notes))


def job_line(job: JobStatus, zone: tzinfo) -> str:
    facts = [job.state, f"last run {job.started_at.astimezone(zone):%Y-%m-%d %H:%M:%S}"]
    if job.finished_at is None and job.total:
        facts.append(f"{job.done:,} of {job.total:,}")
    if job.state in ("interrupted", "overdue"):
        facts.append("waiting for `tingchao serve`")
    return printable(", ".join(facts) + (f": {job.error}" if job.error else ""))


def _styled(marked: Marked, style: str) -> Text:
    text = Text(printable(marked.text), style)
    for start, end in marked.marks:
        text.stylize("red", start, end)
    return text
