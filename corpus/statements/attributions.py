"""Where a text reports speech: the words that introduce it, and what was said."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# These report speech wherever they stand. The others are also nouns, or take an ordinary object,
# and so report it only before a pause.
_SAYING = (
    "表示(?!感谢|欢迎|祝贺|关[切注]|满意|慰问|哀悼|赞[赏同])|(?<![被我若])认为|指出|强调|宣布|透露|坦言|坦承|直言|重申"
    "|[声坚宣辩]称|呼吁|敦促|承认|证实|写道|说[道到过]|(?<=的话)说"
    "|(?<![来小据听传虽以是再学话如着般际单确解演游诉劝不都理点会你我])说(?![明法服话是了的不得起出来着好完什实白])"
    "|(?<![名简俗号堪被职统昵之对下人据全相合并也或可著自所])(?<!有报)称(?![为号之赞呼作得谓重职霸])"
    "|(?<=[又则并还,他她方局院])指(?![出数标导挥定示南引控责令的点派向纹甲])"
    "|告诉[^,:。]{0,12}?(?:记者|新闻|媒体|[报网社刊者们经])(?=[,:])|告诉记者"
)
_BEFORE_A_PAUSE = (
    "介绍|通报|报道|消息|显示|回应|回复|答复|解释|分析|回忆|提到|谈到|提出|发布|公告|声明|建议|提醒|警告"
    "|披露|官宣|补充|预计|预测|要求|承诺|确认|表态|批评|质疑|形容|感慨|感叹|反映|获悉|了解到|统计|数据|看来|指|分享"
)
_CUE = re.compile(
    f"(?:{_SAYING})(?![的了,: ]*(?:称|说|表示|指出))"
    f"|(?:{_BEFORE_A_PAUSE})道?(?= ?[,:。“「])(?!,(?:公告|声明|通报)?(?:称|表示))"
    "|(?<![的被以])要求(?![的是,。])"
)
# Without one of these, a demand or a guess would read as a fact.
_PART_OF_THE_SENSE = re.compile("要求|呼吁|敦促|建议|承诺|批评|质疑|警告|提醒|预计|预测")
# Here the word is a noun, and what follows is the writer's own.
_AS_A_NOUN = re.compile(
    "(?:[作做]出了?(?:回应|答复|解释),|(?:按|根据|(?<![回响反相供])应)[^,]*要求.|接到\\w{2}称.)$"
)
_A_MODIFIER = re.compile("的(?!确)")
_ANOTHER_SPEAKS = re.compile(f";(?=[^;,]{{4,}}(?:{_SAYING}),)")
_QUOTATION = re.compile(r'“[^“”\n]*”|「[^「」\n]*」|"[^"\n]*"')
_SENTENCE = re.compile(r"[^。!?\n]+[。!?]*")
_INTERVIEW_TURN = re.compile(r" *[\w·]{2,10}(?=:)")
_PAUSE = re.compile("[,: ]*")
_QUOTED, _QUOTED_END = "\x01", "\x02"
_SPOKEN_FIRST = re.compile(f'[ ]*([“「"]{_QUOTED}{{4,}}[{_QUOTED}{_QUOTED_END}][”」"]),?')
_ENDS_IN_QUOTATION = re.compile(f'(?<={_QUOTED_END}[”」"])')
_SHORTEST_SAID = 3
# How far before its verb a speaker is looked for. It also bounds the work on unpunctuated text.
_LONGEST_LEAD = 120
_IS_PLAIN_SPEECH = re.compile(_SAYING).match


class Attribution(NamedTuple):
    """Offsets into the text."""

    before: int
    """Where the sentence before begins, in which a pronoun's person may be named."""
    start: int
    cue: int
    cue_end: int
    """The verb of speech. An interview's `name:` has none, so the two are equal."""
    said: list[tuple[int, int]]
    is_plain: bool
    """Whether the verb can mean nothing but speech."""


def without_quotations(folded: str) -> str:
    """As long as the text, with what is quoted blanked, so that its verbs and stops are unseen."""

    def blank(quotation: re.Match[str]) -> str:
        text = quotation[0]
        if len(text) == 2:
            return text
        last = _QUOTED_END if text[-2] in "。!?…" else _QUOTED
        return text[0] + _QUOTED * (len(text) - 3) + last + text[-1]

    return _QUOTATION.sub(blank, folded)


def attributions_in(bare: str) -> Iterator[Attribution]:
    """In order, from a text that has been through `without_quotations`."""
    before = 0
    quoted: tuple[int, int] | None = None
    for start, end in _sentences(bare):
        lead = start
        if spoken := _SPOKEN_FIRST.match(bare, start, end):
            if not bare[spoken.end() : end].strip("。 "):
                quoted = spoken.span(1)
                continue
            if spoken[0].endswith(","):
                quoted, lead = spoken.span(1), spoken.end()
        if quoted and "\n" in bare[quoted[1] : start]:
            quoted = None
        for cue, cue_end in _cues(bare, lead, end):
            reach, is_plain = cue - _LONGEST_LEAD, bool(_IS_PLAIN_SPEECH(bare, cue))
            said = [each for each in (quoted, _said_after(bare, cue, cue_end, end)) if each]
            if said and not _AS_A_NOUN.search(bare, max(lead, reach), cue_end + 1):
                yield Attribution(
                    max(before, reach), max(lead, reach), cue, cue_end, said, is_plain
                )
        before, quoted = start, None


def _said_after(bare: str, cue: int, cue_end: int, end: int) -> tuple[int, int] | None:
    pause = _PAUSE.match(bare, cue_end, end)
    start = pause.end() if pause else cue_end
    if another := _ANOTHER_SPEAKS.search(bare, start, min(end, start + _LONGEST_LEAD)):
        end = another.start()
    if end - start < _SHORTEST_SAID or _A_MODIFIER.match(bare, cue_end):
        return None
    return cue if _PART_OF_THE_SENSE.fullmatch(bare, cue, cue_end) else start, end


def _sentences(bare: str) -> Iterator[tuple[int, int]]:
    for sentence in _SENTENCE.finditer(bare):
        start, end = sentence.span()
        if _QUOTED_END in sentence[0]:
            for stop in _ENDS_IN_QUOTATION.finditer(bare, start, end - 1):
                yield start, stop.start()
                start = stop.start()
        yield start, end


def _cues(bare: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    opens_a_line = start == 0 or bare[start - 1] == "\n"
    if opens_a_line and (turn := _INTERVIEW_TURN.match(bare, start, end)):
        yield turn.end(), turn.end()
    yield from (cue.span() for cue in _CUE.finditer(bare, start, end))
