"""The catalogue has every phrase that the source can ask for, in both languages, and no other."""

import ast
import re
from functools import cache
from itertools import product
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest
from jinja2 import Environment, nodes
from pydantic_core.core_schema import ErrorType

from accounts.audit import Outcome
from accounts.callers import Role
from corpus import questions
from corpus.reprints import decisions
from corpus.review.stages import StageKind
from corpus.tone.labels import Tone, ToneBy
from engine.jobs import JobStatus
from indexer.files import ARTICLE_COLUMNS
from indexer.files.options import ReadOptions
from indexer.history import recording
from indexer.history import records as history
from indexer.intake.sources import health, overview
from indexer.intake.sources.records import SourceKind
from indexer.stories.reach import Scope
from indexer.upkeep.backup import stored_kinds
from monitoring import changes
from monitoring.briefings import kept, schedules
from monitoring.reports.contents import Section
from outbound.channels import webhooks
from phrases import LANGUAGES, catalogue
from recommend.sources import ReasonKind
from search.analysis.timeline import Interval
from search.paging import suggesting
from search.query import criteria, doubts
from search.query.rewrites import Reason
from workbench.pages.shared import forms, language, rendering
from workbench.pages.shared.rendering import STATIC
from workbench.permissions import PERMISSIONS

ROOT = Path(__file__).parents[2]
TEMPLATES = STATIC.with_name("templates")
MESSAGES = catalogue()
MODULES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for package in ROOT.glob("*/__init__.py")
    if package.parent.name not in ("tests", "benchmarks")
    for path in package.parent.rglob("*.py")
}
SOURCE = MODULES.values()
CALLS = [
    (name, node)
    for name, text in MODULES.items()
    for node in ast.walk(ast.parse(text))
    if isinstance(node, ast.Call)
]
QUERY_FAULTS = [
    *{code for text in SOURCE for code in re.findall(r'query_error\(\s*"(\w+)"', text)},
    *("unclosed_parenthesis", "missing_keyword", "unclosed_quote"),
]


def in_source(pattern):
    return {found for text in SOURCE for found in re.findall(pattern, text)}


def but(choices, *never_shown):
    return set(get_args(choices) or choices) - set(never_shown)


ERRORS = ["input", "upgrading", *(f"query_{code}" for code in QUERY_FAULTS)]
COUNTS = changes._IMPORT_COUNTS
JOBS = [*in_source(r'\bJob\(\s*"(.+?)"'), "kafka-articles", "kafka-events"]
ACTIONS = in_source(r'\bchanging\(\s*[^,"]+,\s*"(\w+)"') | {
    each.action for each in PERMISSIONS.values() if each.action
}
EVERY_OPTION = ReadOptions("UTC", "utf-8", "csv", {"a": "id"}, "ymd", "now", True, True, "a")

# What can stand in the blank of a key that a template builds. Take it from the value's own type.
CHOICES = {
    "advice.{}": [
        *but(ERRORS, "input"),
        *(kind for n, kind in rendering._KINDS.items() if n >= 500),
    ],
    "audit.{}": Outcome,
    "audit_count.{}": [*COUNTS, *in_source(r"change\.(?:count|total)\((?:\w+=[^,\n]+, )?(\w+)=")],
    "audited.{}": ACTIONS,
    "briefing.state_{}": kept.State,
    "briefing.{}": schedules.Every,
    "channel.{}": [*get_args(webhooks.Format), "email"],
    "correction.by_{}": [*get_args(Scope), *get_args(ToneBy)],
    "decisions.{}": decisions.Kind,
    "decisions.{}_moved": decisions.Kind,
    "decisions.{}_stayed": decisions.Kind,
    "dedup.{}": criteria.Dedup,
    "done.{}": [
        *("password", "reset", "role", "signout"),
        *("rules", "channel", "test", "schedule", "subject", "report", "accepted", "letterhead"),
    ],
    "doubt.{}": doubts.Code,
    "error.{}": [*ERRORS, *rendering._KINDS.values()],
    "field.{}": [*ARTICLE_COLUMNS.names, "extra"],
    "filter.{}": criteria.FILTERS,
    "filter_hint.{}": criteria.CHOICES,
    "flag.{}": criteria.Flag,
    "health.{}": ["green", "yellow", "red"],
    "history.{}": but(history.State, "finished"),
    "import.{}": [*COUNTS, "running", "waiting"],
    "import_state.{}": but(history.State, "finished"),
    "interval.{}": Interval,
    "job.{}": JOBS,
    "job_purpose.{}": JOBS,
    "job_state.{}": JobStatus.model_fields["state"].annotation,
    "kind.{}": but(stored_kinds(), "articles"),
    "monitor.{}": forms.LISTS,
    "names.find_{}": criteria.Label,
    "outlets.{}": ["saved", "removed", "loaded", "shipped", "overridden", "added"],
    "question_view.{}": but(questions.View, "results"),
    "read_option.{}": [*recording._stated(EVERY_OPTION), True, False],
    "reason.{}": ReasonKind,
    "report_text.{}": Section,
    "role.{}": Role,
    "role_may.{}": Role,
    "signin.wrong_{}": in_source(r'\bwrong="(\w+)"'),
    "sort.{}": criteria.Sort,
    "source_fault.{}": health.Fault,
    "source_kind.{}": SourceKind,
    "source_state.{}": overview.State,
    "sources.{}": in_source(r'_page\(.*error, "(not_\w+)"'),
    "stage.{}": StageKind,
    "story.{}_done": ["split", "apart", "merge", "undo"],
    "suggestion.{}": but(Reason, "filter"),
    "suggestion_filter.{}": [name for names in suggesting._FILTERS for name in names],
    "synonyms.{}": ["saved", "removed", "loaded"],
    "tone.{}": Tone,
    "way.{}": history.Way,
}

FILTER_VALUES = {f"{name}.{each}" for name, values in criteria.CHOICES.items() for each in values}
# Python looks these up by a field's name.
SECTIONS_BY_NAME = [
    *language._LABELLED,
    *criteria.CHOICES,
    "audit_word",
    "audited",
    *in_source(r'SECTION = "(\w+)"'),
    *in_source(r'columns_of\(\s*"(\w+)"'),
]
# A date names its month by number in Chinese, and by name in English.
CALENDAR = tuple(f"document_text.{each}" for each in ("month", "date", "day", "hour", "axis_"))
# Only commands, the JSON API and assistants run these.
OFF_THE_PAGES = re.compile(
    r"tingchao/|engine/node/|indexer/(upkeep/(backup|restore|dictionary)|tones/training)"
    r"|accounts/origins|recommend/(replay/|runners|settings|report|strategies)"
    r"|workbench/api/(articles|events)|workbench/assistant/"
)
MAKES_AN_ERROR = re.compile(
    r"super\(\).__init__|(?!NotImplemented)\w*(Error|Exception|Failed|Refused|Unavailable|Lost)"
    r"|NotFound|Forbidden|OverLimit|OutOfReach|NoText|DiskFull|Incom\w+"
)


def values_of(node, bound):
    """The texts that an expression can give. A part that only the running page knows is `{}`."""
    match node:
        case nodes.Const():
            return [node.value]
        case nodes.Concat():
            parts = product(*(values_of(part, bound) for part in node.nodes))
            return ["".join(map(str, each)) for each in parts]
        case nodes.CondExpr(expr2=nodes.Node()):
            return values_of(node.expr1, bound) + values_of(node.expr2, bound)
        case nodes.Or():
            return [*filter(None, values_of(node.left, bound)), *values_of(node.right, bound)]
        case nodes.Tuple() | nodes.List():
            return [value for item in node.items for value in values_of(item, bound)]
        case nodes.Filter(name="select" | "list"):
            return values_of(node.node, bound)
        case nodes.Name():
            return bound.get(node.name, ["{}"])
    return ["{}"]


def calls_of(name, tree):
    return [call for call in tree.find_all(nodes.Call) if getattr(call.node, "name", "") == name]


def names_bound_by(node, bound, tree):
    match node:
        case nodes.For(target=nodes.Name()):
            return {node.target.name: values_of(node.iter, bound)}
        case nodes.For(iter=nodes.Tuple()):
            columns = zip(node.target.items, *(row.items for row in node.iter.items), strict=True)
            return {name.name: values_of(nodes.List(cells), bound) for name, *cells in columns}
        case nodes.For():
            return {name.name: ["{}"] for name in node.target.items}
        case nodes.Macro(args=[first, *_]):
            given = [call.args[0] for call in calls_of(node.name, tree) if call.args]
            return {first.name: values_of(nodes.List(given), bound) or ["{}"]}
    return {}


def keys_below(node, bound, tree):
    bound = bound | names_bound_by(node, bound, tree)
    if isinstance(node, nodes.Call) and getattr(node.node, "name", "") == "t":
        yield from values_of(node.args[0], bound)
    for child in node.iter_child_nodes():
        if isinstance(child, nodes.Assign) and isinstance(child.target, nodes.Name):
            bound = bound | {child.target.name: values_of(child.node, bound)}
        yield from keys_below(child, bound, tree)


def keys_in(template):
    tree = Environment().parse(template)
    return set(keys_below(tree, {}, tree))


def filled(keys):
    choices = {key: get_args(each) or each for key, each in CHOICES.items()}
    return {key.format(each) for key in keys for each in choices.get(key) or ["{}"]}


def missing(keys):
    return filled(keys) - MESSAGES.keys()


@cache
def keys_in_templates():
    return set().union(*(keys_in(each.read_text("utf-8")) for each in TEMPLATES.rglob("*.html")))


def test_every_key_that_a_template_can_build_has_a_phrase():
    keys = keys_in_templates()
    assert missing(keys) == set(), "Add the phrase, or for a key with {} its CHOICES."
    assert CHOICES.keys() <= keys


def test_every_value_of_a_filter_has_a_phrase():
    assert "tone.negative" in FILTER_VALUES
    assert missing(FILTER_VALUES) == set()


def test_every_key_that_python_names_has_a_phrase():
    sections = "|".join({key.partition(".")[0] for key in MESSAGES})
    pages = "".join(each.read_text("utf-8") for each in TEMPLATES.parent.rglob("*.py"))
    named = set(re.findall(rf'"((?:{sections})\.(?!html")\w+)"', pages))
    named |= in_source(r'\bt\(\s*"(\w+\.\w+)"')
    assert {"time.days", "fault.other"} <= named
    assert missing(named) == set()


@pytest.mark.parametrize(
    ("template", "absent"),
    [
        ('{{ t("flag.none" if a else "flag.no") }}', "flag.no"),
        ('{% for a in ("none", "no") %}{{ t("flag." ~ a) }}{% endfor %}', "flag.no"),
        ('{% macro m(a) %}{{ t("flag." ~ a) }}{% endmacro %}{{ m("no") }}', "flag.no"),
        ('{{ t("triage." ~ unknown) }}', "triage.{}"),
    ],
)
def test_a_missing_key_is_noticed(template, absent):
    assert missing(keys_in(template)) == {absent}


def blanks(*wordings):
    return {name for each in wordings for _, name, _, _ in Formatter().parse(each) if name}


def test_both_languages_have_every_phrase_with_the_same_blanks():
    for key, wordings in MESSAGES.items():
        assert wordings.keys() - {"one", "terminal", "field"} == set(LANGUAGES), key
        chinese, english = (blanks(wordings[language]) for language in LANGUAGES)
        assert blanks(wordings.get("one", "")) <= english, key
        if re.match(r"\w+_error\.|file\.", key):  # The Chinese may leave out an id or a flag.
            assert chinese <= english | blanks(wordings.get("terminal", "")), key
        elif key != "document_text.numbered" and not key.startswith(CALENDAR):
            assert chinese == english, key


def test_a_page_about_a_file_names_no_flag():
    for key, wordings in MESSAGES.items():
        assert not (key.startswith("file.") and "--" in wordings["zh"] + wordings["en"]), key


def test_a_call_gives_exactly_the_values_that_its_phrase_takes():
    calls = [
        (call.args[0].value, {each.arg for each in call.keywords})
        for _, call in CALLS
        if getattr(call.func, "id", "") in ("say", "translate", "alert_text", "joined")
        and isinstance(call.args[0], ast.Constant)
        and re.fullmatch(r"\w+\.\w+", call.args[0].value)
    ]
    assert len(calls) > 200
    for key, given in calls:
        taken = blanks(*MESSAGES[key].values())
        assert None in given or given == taken, key


def test_every_phrase_is_used():
    """A code that Python builds, as in f"file.{kind}", counts where the source has its ending."""
    words = in_source(r"\w+") | in_source(r'"([\w ()-]+)"')
    stems = in_source(r'f"([\w.]+[._])\{') | {f"{each}." for each in SECTIONS_BY_NAME}
    endings = words | {stem + word for stem in stems if "." not in stem for word in words}
    built = {
        key
        for key in MESSAGES
        if any(key.startswith(stem) and key.removeprefix(stem) in endings for stem in stems)
    }
    used = filled(keys_in_templates()) | in_source(r"""["'](\w+\.\w+)["']""") | built
    used |= FILTER_VALUES
    unused = MESSAGES.keys() - used - {f"fault.{each}" for each in get_args(ErrorType)}
    assert not unused, " ".join(sorted(unused))


def test_no_error_that_a_page_can_show_is_plain_english():
    plain = [
        f"{name}:{call.lineno}"
        for name, call in CALLS
        if not OFF_THE_PAGES.match(name) and MAKES_AN_ERROR.fullmatch(ast.unparse(call.func))
        for argument in call.args
        if isinstance(argument, ast.Constant | ast.JoinedStr)
        and re.search("[a-z]{2} [a-z]+ ", ast.unparse(argument))
    ]
    assert plain == [], "Raise it with `say`."
