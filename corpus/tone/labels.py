"""The three tones, and reading one that came with an article."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Literal, get_args

from corpus.columns import spelling_of

Tone = Literal["negative", "neutral", "positive"]
ToneBy = Literal["model", "supplied", "person"]
TONES: tuple[Tone, ...] = get_args(Tone)

# No numbers: 0 is negative for one vendor and neutral for the next.
_WORDS: dict[Tone, str] = {
    "negative": "negative neg 负面 负向 负 消极 敏感 偏负面 负面信息 负面舆情 敏感信息 差评",
    "neutral": "neutral neu 中性 中立 客观 非敏感 不敏感 非负面 中性信息 非敏感信息 中评",
    "positive": "positive pos 正面 正向 正 积极 偏正面 正面信息 正面舆情 好评",
}
_TONE_OF_WORD = {word: tone for tone, words in _WORDS.items() for word in words.split()}
# Best first.
_COLUMNS = """
    tone 倾向 情感倾向 情感 sentiment sentiment_label sentiment_type sentiment_class 情感属性
    情感极性 情感分类 情感类别 情感类型 情感标签 情感分析 情感判断 情感色彩 情感倾向性 倾向性
    舆情倾向 舆情属性 信息属性 正负面 调性 polarity tonality 情绪 emotion
"""
_RANK_OF_COLUMN = {spelling_of(name): rank for rank, name in enumerate(_COLUMNS.split())}
_LONGEST_WORD = 20


def tone_named(word: str) -> Tone | None:
    return _TONE_OF_WORD.get(spelling_of(word)) if len(word) <= _LONGEST_WORD else None


def tone_columns(extra: Mapping[str, str]) -> Sequence[str]:
    """The columns whose names promise a tone, best first."""
    return _tone_columns(tuple(extra))


def supplied_tone(extra: Mapping[str, str]) -> Tone | None:
    for column in tone_columns(extra):
        if tone := tone_named(extra[column]):
            return tone
    return None


def unread_tone_column(extra: Mapping[str, str]) -> str | None:
    """The column that promises a tone, where none gives one."""
    columns = tone_columns(extra)
    return columns[0] if columns and not supplied_tone(extra) else None


@lru_cache(maxsize=256)
def _tone_columns(columns: tuple[str, ...]) -> tuple[str, ...]:
    ranks = {column: _RANK_OF_COLUMN.get(spelling_of(column)) for column in columns}
    ranked = sorted((rank, column) for column, rank in ranks.items() if rank is not None)
    return tuple(column for _, column in ranked)
