"""An empty Word document with a briefing's page, styles and page numbers."""

from dataclasses import dataclass
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Mm, Pt, RGBColor

TEXT_WIDTH = Mm(160)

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
    "footer": _Look("Footer", 9, colour=_FAINT, is_centred=True),
}


def element(name: str, inner: str = "", **attributes: str) -> Any:
    stated = "".join(f' w:{key}="{value}"' for key, value in attributes.items())
    return parse_xml(f"<w:{name} {nsdecls('w')}{stated}>{inner}</w:{name}>")


def empty_document(language: str) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)
    for look in LOOKS.values():
        _define(document, look, language)
    document.styles["Quote"].paragraph_format.left_indent = Pt(8)
    if language.startswith("zh"):
        body = document.styles["Body Text"].paragraph_format
        body.first_line_indent, body.alignment = Pt(22), WD_ALIGN_PARAGRAPH.JUSTIFY
    link = document.styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
    link.font.color.rgb, link.font.underline = RGBColor.from_string("17507E"), False
    number = element("fldSimple", "<w:r><w:t>1</w:t></w:r>", instr="PAGE")
    page.footer.paragraphs[0]._p.append(number)
    return document


def _define(document: Document, look: _Look, language: str) -> None:
    styles = document.styles
    if look.name not in styles:
        styles.add_style(look.name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
    style = styles[look.name]
    for properties in style.element.xpath("w:pPr/*[not(self::w:outlineLvl)] | w:rPr"):
        properties.getparent().remove(properties)  # The template's own colours and theme fonts.
    if look.frame:
        style.element.get_or_add_pPr().insert(0, parse_xml(look.frame))
    font, layout = style.font, style.paragraph_format
    font.name, chinese = _SANS if look.is_heading else _SERIF
    font.size, font.bold = Pt(look.size), look.is_heading
    font.color.rgb = RGBColor.from_string(look.colour)
    style.element.rPr.rFonts.set(qn("w:eastAsia"), chinese)
    style.element.rPr.append(element("lang", val=language, eastAsia="zh-CN"))
    layout.space_before, layout.space_after = Pt(look.before), Pt(look.after)
    layout.keep_with_next, layout.widow_control = look.is_heading, True
    # A fixed pitch gives the same pages whichever fonts stand in. It would crop a chart.
    layout.line_spacing = 1.0 if look.name in ("Normal", "Chart") else Pt(round(look.size * 1.6))
    if look.is_centred:
        layout.alignment = WD_ALIGN_PARAGRAPH.CENTER
