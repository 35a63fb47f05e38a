"""A special report in each of its formats."""

from collections.abc import Iterator, Sequence

from monitoring.documents.blocks import (
    Block,
    Entry,
    Line,
    Outline,
    Paragraph,
    Table,
    printable,
    run,
    text_of,
)
from monitoring.documents.files import Format, named, on_letterhead, printed
from monitoring.documents.letterhead import Letterhead
from monitoring.documents.wording import Wording
from monitoring.reports.contents import SECTIONS, Report, ReportItem
from outbound.channels.message import Attachment


class ReportWording(Wording):
    SECTION = "report_text"


def file_of(report: Report, kind: Format, letterhead: Letterhead) -> Attachment:
    say = ReportWording(report.language, report.made_at.year)
    outline = on_letterhead(_outline(report, say), letterhead, "report", report.issue, say)
    if kind == "json":
        content = report.model_dump_json().encode()
    else:
        content = printed(outline, kind, report.made_at, letterhead)
    return named(content, kind, outline.masthead, report.title, f"{report.made_at:%Y%m%d}")


def text_lines(report: Report) -> Iterator[str]:
    """For a terminal: without links or the chart."""
    outline = _outline(report, ReportWording(report.language, report.made_at.year))
    yield from filter(None, (outline.subject, outline.dateline))
    for block in outline.blocks:
        match block:
            case Paragraph(style="heading" | "small"):
                yield from ("", text_of(block.line))
            case Paragraph():
                yield text_of(block.line)
            case Entry():
                yield from (text_of(each.line) for each in block.paragraphs)
            case Table():
                yield from ("  " + "  ".join(map(text_of, row)) for row in block.rows)


def _outline(report: Report, say: ReportWording) -> Outline:
    """A section is left out if it has no item. If its items are blank, it waits to be written."""
    kept = {name: [e for e in report.sections[name] if not e.dropped] for name in SECTIONS}
    blocks: list[Block] = []
    for place, name in enumerate(name for name in SECTIONS if kept[name]):
        written = [*_blocks(kept[name], say)] or [Paragraph("body", say("unwritten"))]
        blocks += [say.heading(place, name), *written]
    return Outline(
        language=say.locale,
        masthead=say.text("masthead"),
        subject=printable(report.title),
        dateline=report.dateline,
        blocks=[*blocks, Paragraph("small", [run(report.method)])],
    )


def _blocks(items: Sequence[ReportItem], say: ReportWording) -> Iterator[Block]:
    """Neighbours with one label, such as a speaker's statements, stand under one heading."""
    above = ""
    for item in (each for each in items if not each.is_blank):
        label = "" if item.label == above else item.label
        paragraphs = [Paragraph("item", [run(label)])] if label else []
        lines = item.lines()
        if item.evidence:
            *lines, last = lines or [()]
            lines.append(_cited(last, item.evidence, say))
        if item.by_assistant:  # On each paragraph, so that a reader sees where its words end.
            lines = [say("assisted", text=line) for line in lines or [()]]
        paragraphs += [Paragraph("body", line) for line in lines]
        yield from [Entry(paragraphs)] if label and len(lines) == 1 else paragraphs
        if item.figure:
            yield item.figure
        above = item.label


def _cited(line: Line, evidence: Line, say: ReportWording) -> Line:
    return say.joined("gap", [line, say("cited", source=evidence)])
