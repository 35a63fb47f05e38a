"""Who speaks in an attribution: the subject of its verb, or whoever that subject points back to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import rjieba

from corpus.names import Kind, Span
from corpus.statements.attributions import Attribution

_TIME = (
    r"(?:当地时间|北京时间|[今昨前去本上当次近日早此][日天年月周晚晨早前后]|周[一二三四五六日]|[上中下]午|凌晨|晚间?"
    r"|早些时候|稍早|\d[\d ]*[年月日号时点分]|\([^()]*\)| )"
)
_ADVERB = (
    "(?:同时|随后|最后|进一步|[再多两三四]次|曾经?|一度|明确|正式|公开|特别|当庭"
    "|已经?|[还也则却又亦就并均都更])"
)
_DATELINE = "[^,]*?(?:[日网社报]电(?![视影话子])|(?<![通腾])讯(?=[ (])|[报网社)]讯|】)"
_OPENING = re.compile(
    rf"(?:{_DATELINE}|{_TIME}|{_ADVERB}|[)】▲]|不过|但是?|而且?|此外|另外?|对此|因此|[此本]次|正如|其中|根?据|按照)*"
)
# What follows the subject: a preposition, a time, an adverb or another verb.
_AFTER_SUBJECT = re.compile(
    rf"在|于|向|以(?![及色前太])|对(?!外[经贸])|给|接受|通过|透过|出席|会见|针对|受访|发[布表出文微推]|回[应复答]|官[网微]|官方[微网]"
    rf"|(?:处|的话)$|网站|微信|作证|爆料|点评|分析(?![师员人])|解释|补充|介绍"
    rf"|(?! |\(){_TIME}|{_ADVERB}"
)
_CITING = re.compile(
    "援引|引述|引用|(?<![数证依占收票])据|(?:记者|[^,]{0,12}?)从(?=.*(?:获悉|了解到)$)|^在(?=.*看来$)"
)
_PRONOUN = re.compile("(?<![其吉])[他她](?![们的人])")
_SAME_SOURCE = re.compile(
    "(?P<anyone>其|声明|博文|(?:这[位名]|该)\\w*(?:负责人|发言人|专员|官员|律师))"
    "|(?:该|这份|上述)?(?:报道|消息|声明|公告|通[报知]|报告|文章|官方|公司|集团|发言人)|该[院局部社行所]"
)
_A_REPORT = re.compile("报道|文章|统计")
_OUTLET = re.compile(
    "(?:[报网社刊]|新闻|媒体?|记者|电视台|央视|财经|之[声家]|周末|杂志|》|cnbc|cnn|bbc)$"
)
_UNNAMED = re.compile(
    "人士|网[友民]|记者$|消息|知情|有人|一[名位些家]|多[名位家]|不少|部分|媒体$|外媒|[港台美英日韩德法俄]媒|员工|居民"
)
# A person's father or lawyer is another speaker.
_RELATION = re.compile(
    "的?(?:家[属人]|[父母]亲?|[妻儿]子|丈夫|女儿|[男女]友|(?:辩护|代理)(?:律师|人)|团队|方面|工作室)|的律师"
)
_SURNAME_AND_TITLE = re.compile(
    r"(\w)(?:(?P<profession>律师|教授|医生|老师|警官|副?(?:主任|[局院校园所]长))|先生|女士|师傅|爸爸|妈妈|某+)$"
)
_TITLE_AND_NAME = re.compile(
    r"(?:ceo|总[监裁理统]|顾问|创始人|主[任管席]|[局部院事]长|发言人|教授|律师|家属"
    r"|分析师|工程师|研究员|专家|经理|书记|负责人) ?"
    r"(\w{2,3}|\w+(?:[·・•]\w+)+|[a-z]+ [a-z]+)(?:\([a-z .-]+\))? *$"
)
_BODY = re.compile(
    r"[\w· ]{2,20}(?:[部局院厅委署办会社网报台所馆校]|公司|集团|银行|证券|大学|政府|中心"
    r"|新闻|海关|酒店|汽车|科技|控股|股份|[警检军]方|之[声家])"
    r"|[a-z][a-z0-9 .&-]*[a-z0-9]"
)
_SIDE_OR_TITLE = re.compile("[中美俄日韩朝英法德印乌以巴伊欧]方|.{0,4}《[^《》]+》")
# Whoever holds these speaks for the body.
_OFFICE = re.compile(
    r"(?:相关|有关|新闻)?(?:负责人|发言人|方面|官方|官网|推特|网站|内部|最新|工作人员处?"
    r"|\([^()]*\))?的? *$"
)
_GENERIC = re.compile(
    "(?:当地|有关|相关|该)?(?:[警检军校院官]方|政府|法院|公司|(?:公安)?部门|海关|人民法院|法庭"
    "|调查组|律师事务所|报告|专家|《(?:通[告知报]|意见|报告|办法|方案)》)"
)
_BREAK = re.compile("[的、和与及()]")
_FOREIGN_SPELLING = re.compile(r"\([a-z .-]+\)?")
# jieba's classes of proper nouns, but for places.
_PROPER = {"nr", "nrt", "nrfg", "nt", "nz"}
_LONGEST_BRAND = 6
_LONGEST_TITLE = 3
# From the subject to a word that is also a noun, as in 据某局昨日发布的通报.
_LONGEST_REACH = 14
# Further on, 他 or 公告 too often means another than the last speaker.
_SENTENCES_REMEMBERED = 3
# Unless it is cited, as after 据, such a word is a dateline or an act of publishing.
_NEEDS_CITING = ("消息", "发布", "数据", "统计")
# Their subject only hears. Whoever speaks follows 从 or 据.
_LEARNING = ("获悉", "了解到")
_MINISTRY = re.compile(r"\w{2}部")
_FOREIGN = "(?:[美英法德韩俄泰]国?|日本|俄罗斯|印度|伊朗|澳大利亚|加拿大)"
# With no subject at all, only these say that the last speaker goes on.
_GOES_ON = re.compile(r"\s*(?:另?据|(?:同时|此外),?|[还并又])+")


@dataclass
class Speakers:
    """Reads one text's attributions in order, and remembers who has spoken."""

    bare: str
    _last: Span | None = None
    _last_cue: int = 0
    _people: list[Span] = field(default_factory=list)

    def of(self, attribution: Attribution, names: Sequence[Span]) -> Span | None:
        """`names` are those of its sentence and, where it `looks_back`, of the one before."""
        start, cue, cue_end = attribution.start, attribution.cue, attribution.cue_end
        if self.bare.count("。", self._last_cue, start) > _SENTENCES_REMEMBERED:
            self._last = None
        clauses = self._clauses(start, cue)
        lead, verb = self.bare[clauses[-1][0] : cue], self.bare[cue:cue_end]
        if cue == cue_end:
            turn = Span(cue - len(lead.lstrip()), cue, "person")
            speaker = turn if turn in names else None
        elif (verb in _NEEDS_CITING and not _is_cited(lead)) or (
            verb in _LEARNING and not _CITING.search(self.bare[start:cue_end])
        ):
            return None
        else:
            speaker = self._subject(attribution, clauses, names)
        if speaker and self._may_be_foreign(speaker):
            speaker = None
        if speaker or attribution.is_plain:
            self._last, self._last_cue = speaker, cue
        if speaker and speaker.kind == "person":
            self._people.append(speaker)
        return speaker

    def _may_be_foreign(self, speaker: Span) -> bool:
        """After 美国商务部, a bare 商务部 may be either country's. 新闻发言人 is China's title."""
        name = self.bare[speaker.start : speaker.end]
        return bool(
            _MINISTRY.fullmatch(name)
            and not self.bare.startswith("新闻发言人", speaker.end)
            and re.search(_FOREIGN + name, self.bare[: speaker.start])
        )

    def _clauses(self, start: int, end: int) -> list[tuple[int, int]]:
        stops = [at for at in range(start, end) if self.bare[at] in ",;:"]
        return list(zip([start, *(at + 1 for at in stops)], [*stops, end], strict=True))

    def _subject(
        self, attribution: Attribution, clauses: list[tuple[int, int]], names: Sequence[Span]
    ) -> Span | None:
        """A clause without a subject shares that of a clause before it."""
        cue = attribution.cue
        for clause in reversed(clauses):
            is_own = clause == clauses[-1]
            start, end = self._subject_phrase(*clause, attribution.cue_end if is_own else 0, names)
            phrase = self.bare[start:end].strip()
            if _PRONOUN.match(phrase):
                return self._person_before(attribution, start, names)
            if same := _SAME_SOURCE.fullmatch(phrase):
                is_nearer = any(attribution.start <= each.start < start for each in names)
                if is_own and len(clauses) > 1 and (is_nearer or phrase == "其" or not self._last):
                    continue
                return self._last if same["anyone"] or self._last_may_issue(phrase) else None
            if is_own and (beside := self._beside_the_verb(cue, names)):
                return beside
            if speaker := self._named(start, end, names):
                if not is_own and speaker.start > start and _is_predicate(phrase):
                    continue  # It is that verb's object.
                if not is_own and _ends_in_a_verb(self.bare[start : speaker.start]):
                    return None  # So is this, and the subject has no name.
                return (
                    speaker if attribution.is_plain or cue - speaker.end <= _LONGEST_REACH else None
                )
            if _UNNAMED.search(phrase) or _GENERIC.fullmatch(phrase):
                return None
            if is_own and phrase and not (attribution.is_plain and _is_predicate(phrase)):
                return None
            if not is_own and _has_a_subject(phrase):
                return None
        verb = self.bare[cue : attribution.cue_end]
        if _A_REPORT.match(verb) and not self._last_may_issue(verb):
            return None
        return self._last if _GOES_ON.fullmatch(self.bare, attribution.start, cue) else None

    def _last_may_issue(self, document: str) -> bool:
        """A notice is a body's, but a news report is only an outlet's."""
        if not self._last or self._last.kind != "organisation":
            return False
        name = self.bare[self._last.start : self._last.end]
        return is_an_outlet(name) or not _A_REPORT.search(document)

    def _subject_phrase(
        self, start: int, end: int, cue_end: int, names: Sequence[Span]
    ) -> tuple[int, int]:
        def in_a_name(at: int) -> bool:
            return any(each.start <= at < each.end for each in names)

        if citing := _CITING.search(self.bare[start : max(end, cue_end)]):
            start += citing.end()
        opening = _OPENING.match(self.bare, start, end)
        start = opening.end() if opening else start
        start = min([start, *(each.start for each in names if each.start < start < each.end)])
        stops = (each.start() for each in _AFTER_SUBJECT.finditer(self.bare, start, end))
        return start, next((at for at in stops if not in_a_name(at)), end)

    def _named(self, start: int, end: int, names: Sequence[Span]) -> Span | None:
        within = [each for each in names if start <= each.start and each.end <= end]
        if person := self._person(start, end, within):
            return person
        if _UNNAMED.search(self.bare, start, end):
            return None
        return self._body(start, end, within)

    def _person(self, start: int, end: int, names: Sequence[Span]) -> Span | None:
        person = _last_of(names, "person") or (None if names else self._listed_name(start, end))
        titled = _SURNAME_AND_TITLE.search(self.bare, start, end)
        if titled and titled.start() == (person.start if person else start):
            known = (each for each in reversed(self._people) if self.bare[each.start] == titled[1])
            as_written = Span(titled.start(), end, "person")
            return next(known, as_written) if titled["profession"] else as_written
        for each in reversed(self._people):
            if self.bare.endswith(self.bare[each.start : each.end], start, end):
                return Span(end - (each.end - each.start), end, "person")
        after_title = _TITLE_AND_NAME.search(self.bare, start, end)
        if after_title and not (person and person.end == end) and _looks_personal(after_title[1]):
            return Span(*after_title.span(1), "person")
        if not person or person.end - person.start < 2:
            return None
        if relation := _RELATION.match(self.bare, person.end, end):
            return person._replace(end=relation.end())
        rest = _FOREIGN_SPELLING.sub("", self.bare[person.end : end])
        is_title = len(rest) <= _LONGEST_TITLE and not rest.startswith("的")
        is_modified = self.bare.endswith("的", start, person.start)
        return person if is_title or (_is_predicate(rest) and not is_modified) else None

    def _listed_name(self, start: int, end: int) -> Span | None:
        """A full name that jieba knows and the tagger missed. Its shorter ones are often words."""
        word, tag = next(iter(rjieba.tag(self.bare[start:end])), ("", ""))
        is_name = tag.startswith("nr") and len(word) > 2
        return Span(start, start + len(word), "person") if is_name else None

    def _body(self, start: int, end: int, names: Sequence[Span]) -> Span | None:
        office = _OFFICE.search(self.bare, start, end)
        end = office.start() if office else end
        names = [each._replace(end=min(each.end, end)) for each in names if each.start < end - 1]
        if _is_a_body(self.bare[start:end], names):
            return Span(start, end, "organisation")
        body = _last_of(names, "organisation")
        if not body or _GENERIC.fullmatch(self.bare, body.start, body.end):
            return None
        adjoining = (each for each in names if each.end == body.start and each.kind != "person")
        return body._replace(start=next(adjoining, body).start)

    def _beside_the_verb(self, cue: int, names: Sequence[Span]) -> Span | None:
        """As in 在发布会上张三表示, where no pause follows the opening phrase."""
        for each in names:
            if (
                each.end == cue
                and each.kind == "person"
                and self.bare[each.start - 1] in "上中时后"
            ):
                return each
        return None

    def _person_before(
        self, attribution: Attribution, pronoun: int, names: Sequence[Span]
    ) -> Span | None:
        last = self._last if self._last and self._last.kind == "person" else None
        if last and last.start >= attribution.before:
            return last
        for clause in reversed(self._clauses(attribution.before, pronoun)):
            subject = self._named(*self._subject_phrase(*clause, 0, names), names)
            if subject and subject.kind == "person":
                return subject
        return last


def looks_back(bare: str, attribution: Attribution) -> bool:
    return bool(_PRONOUN.search(bare, attribution.start, attribution.cue))


def is_an_outlet(folded_name: str) -> bool:
    return bool(_OUTLET.search(folded_name))


def _last_of(names: Sequence[Span], kind: Kind) -> Span | None:
    return next((each for each in reversed(names) if each.kind == kind), None)


def _is_cited(lead: str) -> bool:
    return "据" in lead or lead.endswith(("发布", "的"))


def _looks_personal(phrase: str) -> bool:
    """Anything but a verb's phrase or one common word, such as 助理."""
    tags = [tag for _, tag in rjieba.tag(phrase)]
    return tags[0].startswith("nr") or (len(tags) > 1 and not _is_predicate(phrase))


def _is_predicate(phrase: str) -> bool:
    return bool(rjieba.tag(phrase)[0][1] in ("v", "d", "p", "c"))


def _has_a_subject(clause: str) -> bool:
    """A noun and then a verb, as in 舆论指向了, and no mere time, as in 事故发生后."""
    tags = [tag for _, tag in rjieba.tag(clause)]
    return "v" in tags and tags[0] == "n" and tags[-1] != "f" and not clause.endswith("时")


def _ends_in_a_verb(phrase: str) -> bool:
    tags = [tag for word, tag in rjieba.tag(phrase) if word not in "了到"]
    return tags[-1:] in (["v"], ["p"])


def _is_a_body(phrase: str, names: Sequence[Span]) -> bool:
    """Whether all of it names one. 杭州警方 does, and 当地警方 does not."""
    if len(phrase) < 2 or _GENERIC.fullmatch(phrase) or _BREAK.search(phrase):
        return False
    if _SIDE_OR_TITLE.fullmatch(phrase):
        return True
    tags = [tag for _, tag in rjieba.tag(phrase)]
    if "p" in tags:
        return False
    is_proper = not _PROPER.isdisjoint(tags)
    if _BODY.fullmatch(phrase) and "v" not in tags[1:-3]:
        is_named = is_proper or bool(names) or "ns" in tags or phrase.isascii()
        return is_named and (tags[0] != "v" or len(phrase) <= _LONGEST_BRAND)
    return tags in (["nt"], ["nz"]) and not names
