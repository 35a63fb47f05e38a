from collections import Counter

import jieba
import jieba.analyse
import pytest

from corpus.text.keywords import has_chinese, keywords_of


@pytest.mark.parametrize(
    "text",
    [
        "云溪市水务集团通知，城东片区因主管道爆裂停水，抢修队连夜更换管道，预计明早恢复供水。"
        "停水期间，水务集团在三个小区设置送水车，居民可拨打热线查询。",
        "星澜科技发布5G手机X200，X200的售价为3999元，搭载AI芯片，手机续航提升20%，A股股价上涨。",
        "今晚停水",
        "ok 2024",
    ],
)
def test_keywords_are_the_first_ten_chinese_tags_that_jieba_extracts(text):
    tags = jieba.analyse.extract_tags(text, topK=None, withWeight=True)
    expected = [(word, weight) for word, weight in tags if has_chinese(word)][:10]
    ours = keywords_of(Counter(jieba.cut(text)))
    assert list(ours) == [word for word, _ in expected]
    assert ours == pytest.approx(dict(expected))
