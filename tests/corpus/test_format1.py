"""Format 1's bands are those that the released commit filed articles under."""

import json

import pytest

from benchmarks.released import checkout
from corpus.article import Article
from corpus.format1 import format1_sketch_of
from tests.released import run_released
from tests.searching import prose

_SCRIPT = """
import json, sys
from corpus.article import Article
from corpus.sketch import sketch_of
print(json.dumps([sketch_of(Article(**fields)).bands for fields in json.load(open(sys.argv[1]))]))
"""
ARTICLES = [
    {"title": "停水"},
    {"title": "雲溪市ＡＩ產業園今日開工", "content": "图"},
    {"title": "云溪停水", "content": "云溪停水了"},
    {"content": f"假的//@云溪网:{prose(1, 50)}//@北岭 : #停水# #通知 {prose(2)}[泪] 展开全文c"},
    {"content": "The Yunxi bridge opened on 3 March 𠀀𠀁 http://yunxi.example/a?b 2025"},
    {"title": "长文", "content": prose(3, 9000)},
]


@pytest.mark.slow
def test_bands_equal_the_releases(tmp_path):
    script, articles = tmp_path / "bands.py", tmp_path / "articles.json"
    script.write_text(_SCRIPT)
    articles.write_text(json.dumps(ARTICLES))
    released = json.loads(run_released(checkout(tmp_path / "release"), script, articles))
    assert [format1_sketch_of(Article(**fields)).bands for fields in ARTICLES] == released
