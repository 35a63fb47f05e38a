from corpus.article import Article
from corpus.mentions import Names
from corpus.mentions.model import shipped_model
from corpus.mentions.suggesting import Phrase, suggestions

SAMPLE = [
    *(
        Article(title=f"{who}谈做人", content=f"{who}说，做人要光明磊落，做事要踏实。")
        for who in ("老教师", "老木匠", "老船长")
    ),
    *(
        Article(
            title=f"光明科技发布{what}",
            content=f"光明科技（Lumora）今天发布{what}。光明科技董事长周建华表示，光明科技将扩大生产。",
        )
        for what in ("新款台灯", "年度财报")
    ),
]


def test_homonyms_and_aliases_are_offered_apart():
    offered = suggestions(shipped_model(), Names("光明"), SAMPLE)
    assert offered.excluded == [Phrase("光明磊落", 3)]
    assert set(offered.aliases) == {Phrase("光明科技", 2), Phrase("周建华", 2), Phrase("Lumora", 2)}


def test_what_the_subject_has_is_not_offered_again():
    names = Names("光明", aliases=("lumora", "光明科技"), excluded=("光明磊落",))
    offered = suggestions(shipped_model(), names, SAMPLE)
    assert (offered.excluded, offered.aliases) == ([], [Phrase("周建华", 2)])
