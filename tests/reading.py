"""Invented texts, and a short way to read a file made on the spot."""

import json
from dataclasses import dataclass

import xlsxwriter

from corpus.article import Article
from indexer.files import Notice, ReadOptions, Rejection, read_articles

WATER = "云溪市水务局通报，城东管网抢修已经完成，沿线小区今晚恢复供水。"
MILK = "青禾乳业回应消费者投诉：涉事批次已下架，检测结果将在三日内公布。"
METRO = "临江地铁三号线今天开通试运营，首日客流平稳。"
_AS_TYPED = {"default_date_format": "yyyy-mm-dd hh:mm", "strings_to_formulas": False}


@dataclass
class Reading:
    articles: list
    rejections: list
    notices: str

    def each(self, field):
        return [getattr(article, field) for article in self.articles]

    def times(self):
        zone = ReadOptions().zone
        return [time and time.astimezone(zone).isoformat() for time in self.each("published_at")]


def read(path, content=None, **options):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    items = list(read_articles([path], ReadOptions(**options)))
    return Reading(
        [item for item in items if isinstance(item, Article)],
        [item for item in items if isinstance(item, Rejection)],
        "\n".join(str(item) for item in items if isinstance(item, Notice)),
    )


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, _AS_TYPED) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, cells in rows.items() if isinstance(rows, dict) else enumerate(rows):
                sheet.write_row(number, 1, cells)
    return path


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
