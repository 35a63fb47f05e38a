"""Words that turn a statement into its opposite."""

import re

_NEGATION = re.compile(
    r"""
      不(?![幸仅但少断过错久料管禁妨]) | 没(?!想) | 未(?!来) | 无(?![论比数线奈聊耻辜语])
    | 非(?![常洲]) | [勿莫否拒] | ^别 | ^(?:not?|never)$
    """,
    re.VERBOSE,
)
# On each scale, a word of one step contradicts a word of any other.
_SCALES = [
    [re.compile(step) for step in scale.split()]
    for scale in (
        "[涨升增盈赚]|提高|走高|扩大 [跌降减亏赔]|走低|缩小|回落 持平", "[高多超] [低少]", "上 下",
        "[开通复解放]|启[动用]|正常 [关闭封停断禁锁]|取消|中止|延期|推迟|管制|异常",
        "[胜赢]|成功|晋级 [负败输]|淘汰|出局", "真|属实 假", "合[法规] 违[法规]",
        "支持|同意|赞成|批准|通过|维持|承认 反对|驳回|撤销|改判", "合格|达标|安全 超标|危险",
        "[死亡]|遇难 伤 [救还]|脱险 失[联踪] 治愈|出院", "确诊 疑似 排除", "阴 阳",
        "[捕拘抓] 释|逃", "死刑 死缓 无期 有期", "买|购 卖|售", "[进入] 出", "前 后", "男 女",
        "已 将|拟", "发布|生效 解除", "东 南 西 北", "蓝 黄 橙 红", "雨 雪 雾 风 温", "水 电 气 暖",
        "万 亿", "早|晨 午 晚",
    )
]  # fmt: skip


def are_opposites(one: str, other: str) -> bool:
    for scale in _SCALES:
        steps = {step for step in scale if step.search(one)}
        other_steps = steps and {step for step in scale if step.search(other)}
        if other_steps and steps.isdisjoint(other_steps):
            return True
    return False


def is_negative(words: str, after: str) -> bool:
    """The next letter counts: the 不 of 不少 negates nothing."""
    negation = _NEGATION.search(words if words.isascii() else words + after[:1])
    return negation is not None and negation.start() < len(words)
