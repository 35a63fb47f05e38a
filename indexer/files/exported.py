"""Rows that Tingchao itself gave out, brought back to the article they were."""

import re
from contextlib import suppress
from dataclasses import replace

import orjson

from corpus.document import TONE_AND_HEAT_FIELDS
from corpus.errors import InputError
from indexer.files.cells import text_of
from indexer.files.messages import say
from indexer.files.reports import Record, Row

# Worked out again on the way in.
_ADDITIONS = {"story_id", "copies", "first_source", "first_published_at", "simhash", "snippet"}
_ADDITIONS |= {"故事ID", "相似篇数", "首发来源", "首发时间"}
# Were these kept, the model's guess would come back as a supplied tone.
_ADDITIONS |= {*TONE_AND_HEAT_FIELDS, "倾向", "倾向来源"}
_ADDITIONS |= {"转发合计", "评论合计", "点赞合计", "阅读合计", "互动合计"}
_ADDITIONS |= {"flag", "assignee", "notes", "研判标记", "负责人", "研判备注"}
_ORIGIN_OF_TONE = {"tone": "tone_by", "倾向": "倾向来源"}
_STORY_ID = re.compile("[0-9a-f]{16}")
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+\-@＝＋－＠])")
_CUT_SHORT = re.compile(r"…\[cut at Excel's limit[^\]]*\]$")


def is_our_export(record: Record) -> bool:
    story_id = record.get("story_id") or record.get("故事ID")
    return bool(story_id and _STORY_ID.fullmatch(text_of(story_id)))


def as_before_export(row: Row) -> Row:
    record = {name: cell for name, cell in row.record.items() if name not in _ADDITIONS}
    for tone, origin in _ORIGIN_OF_TONE.items():
        if row.record.get(tone) and not row.record.get(origin):  # Then a person wrote it.
            record[tone] = row.record[tone]
    if isinstance(record.get("tags"), list):  # JSON needs no escapes.
        return replace(row, record=record)
    for name, cell in record.items():
        if isinstance(cell, str):
            if _CUT_SHORT.search(cell):
                raise InputError(say("cut_short", column=name))
            record[name] = _FORMULA_GUARD.sub("", cell)
    for name in record.keys() & {"extra", "其他字段"}:
        with suppress(orjson.JSONDecodeError):
            if isinstance(others := orjson.loads(text_of(record[name])), dict):
                del record[name]
                record |= {f"extra.{column}": cell for column, cell in others.items()}
    return replace(row, record=record)
