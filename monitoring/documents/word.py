"""A document as a Word file."""

import io
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph as WordParagraph

from monitoring.documents.blocks import Chart, Entry, Line, Outline, Paragraph, Table, run
from monitoring.documents.word_chart import add_chart

_A4, _MARGIN = (Mm(210), Mm(297)), Mm(25)
_INK, _FAINT, _RED = "1A232B", "5A646E", "B3261E"
# Latin and Chinese fonts that every Word has.
_SERIF, _SANS = ("Times New Roman", "宋体"), ("Arial", "黑体")


@dataclass(frozen=True)
class _Look:
    name: str
    size: float
    before: float = 0
    after: float = 0
    colour: str = _INK
    is_heading: bool = False
    is_centred: bool = False
    frame: str = ""
    """Borders or shading, for which python-docx has no setting."""


def _rule(side: str, eighths: int, colour: str) -> str:
    line = f'<w:{side} w:val="single" w:sz="{eighths}" w:space="6" w:color="{colour}"/>'
    return f"<w:pBdr {nsdecls('w')}>{line}</w:pBdr>"


_SHADED = f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="FDF5DD"/>'
LOOKS = {
    "normal": _Look("Normal", 11),
    "masthead": _Look("Title", 32, 0, 4, _RED, is_heading=True, is_centred=True),
    "imprint": _Look("Imprint", 12, 0, 10, is_centred=True),
    "subject": _Look("Subtitle", 16, 0, 4, is_heading=True, is_centred=True),
    "dateline": _Look("Date", 10.5, 0, 8, _FAINT, is_centred=True, frame=_rule("bottom", 14, _RED)),
    "heading": _Look("Heading 1", 14, 14, 5, is_heading=True),
    "item": _Look("Heading 2", 11, 9, 2, is_heading=True),
    "body": _Look("Body Text", 11, 0, 5),
    "quote": _Look("Quote", 10.5, 0, 2, frame=_rule("left", 12, "C9D0D6")),
    "facts": _Look("Facts", 9.5, colour=_FAINT),
    "note": _Look("Note", 10.5, 2, frame=_SHADED),
    "cell": _Look("Cell", 10, 1.5, 1.5),
    "chart": _Look("Chart", 11, is_centred=True),
    "small": _Look("Method", 9, 20, colour=_FAINT, frame=_rule("top", 4, "C9D0D6")),
    "closing": _Look("Recipients", 11, 8, frame=_rule("top", 6, _FAINT)),
    "footer": _Look("Footer", 9, colour=_FAINT, is_centred=True),
}


_BUILT_IN = ("Normal", "Title", "Subtitle", "Date", "Heading 1", "Heading 2", "Body Text", "Quote")
_NORMAL = "w:style[@w:type='paragraph' and @w:default='1']"


def element(name: str, inner: str = "", **attributes: str) -> Any:
    stated = "".join(f' w:{key}="{value}"' for key, value in attributes.items())
    return parse_xml(f"<w:{name} {nsdecls('w')}{stated}>{inner}</w:{name}>")


def text_width(document: Document) -> int:
    page = document.sections[0]
    margins = (_MARGIN if each is None else each for each in (page.left_margin, page.right_margin))
    return (page.page_width or _A4[0]) - sum(margins)


def _own_document(language: str) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = _A4
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
    for look in LOOKS.values():
        style = _define(document, look, language, 1)
        style.font.name, chinese = _SANS if look.is_heading else _SERIF
        style.element.rPr.rFonts.set(qn("w:eastAsia"), chinese)
        # A fixed pitch gives the same pages whichever fonts stand in. It would crop a chart.
        if look.name not in ("Normal", "Chart"):
            style.paragraph_format.line_spacing = Pt(round(look.size * 1.6))
    number = element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr="PAGE")
    page.footer.paragraphs[0]._p.append(number)
    return document


def _teams_document(template: bytes, language: str) -> Document:
    """Its styles stand. Those that it lacks are ours, in its fonts and in scale with its text."""
    document = docx.Document(io.BytesIO(template))
    sizes = document.styles.element.xpath(f"{_NORMAL}/w:rPr/w:sz/@w:val") or (
        document.styles.element.xpath("w:docDefaults//w:sz/@w:val")
    )
    scale = float(sizes[0]) / 2 / LOOKS["normal"].size if sizes else 1
    for look in LOOKS.values():
        if look.name not in document.styles:
            _define(document, look, language, scale)
    return document


def _define(document: Document, look: _Look, language: str, scale: float) -> Any:
    styles = document.styles
    if look.name not in styles:
        added = styles.add_style(look.name, WD_STYLE_TYPE.PARAGRAPH, builtin=look.name in _BUILT_IN)
        added.base_style = styles.default(WD_STYLE_TYPE.PARAGRAPH)
    style = styles[look.name]
    for properties in style.element.xpath("w:pPr/*[not(self::w:outlineLvl)] | w:rPr"):
        properties.getparent().remove(properties)  # python-docx's own colours and theme fonts.
    if look.frame:
        style.element.get_or_add_pPr().insert(0, parse_xml(look.frame))
    font, layout = style.font, style.paragraph_format
    font.size, font.bold = Pt(round(2 * look.size * scale) / 2), look.is_heading
    font.color.rgb = RGBColor.from_string(look.colour)
    # If figures and Latin words counted as Chinese too, a line could break within them.
    style.element.rPr.append(element("lang", val="en-GB", eastAsia="zh-CN"))
    layout.space_before, layout.space_after = Pt(look.before), Pt(look.after)
    layout.keep_with_next, layout.widow_control = look.is_heading, True
    # A team's own text may have an indent, and a fixed pitch that would crop a masthead or a chart.
    layout.first_line_indent = Pt(0)
    style.element.pPr.ind.set(qn("w:firstLineChars"), "0")
    if look.name in ("Normal", "Title", "Chart", "Cell", "Method"):
        layout.line_spacing = 1.0
    if look.is_centred:
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
    if look.name == "Quote":
        layout.left_indent = Pt(8)
    if look.name == "Body Text" and language.startswith("zh"):
        layout.first_line_indent, layout.alignment = 2 * font.size, WD_ALIGN_PARAGRAPH.JUSTIFY
        style.element.pPr.ind.set(qn("w:firstLineChars"), "200")
    return style


def _define_links(document: Document) -> None:
    if "Hyperlink" not in document.styles:
        link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
        link.font.color.rgb, link.font.underline = RGBColor.from_string("17507E"), False


# The longest address that Word opens.
_MAX_LINK_CHARS = 2_080
_RULES = "".join(
    f'<w:{side} w:val="single" w:sz="4" w:color="C9D0D6"/>' for side in ("top", "bottom", "insideH")
)


def docx_of(outline: Outline, made_at: datetime, template: bytes | None = None) -> bytes:
    language = outline.language
    document = _teams_document(template, language) if template else _own_document(language)
    _define_links(document)
    about = document.core_properties
    about.title, about.author, about.comments = outline.title[:255], "Tingchao", ""
    about.created = about.modified = made_at.astimezone(UTC)
    for part in ("masthead", "imprint", "subject", "dateline"):
        if (text := getattr(outline, part)) or part == "dateline":  # That one has the rule.
            document.add_paragraph(text, LOOKS[part].name)
    for block in outline.blocks:
        match block:
            case Paragraph():
                _add_paragraph(document, block)
            case Entry():
                for each in [_add_paragraph(document, each) for each in block.paragraphs][:-1]:
                    each.paragraph_format.keep_with_next = True
            case Table():
                document.paragraphs[-1].paragraph_format.keep_with_next = True
                _add_table(document, block)
            case Chart():
                document.paragraphs[-1].paragraph_format.keep_with_next = True
                holder = document.add_paragraph(style=LOOKS["chart"].name)
                add_chart(holder, block, Emu(text_width(document)), Mm(70))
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
                written.style = "Hyperlink"


def _add_table(document: Document, block: Table) -> None:
    rows = [[[run(name)] for name in block.head], *block.rows]
    table = document.add_table(len(rows), len(block.head))
    table._tbl.tblPr.find(qn("w:tblW")).addnext(element("tblBorders", _RULES))
    table.autofit = False
    figures, whole = len(block.head) - 1, text_width(document)
    widths = [Emu(whole * 2 // 5), *[Emu(whole * 3 // 5 // figures)] * figures]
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
