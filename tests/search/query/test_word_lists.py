import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.query.word_lists import text_of, words_of


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("YXW 云溪水务", ["YXW", "云溪水务"]),
        ("云溪水务 YXW 600001", ["云溪水务", "YXW 600001"]),
        ("云溪水务 600001", ["云溪水务", "600001"]),
        ("水务 自来水，Blue Harbour、水务\r\n供水;", ["水务", "自来水", "Blue Harbour", "供水"]),
        ('"云溪" “云帆 Pro”，「临浦」『江湾』', ["云溪", "云帆 Pro", "临浦", "江湾"]),
        ("'Tide' \"Blue, Grey\" O'Neil's", ["Tide", "Blue, Grey", "O'Neil's"]),
        ('"云溪、临浦', ["云溪", "临浦"]),
        ("“清泉”计划、云溪(集团)", ["“清泉”计划", "云溪(集团)"]),
        ("(停水|断水) 爆管/漏水 OR A/B", ["停水", "断水", "爆管", "漏水", "A/B"]),
        ('("停水"|"断水")', ["停水", "断水"]),
        ("云帆 15 维生素 C、A 股", ["云帆 15", "维生素 C", "A 股"]),
        ("Café Été\u3000Tide  Moon, Inc.", ["Café Été", "Tide", "Moon, Inc."]),
        (' 、"" ', []),
    ],
)
def test_a_list_is_split_as_it_was_meant(typed, words):
    assert words_of(typed) == words


@given(
    st.lists(st.text("云溪aB1 ,、|/()\"“”'", min_size=1).map(str.strip).filter(bool), unique=True)
)
def test_saved_words_come_back_from_the_form_unchanged(words):
    assert words_of(text_of(words)) == words
