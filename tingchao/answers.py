"""How a plain question was read, and the view that it asks for, as lines of a terminal."""

import shlex
from collections.abc import Iterator

from rich.text import Text

from corpus.questions import View
from indexer.subjects.records import find_subject
from search.analysis.review import review
from search.analysis.topics import topics
from search.paging.asking import Reading
from search.paging.results import on_latest
from search.query.criteria import Search
from search.service import Service
from tingchao.terminal import printable, published, topic_lines


def reading_lines(service: Service, reading: Reading) -> Iterator[str]:
    yield "Read as a question. --exact searches for the text as it is."
    for part in reading.reading:
        meant = [f"the {part.view}"] if part.view else []
        for name, values in part.search.items():
            for value in [values] if isinstance(values, str) else values:
                shown = find_subject(service.store, value).name if name == "subject" else value
                meant.append(
                    f"keyword {shown}" if name == "q" else f"--{name} {shlex.quote(shown)}"
                )
        yield printable(f"  {part.words}: {' '.join(meant)}")


def answer_lines(service: Service, search: Search, view: View) -> list[Text]:
    """Empty where the list of results is the answer, or the only one that there is."""
    if view == "topics":
        return [*map(topic_lines, on_latest(service, search, topics).topics)]
    if view == "review":
        found = on_latest(service, search, review)
        lines = [
            _quoted(each.sentence, published(each.at, each.lead.date_only), each.lead.source)
            for each in found.milestones
        ]
        return [*lines, Text(found.note)] if lines else []
    if view == "statements":
        return [
            _quoted(
                f"{party.speaker}: {said.text}", published(said.at, said.date_only), said.source
            )
            for party in on_latest(service, search, review).statements
            for said in party.statements
        ]
    return []


def _quoted(sentence: str, *facts: str | None) -> Text:
    below = printable(" · ".join(filter(None, facts)))
    return Text.assemble(printable(sentence), "\n", (below, "dim"))
