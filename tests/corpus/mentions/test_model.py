import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus.article import Article
from corpus.mentions import Evidence, Mention, Names
from corpus.mentions.model import shipped_model

CARS = Names("云帆汽车")
RIVAL = Names("星驰汽车")
FINED = Article(
    title="云帆汽车涉嫌虚假宣传被立案调查，遭罚款两百万元",
    content="云帆汽车成立于十年前。监管部门通报，云帆汽车因虚假宣传违反广告法，被处罚款两百万元。"
    "云帆汽车已就此道歉。当地还有北辰、星驰汽车、远山等多家车企，分布在三个园区。",
)
PRAISED = Article(
    title="云帆汽车销量创新高，荣获年度创新大奖",
    content="云帆汽车全年销量大增六成，首次实现盈利，位居行业第一。云帆汽车的新车广受好评。",
)


def judged(article: Article, names: Names = CARS) -> Mention | None:
    return shipped_model().judge([(article, names)])[0]


def test_each_subject_of_an_article_is_judged_apart():
    own, rival = judged(FINED), judged(FINED, RIVAL)
    assert (own.role, own.tone, own.risk) == ("main", "negative", "legal")
    assert "罚款" in own.evidence.text
    assert rival.role == "passing"


def test_good_news_has_no_risk():
    mention = judged(PRAISED)
    assert (mention.role, mention.tone, mention.risk) == ("main", "positive", None)


def test_a_digest_shows_the_subject_s_own_item():
    item = "云帆汽车第三季度净亏损扩大至九亿元，云帆汽车股价大跌。"
    others = "北辰科技发布新款平板电脑，下月起在各地门店发售，售价与上一代相同。\n" * 5
    digest = Article(
        title="早报｜北辰发布平板；远山开新店；青禾换标志",
        content=f"{others}云帆汽车亏损扩大\n{item}\n{others}",
    )
    mention = judged(digest)
    assert (mention.role, mention.tone, mention.risk) == ("section", "negative", "finance")
    assert "亏损" in mention.evidence.text
    assert "北辰" not in mention.evidence.text


def test_an_everyday_word_is_a_homonym():
    essay = Article(title="写给毕业生的话", content="愿你们心怀希望，走向光明的未来，不负青春。")
    assert judged(essay, Names("光明")).role == "other"


def test_no_name_is_no_mention():
    assert judged(PRAISED, RIVAL) is None


def test_only_excluded_occurrences_make_a_homonym():
    article = Article(content="开篇。 诗云：直挂雲帆济沧海！后文。")
    evidence = Evidence("诗云：直挂雲帆济沧海！", "content", 4, 15)
    names = Names("云帆", excluded=("直挂云帆",))
    assert judged(article, names) == Mention("other", "neutral", None, evidence)


def test_a_name_in_the_reposted_text_is_a_mention():
    repost = Article(content="转发微博", extra={"原微博内容": "刚看到。云帆汽车又降价了"})
    assert judged(repost).evidence == Evidence("云帆汽车又降价了", "reposted", 4, 12)


def test_a_judgement_is_the_same_in_any_batch():
    pairs = [(FINED, CARS), (FINED, RIVAL), (PRAISED, RIVAL), (PRAISED, CARS)]
    alone = [judged(*pair) for pair in pairs]
    assert shipped_model().judge(pairs) == alone
    assert shipped_model().judge(pairs[::-1]) == alone[::-1]


@pytest.mark.parametrize("name", ["云帆汽车", "云" * 300], ids=["short", "long"])
def test_a_name_that_fills_an_article_gets_short_evidence(name):
    article = Article(title=f"{name}和" * 20, content=f"{name}和" * 500)
    assert len(judged(article, Names(name)).evidence.text) <= len(name) + 200


_WRITING = st.lists(st.sampled_from([*"雲帆罚。，\n a1\u200b\ue000\ue001😀", "云帆", "长" * 70]))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(_WRITING.map("".join), _WRITING.map("".join), _WRITING.map("".join), st.booleans())
def test_evidence_is_where_it_says_and_holds_the_name(before, after, other, in_title):
    parts = [f"{before}云帆{after}", other]
    title, content = parts if in_title else parts[::-1]
    article = Article(title=title, content=content)
    evidence = judged(article, Names("云帆")).evidence
    assert getattr(article, evidence.part)[evidence.start : evidence.end] == evidence.text
    assert "云帆" in evidence.text.replace("雲", "云").replace("\u200b", "")


def test_a_footer_of_other_headlines_is_not_about_their_subject():
    body = "云溪市今天开通了三条公交线路，市民可以免费试乘一周。线路连接城东和城西。"
    footer = "云帆汽车虚假宣传被罚五百万元\n云帆汽车董事长被立案调查\n云帆汽车召回三万辆车"
    mention = judged(Article(title="云溪开通三条公交线路", content=f"{body}\n相关阅读：\n{footer}"))
    assert (mention.role, mention.tone, mention.risk) == ("passing", "neutral", None)
