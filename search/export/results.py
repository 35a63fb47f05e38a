"""Every result of a search, as a file."""

from collections.abc import Iterator
from datetime import UTC, date, datetime

from corpus.dates import as_known
from corpus.document import TONE_AND_HEAT_FIELDS, StoredArticle, is_date_only
from engine.connection import Json
from search.export.files import Format, Headers, file_of
from search.paging.hits import tone_and_heat_of
from search.paging.pager import Result
from search.paging.ranking import Ranking
from search.paging.results import walk
from search.query.criteria import Search
from search.query.flags import Triage
from search.service import Service

_COLUMNS = (
    ("id", "文章ID", 20),
    ("title", "标题", 50),
    ("source", "来源", 14),
    ("published_at", "发布时间", 18),
    ("copies", "相似篇数", 10),
    ("first_source", "首发来源", 14),
    ("first_published_at", "首发时间", 18),
    ("url", "链接", 30),
    ("author", "作者", 12),
    ("category", "分类", 10),
    ("tags", "标签", 12),
    ("story_id", "故事ID", 18),
    ("content", "正文", 60),
    ("extra", "其他字段", 20),
    ("tone", "倾向", 8),
    ("tone_by", "倾向来源", 10),
    ("reposts", "转发合计", 10),
    ("comments", "评论合计", 10),
    ("likes", "点赞合计", 10),
    ("views", "阅读合计", 10),
    ("engagement", "互动合计", 10),
)
_TRIAGE_COLUMNS = (("flag", "研判标记", 10), ("assignee", "负责人", 10), ("notes", "研判备注", 40))
_IN_CHINESE = {
    "flag": {"important": "重要", "handled": "已处理", "irrelevant": "无关"},
    "tone": {"negative": "负面", "neutral": "中性", "positive": "正面"},
    "tone_by": {"model": "模型推测", "supplied": "文件自带", "person": "人工校正"},
}


def export(
    service: Service, search: Search, file_format: Format, headers: Headers = "en"
) -> Iterator[bytes]:
    """The file in pieces. A faulty search raises here, before the first piece."""
    ranking, batches = walk(service, search)
    is_table = file_format != "jsonl"
    records = (record for batch in batches for record in _records(ranking, batch, is_table))
    if headers == "zh" and is_table:
        records = (_in_chinese(record) for record in records)
    columns = (*_COLUMNS, *_TRIAGE_COLUMNS) if search.flags_of else _COLUMNS
    return file_of(records, columns, file_format, headers)


def _records(ranking: Ranking, results: list[Result], is_table: bool) -> Iterator[Json]:
    if not results:
        return
    zone = ranking.now.tzinfo or UTC

    def time_of(document: Json) -> date | None:
        """A table shows a date alone as a date. JSON has `date_only` beside the timestamp."""
        if not (moment := document.get("published_at")):
            return None
        date_only = is_table and is_date_only(document, zone)
        return as_known(datetime.fromisoformat(moment), date_only, zone)

    earliest = _earliest_documents(ranking, results)
    for result in results:
        stored = StoredArticle.from_document(result.hit.document, zone)
        first = earliest[stored.story]
        yield stored.article.model_dump() | {
            "published_at": time_of(result.hit.document),
            "story_id": stored.story_id,
            "copies": result.copies,
            "first_source": first.get("source") or first.get("author"),
            "first_published_at": time_of(first),
            **dict.fromkeys(TONE_AND_HEAT_FIELDS),
            **tone_and_heat_of(result, ranking),
            **(_triage_cells(ranking.flags.of(stored.story)) if ranking.flags else {}),
        }


def _earliest_documents(ranking: Ranking, results: list[Result]) -> dict[int, Json]:
    """By story, whether or not that copy matches. Most are at hand, and are not read again."""
    by_age = ranking.everything(sort="oldest")
    at_hand = {result.hit.document["key"]: result.hit.document for result in results}
    groups = by_age.groups("story", {document["story"] for document in at_hand.values()})
    found = {story: at_hand[key] for story in groups if (key := groups[story].best.key) in at_hand}
    if others := groups.keys() - found.keys():
        parts = ["source", "author", "published_at", "date_only"]
        found |= by_age.best_documents("story", others, parts)
    return found


def _triage_cells(triage: Triage) -> Json:
    notes = "\n".join(f"{act.at:%Y-%m-%d %H:%M} {act.by}: {act.note}" for act in triage.notes)
    flag = None if triage.flag == "none" else triage.flag
    return {"flag": flag, "assignee": triage.assignee, "notes": notes}


def _in_chinese(record: Json) -> Json:
    return record | {
        field: words.get(record.get(field, "")) for field, words in _IN_CHINESE.items()
    }
