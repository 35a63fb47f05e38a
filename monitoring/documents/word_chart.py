"""A chart that Word draws itself, so that it can be edited and the server needs no font.

Word and Excel share the format of charts. XlsxWriter makes a workbook with the chart, whose part
then goes into the document, with the workbook behind it as its data.
"""

import io
import re
from zipfile import ZipFile

import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Length
from docx.text.paragraph import Paragraph
from markupsafe import escape

from monitoring.documents.blocks import Chart

_SHEET = "Sheet1"
_FONT = {"size": 9, "color": "#5a646e", "bold": False, "name": "Arial"}
_RULE = {"color": "#dde2e6"}
_PRINT_SETTINGS = re.compile(r"<c:printSettings>.*</c:printSettings>")
_DRAWING = """
<w:drawing {namespaces}><wp:inline>
  <wp:extent cx="{width}" cy="{height}"/>
  <wp:docPr id="9001" name="Chart" descr="{description}"/>
  <a:graphic><a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/chart">
    <c:chart r:id="{relation}"/>
  </a:graphicData></a:graphic>
</wp:inline></w:drawing>"""


def add_chart(paragraph: Paragraph, chart: Chart, width: Length, height: Length) -> None:
    """A document takes one."""
    workbook, package = _workbook(chart), paragraph.part.package
    with ZipFile(io.BytesIO(workbook)) as parts:
        xml = parts.read("xl/charts/chart1.xml").decode()
    xml = _PRINT_SETTINGS.sub('<c:externalData r:id="rId1"/>', xml)
    part = Part(PackURI("/word/charts/chart1.xml"), CONTENT_TYPE.DML_CHART, xml.encode(), package)
    data = Part(PackURI("/word/embeddings/chart1.xlsx"), CONTENT_TYPE.SML_SHEET, workbook, package)
    part.load_rel(RELATIONSHIP_TYPE.PACKAGE, data, "rId1")
    drawing = _DRAWING.format(
        namespaces=nsdecls("w", "wp", "a", "c", "r"),
        width=width,
        height=height,
        description=escape(chart.description),
        relation=paragraph.part.relate_to(part, RELATIONSHIP_TYPE.CHART),
    )
    paragraph.add_run().element.append(parse_xml(drawing))


def _workbook(chart: Chart) -> bytes:
    file, rows = io.BytesIO(), len(chart.labels)
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet(_SHEET)
        drawn = workbook.add_chart({"type": "column", "subtype": "stacked"})
        sheet.write_column(1, 0, chart.labels)
        for column, series in enumerate(chart.series, 1):
            sheet.write_column(0, column, [series.name, *series.values])
            drawn.add_series(
                {
                    "name": [_SHEET, 0, column],
                    "categories": [_SHEET, 1, 0, rows, 0],
                    "values": [_SHEET, 1, column, rows, column],
                    "fill": {"color": series.colour},
                    "gap": 50 if rows > 4 else 200,
                }
            )
        drawn.set_title({"name": chart.description, "name_font": _FONT | {"size": 10}})
        drawn.set_x_axis(
            {
                "num_font": _FONT,
                "line": _RULE,
                "interval_unit": chart.label_step,
                "major_tick_mark": "none",
            }
        )
        drawn.set_y_axis(
            {
                "num_font": _FONT,
                "num_format": "#,##0",
                "major_unit": chart.ticks.step,
                "line": {"none": True},
                "major_gridlines": {"visible": True, "line": _RULE},
            }
        )
        drawn.set_legend({"position": "bottom", "font": _FONT})
        drawn.set_chartarea({"border": {"none": True}})
        sheet.insert_chart(0, len(chart.series) + 2, drawn)
    return file.getvalue()
