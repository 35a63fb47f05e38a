"""Correcting what an article or its story says of one subject, and taking that back."""

from corpus.errors import InputError, NotFound
from corpus.mentions import Risk, Role
from corpus.tone import Tone
from engine.records import Records
from engine.store import Store
from indexer.stories.lookups import lookup, story_of
from indexer.stories.reach import Reach, Scope, names_for, release
from indexer.subjects.records import MentionCorrection, corrected, find_subject, roster_of
from indexer.subjects.verdicts import Judgement
from indexer.writing.index_writer import IndexWriter
from indexer.writing.turns import write_turn
from phrases import say


def correct_mention(
    store: Store,
    subject_id: str,
    article_id: str,
    *,
    role: Role | None = None,
    tone: Tone | None = None,
    risk: Risk | None = None,
    scope: Scope = "article",
) -> None:
    """What is not given stays as it is. A risk makes the tone negative."""
    if not (role or tone or risk):
        raise InputError(say("subject_error.nothing_corrected"))
    if risk and (tone := tone or "negative") != "negative":
        raise InputError(say("subject_error.risk_not_negative"))
    _judge_first(store, subject_id, article_id, scope)
    with write_turn(store) as writer:
        story = story_of(store, article_id)
        earlier = corrections_of(store, subject_id, article_id, story)
        new = MentionCorrection(
            id=str(writer.turn),
            subject=subject_id,
            role=role,
            tone=tone,
            risk=risk,
            scope=scope,
            articles=names_for(store, article_id, story, scope),
            turn=writer.turn,
        )
        result = corrected(_guess(writer, subject_id, article_id), [*earlier, new]).verdict
        if tone and result.tone != tone:
            raise InputError(say("subject_error.tone_of_homonym"))
        writer.confirm_sole_writer()
        Records(store, MentionCorrection).put(new)
        for each in earlier:
            if each.scope == scope and each.stated.keys() <= new.stated.keys():
                _end(store, each, story)
        writer.regroup(new.articles)


def take_back_mention(
    store: Store, subject_id: str, article_id: str, scope: Scope = "article"
) -> None:
    """Corrections of the other scope stay. Where there is none to take back, nothing changes."""
    with write_turn(store) as writer:
        find_subject(store, subject_id)
        story = story_of(store, article_id)
        writer.confirm_sole_writer()
        for each in corrections_of(store, subject_id, article_id, story):
            if each.scope == scope:
                _end(store, each, story)
        writer.regroup([article_id])  # The write finds the story's other articles outdated.


def corrections_of(
    store: Store, subject_id: str, article_id: str, story: int
) -> list[MentionCorrection]:
    """Those that reach the article, the earliest first."""
    reaching = Reach.in_story(store, MentionCorrection, story).of_article(article_id, story)
    return [each for each in reaching if each.subject == subject_id]


def _judge_first(store: Store, subject_id: str, article_id: str, scope: Scope) -> None:
    """In a turn of its own, so that a monitor can tell what the correction has changed."""
    judged = {"range": {"judged_in": {"gte": find_subject(store, subject_id).turn}}}
    story, waits = story_of(store, article_id), {"bool": {"must_not": judged}}
    found = lookup(store.engine, store.index("articles"), "story", [story], ["id"], waits)
    if ids := [each["id"] for each in found if scope == "story" or each["id"] == article_id]:
        with write_turn(store) as writer:
            writer.regroup(ids)


def _guess(writer: IndexWriter, subject_id: str, article_id: str) -> Judgement:
    subject = find_subject(writer.store, subject_id)
    (judged,) = roster_of(writer.store).judge(writer.articles([article_id]))
    if subject.id not in judged.judgements:
        raise NotFound(say("subject_error.not_mentioned", id=article_id, name=subject.name))
    return judged.judgements[subject.id]


def _end(store: Store, correction: MentionCorrection, story: int) -> None:
    if correction.scope == "story":
        release(store, correction, story)
    else:
        Records(store, MentionCorrection).remove(correction.id)
