import random

from corpus.article import Article
from corpus.mentions import Names
from corpus.mentions.adapting import Correction, adapted
from corpus.mentions.model import shipped_model

CARS = Names("云帆汽车")
_FILLER = "东南西北春夏秋冬山水林田江河湖海城乡街巷楼台桥路花草竹石晨午夜年月日"


def told(news: str, seed: int) -> Article:
    """Articles of different seeds are no copies of each other."""
    filler = "".join(random.Random(seed).choices(_FILLER, k=120))
    return Article(title=f"云帆汽车{news}", content=f"云帆汽车{news}。{filler}")


def tone_of(model, article: Article) -> str:
    return model.judge([(article, CARS)])[0].tone


def test_corrections_teach_like_articles_and_leave_others_alone():
    corrections = [
        Correction(told("调整门店营业时间", seed), CARS, tone="negative") for seed in range(12)
    ]
    others = [(told("将于周五举行发布会", seed), CARS) for seed in range(100, 140)]
    result = adapted(shipped_model(), corrections, others)
    assert (result.corrections, result.right_before, result.right_after) == (12, 0, 12)
    assert (result.probes, result.changed, result.helped) == (10, 0, True)

    taught = shipped_model().adjusted(result.adjustment)
    assert tone_of(taught, told("调整门店营业时间", 50)) == "negative"
    assert tone_of(taught, told("将于周五举行发布会", 51)) == "neutral"
    assert tone_of(taught.adjusted(None), told("调整门店营业时间", 50)) == "neutral"
    assert adapted(taught, corrections, others) == result


def test_copies_of_one_article_prove_nothing():
    corrections = [Correction(told("调整门店营业时间", 0), CARS, tone="negative")] * 12
    result = adapted(shipped_model(), corrections, [])
    assert (result.right_after, result.helped) == (0, False)


def test_a_correction_that_cannot_teach_is_not_counted():
    article = told("调整门店营业时间", 0)
    corrections = [Correction(article, CARS), Correction(article, Names("星驰"), role="main")]
    result = adapted(shipped_model(), corrections, [])
    assert (result.corrections, result.helped) == (0, False)
    assert tone_of(shipped_model().adjusted(result.adjustment), article) == "neutral"
