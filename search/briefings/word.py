"""A briefing as a Word file."""

import io
from datetime import UTC, datetime

from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.shared import Emu, Mm
from docx.text.paragraph import Paragraph as WordParagraph

from search.briefings.blocks import Chart, Entry, Line, Outline, Paragraph, Table, run
from search.briefings.word_chart import add_chart
from search.briefings.word_styles import LOOKS, TEXT_WIDTH, element, empty_document

# The longest address that Word opens.
_MAX_LINK_CHARS = 2_080
_RULES = "".join(
    f'<w:{side} w:val="single" w:sz="4" w:color="C9D0D6"/>' for side in ("top", "bottom", "insideH")
)


def docx_of(outline: Outline, made_at: datetime) -> bytes:
    document = empty_document(outline.language)
    about = document.core_properties
    about.title, about.author, about.comments = outline.title[:255], "Tingchao", ""
    about.created = about.modified = made_at.astimezone(UTC)
    for part in ("masthead", "subject", "dateline"):
        document.add_paragraph(getattr(outline, part), LOOKS[part].name)
    for block in outline.blocks:
        match block:
            case Paragraph():
                _add_paragraph(document, block)
            case Entry():
                for each in [_add_paragraph(document, each) for each in block.paragraphs][:-1]:
                    each.paragraph_format.keep_with_next = True
            case Table():
                _add_table(document, block)
            case Chart():
                document.paragraphs[-1].paragraph_format.keep_with_next = True
                holder = document.add_paragraph(style=LOOKS["chart"].name)
                add_chart(holder, block, TEXT_WIDTH, Mm(70))
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _add_paragraph(document: Document, block: Paragraph) -> WordParagraph:
    paragraph = document.add_paragraph(style=LOOKS[block.style].name)
    _write(paragraph, block.line, marks_links=block.style != "item")
    return paragraph


def _write(paragraph: WordParagraph, line: Line, marks_links: bool = True) -> None:
    for each in line:
        written = paragraph.add_run(each.text)
        if each.link and len(each.link) <= _MAX_LINK_CHARS:
            relation = paragraph.part.relate_to(each.link, RELATIONSHIP_TYPE.HYPERLINK, True)
            link = element("hyperlink")
            link.set(qn("r:id"), relation)
            written.element.addprevious(link)
            link.append(written.element)
            if marks_links:
                written.element.style = "Hyperlink"


def _add_table(document: Document, block: Table) -> None:
    rows = [[[run(name)] for name in block.head], *block.rows]
    table = document.add_table(len(rows), len(block.head))
    table._tbl.tblPr.find(qn("w:tblW")).addnext(element("tblBorders", _RULES))
    table.autofit = False
    figures = len(block.head) - 1
    widths = [Emu(TEXT_WIDTH * 2 // 5), *[Emu(TEXT_WIDTH * 3 // 5 // figures)] * figures]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for number, (row, lines) in enumerate(zip(table.rows, rows, strict=True)):
        for place, (cell, line) in enumerate(zip(row.cells, lines, strict=True)):
            cell.width, paragraph = widths[place], cell.paragraphs[0]
            paragraph.style = LOOKS["cell"].name
            paragraph.paragraph_format.keep_with_next = number < len(block.rows)
            if place:
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            _write(paragraph, line)
            if not number:
                paragraph.runs[0].bold = True
                cell._tc.get_or_add_tcPr().append(element("shd", val="clear", fill="F0F3F5"))
