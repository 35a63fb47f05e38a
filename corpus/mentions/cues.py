"""Words that hint at trouble, praise or speech. They choose passages; the model weighs them."""

import re

from corpus.mentions.values import RISKS, Risk

_TROUBLE: dict[Risk, str] = {
    "safety": """
        事故 起火 自燃 着火 火灾 爆炸 坠毁 坠机 相撞 车祸 出轨 脱轨 死亡 身亡 遇难 致死 猝死
        受伤 伤亡 中毒 确诊 感染 染疫 隐患 失控 泄漏 污染 虐 遇袭 迫降
        袭击 坍塌 倒塌 冒烟 急救 送院 不治 伤人 殴打 暴力 骚扰 致癌 有毒 险情 事件
    """,
    "quality": """
        召回 故障 缺陷 投诉 维权 瑕疵 不合格 超标 异物 变质 过期 假货 售假 宕机 崩了 失灵 延误
        延期 推迟 退款 退货 下架 停售 停运 停飞 卡顿 翻车 出错 失误 受阻
        bug 失效 异常 中断 瘫痪 押后 暂停 停止 取消 叫停 问题 不足 不当 错误 劣质 难产 跳票
    """,
    "legal": """
        罚 查处 被查 调查 立案 起诉 被诉 诉讼 状告 控告 被告 被控 指控 涉嫌 违规 违法 违反 违纪
        非法 约谈 整改 责令 制裁 禁令 禁止 封杀 封禁 被捕 拘 判刑 获刑 败诉 索赔 赔偿 侵权 垄断
        受贿 行贿 贪 诈 造假 传销 冻结 查封 通缉 落马 黑名单
        入禀 裁定 检控 传唤 警告 审查 限制 管制 打压 清单 欺诈 作弊 禁赛 处分 问责 撤销 吊销
    """,
    "finance": """
        亏 蚀 跌 挫 下滑 下降 减少 下调 萎缩 缩水 蒸发 放缓 低迷 疲软 不及 破产 倒闭 清盘 违约
        债务 欠 逾期 爆雷 暴雷 退市 减持 抛售 危机 困境 停产 关闭 关店 闭店 损失 承压 腰斩 减值
        同比降 按年减 降至 降幅 走低 低开 收低 新低 拖累 逊 赤字 倒退 流失 恶化 失守 跳水 重创
        减产 停工 结业 削减 缩减 利空 看空 做空 降级
    """,
    "people": """
        裁员 裁减 减薪 降薪 无薪 辞职 辞任 离职 请辞 下台 解雇 开除 免职 罢免 罢工 出走 内斗
    """,
    "data": "泄露 外泄 泄密 漏洞 黑客 隐私 私隐 窃取 被盗 入侵 勒索",
    "reputation": """
        质疑 批评 抨击 指责 谴责 炮轰 斥 争议 道歉 致歉 丑闻 风波 不满 失望 抗议 抵制 吐槽 抄袭
        虚假 误导 歧视 隐瞒 曝光 失利 不敌 惨败 落败 输给 无缘 出局 失败 落后 遭 被指 被曝
        担忧 反对 不负责 失职 荒谬 遗憾 痛批 怒 骂 嘲 不敢 不公 无视 拒绝 未能 败 淘汰 止步 憾负
    """,
}
_PRAISE = """
    增长 大增 涨 新高 纪录 盈利 扭亏 领先 领跑 第一 榜首 冠军 夺 获奖 荣获 斩获 获评 入选
    突破 首个 首款 成功 战胜 击败 晋级 赞 好评 捐 驰援 热销 超预期 上调 看好 强劲 感谢 助力
"""
_SPEECH = "表示 认为 指出 称 说 报道 预计 预测 分析 研报 呼吁 提醒 强调 发布 宣布 通报"
_DENIAL = "否认 辟谣 澄清 回应 不实 并未 没有 不存在 不会"

_WORDS = (*(_TROUBLE[risk] for risk in RISKS), _PRAISE, _SPEECH, _DENIAL)
KINDS = len(_WORDS)
"""The risks in their order, then praise, speech and denial."""
KIND_OF_CUE = {word: kind for kind, words in enumerate(_WORDS) for word in words.split()}
CUE = re.compile("|".join(sorted(KIND_OF_CUE, key=len, reverse=True)))
TROUBLE = re.compile("|".join(word for words in _TROUBLE.values() for word in words.split()))
