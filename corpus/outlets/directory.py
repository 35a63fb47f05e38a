"""Which outlet an article's source is, and so its tier and its platform."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StringConstraints

from corpus.text.folding import fold
from phrases import LANGUAGES, joined, say, translate

Tier = Literal[
    "central", "provincial", "local", "commercial", "trade", "overseas", "government", "social",
    "other",
]  # fmt: skip
Platform = Literal[
    "web", "print", "broadcast", "app", "weibo", "wechat", "video", "forum", "other"
]  # fmt: skip
Trait = Literal["tier", "platform"]
VALUES: dict[Trait, tuple[str, ...]] = {"tier": get_args(Tier), "platform": get_args(Platform)}

_ADDRESS = re.compile(r"(?:https?://)?((?:[a-z0-9-]+\.)+[a-z]{2,})\.?(?::\d+)?(?:[/?#]\S*)?")
# Without its www, www.gov.cn would claim every government's site.
_WWW = re.compile(r"^www\.(?!(?:gov|com|org|net|edu|co)\.\w+$)(?=.*\.)")
_BREAK = re.compile(r"\s*[_|:·•/(—–]\s*|\s+-\s*|(?<![a-z])-|-(?![a-z])|\s+")
_IDLE = re.compile(r"[\s《》“”\"]")
_ENDINGS: dict[str, Platform | None] = {
    **dict.fromkeys(("新闻客户端", "客户端", "app"), "app"),
    **dict.fromkeys(("官方微博", "微博"), "weibo"),
    **dict.fromkeys(("微信公众号", "官方微信", "公众号", "微信"), "wechat"),
    **dict.fromkeys(("新闻网", "官网", "网站", "网"), "web"),
    **dict.fromkeys(("电子版", "数字报"), "print"),
    "新闻": None,
}


def value_named(trait: Trait, word: str) -> str:
    """A tier or a platform, by its code or by its label in either language."""
    if word in VALUES[trait]:
        return word
    for value in VALUES[trait]:
        labels = (translate(f"{trait}.{value}", language) for language in LANGUAGES)
        if fold(word).strip() in (value, *map(fold, labels)):
            return value
    known = (say("outlet_error.choice", code=v, label=say(f"{trait}.{v}")) for v in VALUES[trait])
    choices = joined("site.separator", known)
    raise ValueError(say(f"outlet_error.unknown_{trait}", word=word[:50], choices=choices))


def host_in(text: str) -> str:
    """Of a domain or a link, and empty for anything else."""
    address = _ADDRESS.fullmatch(fold(text).strip())
    return address[1] if address else ""


def key_of_name(name: str) -> str:
    """What two spellings of one name have in common."""
    return _IDLE.sub("", fold(name))


def _domain(text: str) -> str:
    if not (host := host_in(text)):
        raise ValueError(say("outlet_error.domain", text=text))
    return _WWW.sub("", host)


def _telling(name: str) -> str:
    if not key_of_name(name):
        raise ValueError(say("outlet_error.no_name"))
    return " ".join(name.split())


def _each_once(texts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))


_Text = Annotated[str, StringConstraints(max_length=200)]
_Name = Annotated[_Text, AfterValidator(_telling)]
_Domain = Annotated[_Text, AfterValidator(_domain)]


class Listing(BaseModel):
    """What the directory says of one outlet."""

    name: _Name
    aliases: Annotated[tuple[_Name, ...], AfterValidator(_each_once)] = Field(
        default=(), max_length=100, description="Its other names."
    )
    domains: Annotated[tuple[_Domain, ...], AfterValidator(_each_once)] = Field(
        default=(), max_length=100, description="Each includes its subdomains."
    )
    tier: Annotated[Tier, BeforeValidator(lambda word: value_named("tier", str(word)))] = "other"
    platform: Annotated[
        Platform, BeforeValidator(lambda word: value_named("platform", str(word)))
    ] = "other"

    def claims(self) -> dict[str, str]:
        """Its names and domains, each by the key under which it is looked up."""
        return {key_of_name(each): each for each in (*self.domains, *self.aliases, self.name)}


class Placing(NamedTuple):
    """Where a source stands. One that is not listed is an outlet of its own."""

    outlet: str
    tier: Tier = "other"
    platform: Platform = "other"
    is_listed: bool = False


class Directory:
    def __init__(self, by_key: Mapping[str, Listing]) -> None:
        """The keys are those of `Listing.claims`."""
        self._by_key = by_key
        self.placing = lru_cache(maxsize=100_000)(self._placing)

    def _placing(self, source: str) -> Placing:
        for key, platform in _readings(source):
            if found := self._by_key.get(key):
                return Placing(found.name, found.tier, platform or found.platform, is_listed=True)
        return Placing(source)


def _readings(source: str) -> Iterator[tuple[str, Platform | None]]:
    """The keys that a source may be listed under, the most exact first."""
    yield key_of_name(source), None
    if labels := (host := host_in(source)) and host.split("."):
        yield from ((".".join(labels[at:]), None) for at in range(len(labels) - 1))
        return
    # A feed adds its section to the name: 云溪日报 - 要闻.
    folded = fold(source).strip()
    for end in (len(folded), *reversed([each.start() for each in _BREAK.finditer(folded)])):
        yield (key := key_of_name(folded[:end])), None
        for ending, platform in _ENDINGS.items():
            if key.endswith(ending):
                yield key.removesuffix(ending), platform


@cache
def shipped() -> tuple[Listing, ...]:
    text = Path(__file__).with_name("shipped.toml").read_text(encoding="utf-8")
    return tuple(
        Listing(
            name=name,
            aliases=tuple(each for each in others if not host_in(each)),
            domains=tuple(filter(host_in, others)),
            tier=tier,
            platform=platform,
        )
        for tier, platforms in tomllib.loads(text).items()
        for platform, outlets in platforms.items()
        for name, others in outlets.items()
    )
