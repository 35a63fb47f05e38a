"""Entering a change in the audit log, in words that outlast what it changes.

No address is kept beyond its host, since any other part may be a secret. No headline is kept at
all, since it would outlive the article's deletion: it is looked up when the log is read.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress

from accounts import audit
from accounts.callers import COMMAND_LINE, Caller
from accounts.users import user_named
from corpus.article import headline_of
from corpus.errors import NotFound
from engine.records import Records
from engine.store import Store
from indexer.history.records import ImportRecord, find_import
from indexer.history.undoing import articles_standing, undo_import
from indexer.intake.sources.records import find_source
from indexer.stories.decision_records import Decision
from indexer.stories.flags import StoredAct
from indexer.subjects.records import Subject
from indexer.writing.blocklist import Block
from monitoring.channels import Channel
from monitoring.monitors import Monitor
from monitoring.reports.drafts import ReportDraft
from outbound import RequestFailed, Target
from search.query.outlets.entries import find_outlet
from search.query.synonyms.sets import SynonymSet

Details = dict[str, object]

ARTICLE_KEYS = ("article_id", "other_id", "article_ids", "ids", "id")
_ARTICLES_NAMED = 3
_IMPORT_COUNTS = ("new", "updated", "unchanged", "rejected", "blocked")


def changing(
    store: Store, action: str, caller: Caller = COMMAND_LINE, /, **details: object
) -> audit.Change:
    """Stores the entry. Act inside `with changing(...)`, which adds the outcome."""
    words: Details = {}
    for key, words_for in _WORDS_FOR.items():
        for value in _listed(details.get(key))[:1]:
            words |= words_for(store, value)
    if (tokens := _listed(details.get("token_id"))) and (user := user_named(store, caller.name)):
        words["label"] = next((each.label for each in user.tokens if each.id == tokens[0]), None)
    given = [each for key in ARTICLE_KEYS for each in _listed(details.get(key))]
    implied = _listed(words.pop("ids", None))
    ids = tuple(dict.fromkeys(given or implied))[:_ARTICLES_NAMED]
    if action != "import":  # Those are not there yet.
        words["outlet"] = _outlets(store, ids)
    details.pop("url", None)
    others = {key: value for key, value in details.items() if key not in words}
    return audit.Change(store, caller, action, words | others, ids)


def undo_counting(
    store: Store,
    import_id: str,
    change: audit.Change,
    on_step: Callable[[int], None] = lambda _: None,
) -> ImportRecord:
    """Undo an import, and tell the change how far that has got."""

    def counted(articles: int) -> None:
        if undo := find_import(store, import_id).undo:
            change.count(removed=undo.removed, restored=undo.restored)
        on_step(articles)

    if find_import(store, import_id).state == "undone":
        change.changed_nothing()
    return undo_import(store, import_id, change.by, counted)


def import_counts(report: object) -> dict[str, int]:
    """From any report of an import. A count of none is left out."""
    return {name: count for name in _IMPORT_COUNTS if (count := getattr(report, name, 0))}


def read_log(
    store: Store, size: int, by: str = "", action: str = "", before: str = ""
) -> list[audit.Entry]:
    """`audit.entries`, with the headlines of the articles that are still there."""
    found = audit.entries(store, size, by, action, before)
    ids = sorted({id_ for entry in found for id_ in entry.article_ids})
    stored = store.engine.get(store.index("articles"), ids, ["title", "content"]) if ids else {}
    headlines = {id_: headline_of(each["title"], each["content"]) for id_, each in stored.items()}

    def headed(entry: audit.Entry) -> audit.Entry:
        own = dict.fromkeys(headlines[id_] for id_ in entry.article_ids if id_ in headlines)
        return entry.but(details={"headline": " / ".join(own)} | entry.details) if own else entry

    return [*map(headed, found)]


def _listed(value: object) -> list[str]:
    """A request's fields have not been validated yet."""
    values = value if isinstance(value, list | tuple) else [value]
    return [each for each in values if isinstance(each, str) and each]


def _outlets(store: Store, ids: Sequence[str]) -> str:
    stored = store.engine.get(store.index("articles"), ids, ["source"]) if ids else {}
    return ", ".join(dict.fromkeys(each["source"] for each in stored.values() if each["source"]))


def _host(_: Store, url: str) -> Details:
    with suppress(RequestFailed):
        return {"host": Target.of(url.strip()).authority}
    return {}


def _monitor(store: Store, id_: str) -> Details:
    monitor = Records(store, Monitor).get(id_)
    return {"monitor": monitor.plan.name} if monitor else {}


def _report(store: Store, id_: str) -> Details:
    draft = Records(store, ReportDraft).get(id_)
    return {"name": draft.report.title} if draft else {}


def _channel(store: Store, id_: str) -> Details:
    if not (channel := Records(store, Channel).get(id_)):
        return {}
    to = channel.address
    return {"kind": to.kind, "recipients": ", ".join(to.recipients)} | _host(store, to.url)


def _note(store: Store, id_: str) -> Details:
    """Not its text, which its author may yet delete."""
    found = Records(store, StoredAct).get(id_)
    return {"ids": found.article_ids[:1]} if found else {}


def _source(store: Store, id_: str) -> Details:
    with suppress(NotFound):
        source = find_source(store, id_)
        host = _host(store, source.subscription.url) if source.subscription else {}
        return {"source": source.name} | host
    return {}


def _import(store: Store, id_: str) -> Details:
    if not (past := Records(store, ImportRecord).get(id_)):
        return {}
    when = f"{past.at.astimezone(store.zone):%Y-%m-%d %H:%M}"
    return {"file": past.name, "imported": when, "articles": articles_standing(store, id_)}


def _synonyms(store: Store, id_: str) -> Details:
    found = Records(store, SynonymSet).get(id_)
    return {"set": found.words} if found else {}


def _subject(store: Store, id_: str) -> Details:
    found = Records(store, Subject).get(id_)
    return {"subject": found.name} if found else {}


def _outlet(store: Store, id_: str) -> Details:
    with suppress(NotFound):
        return {"entry": find_outlet(store, id_).name}
    return {}


def _block(store: Store, id_: str) -> Details:
    block = Records(store, Block).get(id_)
    return {"field": block.field, "name": block.name} if block else {}


def _decision(store: Store, id_: str) -> Details:
    if not (decision := Records(store, Decision).get(id_)):
        return {}
    one_of_each_side = [*decision.layer.moved[:1], *decision.layer.stayed[:1]]
    return {"decision": decision.kind, "ids": one_of_each_side}


_WORDS_FOR: dict[str, Callable[[Store, str], Details]] = {
    "monitor_id": _monitor,
    "report_id": _report,
    "channel_id": _channel,
    "note_id": _note,
    "source_id": _source,
    "import_id": _import,
    "set_id": _synonyms,
    "subject_id": _subject,
    "outlet_id": _outlet,
    "block_id": _block,
    "decision_id": _decision,
    "url": _host,
}
