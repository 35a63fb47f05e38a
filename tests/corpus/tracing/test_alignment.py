import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpus.text.folding import fold
from corpus.tracing.alignment import LEAST_PASSAGE_UNITS, aligned
from corpus.tracing.prose import Prose
from tests.tracing import reworded, sentences
from workbench.pages.tracing import sides_of

ONE, TWO, THREE = (sentences(seed, 3) for seed in range(3))
PIECES = st.sampled_from([ONE[:30], TWO[:20], THREE[:9], "哈" * 20, "ab ", "12", "，", "\n", "😀"])
TEXT = st.lists(PIECES, max_size=12).map("".join)


def compared(this, that):
    return aligned(Prose.of(this), Prose.of(that))


@given(TEXT, TEXT)
def test_runs_are_the_same_in_both_texts_and_no_part_of_the_other_counts_twice(this, that):
    found = compared(this, that)
    runs = [run for chain in found.chains for run in chain]
    for here, there, length in runs:
        assert found.this.units[here : here + length] == found.that.units[there : there + length]
    assert sum(run.length for run in runs) == found.in_that.sum()
    assert 0 <= found.share_of_this <= 1
    assert 0 <= found.share_of_that <= 1


@given(TEXT, TEXT)
def test_texts_that_share_a_long_run_share_a_passage(this, that):
    found, least = compared(this, that), LEAST_PASSAGE_UNITS
    ours = found.this.units
    if any(ours[at : at + least] in found.that.units for at in range(len(ours) - least + 1)):
        assert found.chains


@given(TEXT)
def test_every_character_but_a_space_is_counted_and_every_probe_is_a_quotation(text):
    prose = Prose.of(text)
    assert prose.characters == (len("".join(text.split())) if prose.units else 0)
    assert all(probe in fold(text) for probe in prose.probes())


@given(TEXT, TEXT)
def test_side_by_side_loses_no_text_and_every_passage_has_a_partner(this, that):
    sides = sides_of(compared(this, that))
    texts = ["".join(piece for each in side for piece in each.pieces) for side in sides]
    assert texts == [this, that]
    assert {each.passage for each in sides[0]} == {each.passage for each in sides[1]}


def test_paragraphs_are_found_in_any_order():
    found = compared(ONE + TWO + THREE, THREE + sentences("own", 3) + ONE)
    assert (len(found.chains), found.shared) == (2, len(ONE + THREE))


def test_script_width_case_and_punctuation_make_no_difference():
    found = compared(
        "云溪水务称，5G监测点已增至120个，覆盖东区全部管网。",
        "雲溪水務稱: ５g監測點已增至１２０個 覆蓋東區全部管網",
    )
    assert (found.share_of_this, found.share_of_that, len(found.chains[0])) == (1, 1, 1)


def test_a_lightly_reworded_sentence_is_one_passage_and_its_changes_are_not_counted():
    found = compared(
        "抢修人员连夜更换了两段老化的主管道，并对沿线的阀门逐一检查，预计明天中午恢复供水。",
        "抢修队伍连夜更换两段老化的主管道，还对沿线阀门进行了逐一检查，预计明日中午恢复供水。",
    )
    assert (len(found.chains), found.is_enough) == (1, True)
    assert 0.7 < found.share_of_this < 0.9


@pytest.mark.parametrize("every", [8, 12, 20])
def test_a_reworded_paragraph_is_followed_to_its_end(every):
    found = compared(ONE + TWO, THREE + reworded(TWO, every))
    assert len(found.chains) == 1
    assert 0.8 * len(TWO) < found.shared < len(TWO)


def test_a_set_phrase_is_not_enough():
    phrase = "记者从云溪市应急管理局新闻办公室获悉"
    assert not compared(ONE + phrase + TWO, THREE + phrase).is_enough


def test_a_latin_word_is_one_unit():
    assert not compared("international cooperation", "international cooperation").chains
    line = "the water board said on friday that repairs to the old main would take at least a week"
    assert compared(line, f"Earlier, {line.upper()}.").share_of_this == 1


def test_credits_and_notices_are_not_shared():
    foot = "\n本文为北岭晚报原创作品，欢迎读者分享到朋友圈，其他媒体转载请先取得书面许可。\n"
    this, that = (Prose.of(each + foot + each).without_credits("停水") for each in (ONE, TWO))
    assert compared(this.text, that.text).is_enough
    assert not aligned(this, that).chains
