"""The text that a post passes on, which crawlers put in a column of its own."""

import re
from collections.abc import Mapping
from functools import lru_cache

from corpus.columns import spelling_of

_COLUMN = re.compile(
    r"""(源|原|原始|被转发?的?|转发的?|被?引用的?)(微博|博文?|帖子?|贴|推文|动态|文)的?(正文|内容|文本|全文)
      | (源|原|被转发的?)微博 | 被转发的?内容 | 转发原文
      | (retweet(ed)?|reposted|quoted|(origin|original|root|source)(?=status|tweet|weibo|post))
        (status|tweet|weibo|post)? (text|textraw|fulltext|content)""",
    re.VERBOSE,
)


def reposted_text(extra: Mapping[str, str]) -> str:
    """Empty unless one of an article's other columns holds it."""
    return max((cell for name, cell in extra.items() if _holds_it(name)), key=len, default="")


@lru_cache(maxsize=1024)
def _holds_it(column: str) -> bool:
    return bool(_COLUMN.fullmatch(spelling_of(column)))
