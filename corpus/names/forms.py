"""Joins the short and long forms of a name, but only where they can hardly be two names.

A likeness is not enough: 中国银行 is not 中国人民银行, and 商务部 is not 美国商务部.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from corpus.names.chains import Kind
from corpus.text.folding import fold

_SHORTHAND = {
    "最高人民法院": "最高法",
    "最高法院": "最高法",
    "最高人民检察院": "最高检",
    "高级人民法院": "高院",
    "高级法院": "高院",
    "中级人民法院": "中院",
    "中级法院": "中院",
    "人民法院": "法院",
    "人民检察院": "检察院",
    "人民政府": "政府",
    "总领事馆": "总领馆",
    "卫生健康委员会": "卫健委",
    "卫生健康委": "卫健委",
    "卫生和计划生育委员会": "卫计委",
    "卫生计生委": "卫计委",
    "互联网信息办公室": "网信办",
    "发展和改革委员会": "发改委",
    "发展改革委": "发改委",
    "•": "·",
    "・": "·",
    " ": "",
}
_LONGHAND = re.compile("|".join(_SHORTHAND))
_LEGAL_FORM = re.compile("(?<=..)(?:集团)?(?:股份)?(?:有限)?(?:责任)?(?:公司|集团)$")
# What a Chinese text may leave unsaid: a ministry's own country, and a city's province.
_UNDERSTOOD = re.compile(
    "^(?:中国|我国|中华人民共和国)(?=..(?:部|总[局署])$|.{1,2}监会$)|^.{2,3}省(?=.{2,3}市.)"
)
_TRADE = re.compile("(?<=..)(?:通讯|科技|技术|汽车|控股|股份|电子|电器|出行)$")
_RANK = re.compile("(?<=..)(?:省|市|县|特别行政区)")
# How often a long form must be used to take over a short one.
_SHARE_OF_RIVALS = 0.9
_SHARE_OF_SURNAME = 0.1
_SHARE_OF_CUT_NAME = 0.5
_NEVER_ENDS_A_NAME = "说称等的在也还"

Name = tuple[str, Kind]


def completed(uses: Sequence[tuple[str, str]]) -> list[str]:
    """Each name, from itself and the character after it in its text.

    The tagger may stop one character early. It did if nearly every use of a name goes on with the
    same character, and it often takes the two together for a name.
    """
    names, pairs = Counter(name for name, _ in uses), Counter(uses)

    def is_cut(name: str, after: str) -> bool:
        return (
            after not in _NEVER_ENDS_A_NAME
            and pairs[name, after] >= _SHARE_OF_RIVALS * names[name]
            and names[name + after] >= _SHARE_OF_CUT_NAME * names[name]
        )

    return [name + after if is_cut(name, after) else name for name, after in uses]


def full_forms(uses: Iterable[Name]) -> dict[str, Name]:
    """Each name's longest form and its kind, from every use of a name in some texts.

    The tagger sees one sentence at a time, so the kind is put to the vote. The surname of
    someone who is named in full, as 艾玛·霍恩, is a person whatever the vote.
    """
    votes: defaultdict[str, Counter[Kind]] = defaultdict(Counter)
    for name, kind in uses:
        votes[name][kind] += 1
    spellings: defaultdict[Name, list[str]] = defaultdict(list)
    people = (name for name, kinds in votes.items() if kinds.most_common(1)[0][0] == "person")
    surnames = {_spelling(name, "person").partition("·")[2] for name in people}
    for name, kinds in votes.items():
        kind = "person" if fold(name) in surnames else kinds.most_common(1)[0][0]
        spellings[_spelling(name, kind), kind].append(name)
    counts = {key: sum(votes[name].total() for name in names) for key, names in spellings.items()}
    longer: defaultdict[Name, Counter[Name]] = defaultdict(Counter)
    for spelling, kind in spellings:
        for short in _short_forms(spelling, kind):
            if short != spelling:
                longer[short, kind][spelling, kind] = counts[spelling, kind]
    full: dict[str, Name] = {}
    for key, names in spellings.items():
        meant = _meant(key, counts[key], longer[key])
        full |= dict.fromkeys(names, (max(spellings[meant], key=len), key[1]))
    return full


def _meant(short: Name, uses: int, longer: Counter[Name]) -> Name:
    """A surname that fills the news seldom means the one relative who is named in full."""
    for long, count in longer.most_common(1):
        is_rare = short[1] == "person" and count < _SHARE_OF_SURNAME * uses
        if count >= _SHARE_OF_RIVALS * longer.total() and not is_rare:
            return long
    return short


def _spelling(name: str, kind: Kind) -> str:
    short = _LONGHAND.sub(lambda long: _SHORTHAND[long[0]], fold(name)).strip("《》")
    return _UNDERSTOOD.sub("", _LEGAL_FORM.sub("", short)) if kind == "organisation" else short


def _short_forms(spelling: str, kind: Kind) -> Iterator[str]:
    if kind == "person":
        yield spelling.rpartition("·")[2]
    else:
        yield _RANK.sub("", spelling)
    if kind == "organisation":
        yield _TRADE.sub("", spelling)
