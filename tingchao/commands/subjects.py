"""Commands for subjects. `--subject` on a search is in `search_options.py`."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tingchao.commands.opening import current_service

if TYPE_CHECKING:
    from engine.store import Store
    from indexer.subjects.records import Subject
    from search.subjects.keeping import SubjectView

app = typer.Typer(
    name="subjects", help="Keep the firms, bodies and people you watch.", no_args_is_help=True
)

Called = Annotated[str, typer.Argument(metavar="SUBJECT", help="Its name or id.")]
Aliases = Annotated[
    list[str] | None,
    typer.Option("--alias", help="Add a short name, product or executive. May be repeated."),
]
Excluded = Annotated[
    list[str] | None,
    typer.Option("--exclude", help="Add a phrase that does not mean it. May be repeated."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the API's JSON.")]


@app.command()
def add(
    name: Annotated[str, typer.Argument(help="What articles call it.")],
    aliases: Aliases = None,
    excluded: Excluded = None,
) -> None:
    """Make a subject, print its id, and judge the stored articles that name it."""
    from corpus.mentions import Names
    from monitoring.changes import changing
    from search.subjects.keeping import create_subject

    service, names = current_service(), Names(name, tuple(aliases or ()), tuple(excluded or ()))
    with changing(service.store, "subject_add", **vars(names)):
        subject = create_subject(service, names)
    _finish_saving(service.store, subject)


@app.command("list")
def list_all(as_json: AsJson = False) -> None:
    """Print each subject's id, name and aliases, and how many articles wait to be judged."""
    from search.subjects.keeping import SubjectList, show_subjects
    from tingchao.terminal import printable

    subjects = show_subjects(current_service())
    if as_json:
        print(SubjectList(subjects=subjects).model_dump_json())
        return
    for each in subjects:
        names = map(printable, (each.name, ", ".join(each.aliases)))
        print(each.id, *names, each.pending, sep="\t")


@app.command()
def show(
    called: Called,
    wait: Annotated[bool, typer.Option("--wait", help="First judge what still waits.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a subject's names, and how far its articles are judged."""
    from corpus.mentions import ROLES
    from search.paging.results import on_latest
    from search.query.criteria import Search
    from search.subjects.keeping import show_subject
    from tingchao.terminal import printable, warn_if_partial

    service = current_service()
    subject_id = subject_called(service.store, called).id
    if wait:
        judge_with_progress(service.store)
    subject = show_subject(service, subject_id)
    if as_json:
        print(subject.model_dump_json())
        return
    roles = on_latest(
        service,
        Search(subject=subject.id),
        lambda ranking: [f"{ranking.changed(role=(each,)).total():,} {each}" for each in ROLES],
    )
    print(subject.id, printable(subject.name), sep="\t")
    lists = {"Aliases": subject.aliases, "Excluded": subject.excluded, "Mentions": roles}
    for label, texts in lists.items():
        print(f"{label}: {printable(', '.join(texts)) or 'none'}")
    warn_if_partial(subject.pending)


@app.command()
def change(
    called: Called,
    name: Annotated[str | None, typer.Option(help="In place of its name.")] = None,
    aliases: Aliases = None,
    excluded: Excluded = None,
    drop: Annotated[
        list[str] | None, typer.Option(help="Take out an alias or a phrase. May be repeated.")
    ] = None,
) -> None:
    """Change a subject's names, and judge its articles again. What you do not give stays."""
    from corpus.errors import InputError
    from corpus.mentions import Names
    from engine.editing import AsRead
    from monitoring.changes import changing
    from search.subjects.keeping import change_subject

    if name is None and not (aliases or excluded or drop):
        raise InputError("Give --name, --alias, --exclude or --drop.")
    service, dropped = current_service(), set(drop or ())
    old = subject_called(service.store, called)
    if unknown := dropped - {*old.aliases, *old.excluded}:
        raise InputError(f"{min(unknown)!r} is no alias or excluded phrase of {old.name!r}.")
    names = Names(
        old.name if name is None else name,
        (*(each for each in old.aliases if each not in dropped), *(aliases or ())),
        (*(each for each in old.excluded if each not in dropped), *(excluded or ())),
    )
    with changing(service.store, "subject_change", subject_id=old.id, **vars(names)):
        subject = change_subject(service, old.id, names, AsRead(old.version))
    _finish_saving(service.store, subject)


@app.command()
def delete(called: Called) -> None:
    """Delete a subject and its corrections. No article is deleted."""
    from monitoring.changes import changing
    from monitoring.monitors import delete_subject

    service = current_service()
    subject = subject_called(service.store, called)
    with changing(service.store, "subject_delete", subject_id=subject.id):
        delete_subject(service, subject.id)


@app.command()
def correct(
    called: Called,
    article_id: Annotated[str, typer.Argument(metavar="ARTICLE", help="An article's id.")],
    role: Literal["main", "section", "passing", "other"] | None = None,
    tone: Literal["negative", "neutral", "positive"] | None = None,
    risk: Annotated[
        Literal["safety", "quality", "legal", "finance", "people", "data", "reputation"] | None,
        typer.Option(help="It makes the tone negative."),
    ] = None,
    story: Annotated[
        bool, typer.Option("--story", help="The article's whole story, with its later copies.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take corrections back.")] = False,
) -> None:
    """Correct what an article says of one subject, and print the mention."""
    from corpus.errors import InputError
    from indexer.stories.reach import Scope
    from indexer.subjects.correcting import correct_mention, take_back_mention
    from monitoring.changes import changing
    from search.subjects.mentions import explain_mention
    from tingchao.terminal import printable, verdict_of

    if undo and (role or tone or risk):
        raise InputError("--undo goes without --role, --tone and --risk.")
    store = current_service().store
    subject_id = subject_called(store, called).id
    scope: Scope = "story" if story else "article"
    stated = {"role": role, "tone": tone, "risk": risk, "scope": scope}
    with changing(store, "mention", subject_id=subject_id, article_id=article_id, **stated):
        if undo:
            take_back_mention(store, subject_id, article_id, scope)
        else:
            correct_mention(
                store, subject_id, article_id, role=role, tone=tone, risk=risk, scope=scope
            )
    mention = explain_mention(store, subject_id, article_id)
    print(verdict_of(mention), printable(mention.evidence), sep="\n")


def subject_called(store: "Store", text: str) -> "Subject":
    """By its id, or else its name, or else an alias. It never chooses between two."""
    from corpus.errors import InputError
    from corpus.text.folding import fold
    from corpus.text.searchable import name_form
    from indexer.subjects.records import list_subjects

    subjects, form = list_subjects(store), name_form(fold(text))

    def is_among(names: Iterable[str]) -> bool:
        return any(name_form(fold(each)) == form for each in names)

    found = (
        [each for each in subjects if each.id == text]
        or [each for each in subjects if is_among([each.name])]
        or [each for each in subjects if is_among(each.aliases)]
    )
    if not found:
        raise InputError(f"No subject is called {text!r}. See `tingchao subjects list`.")
    if len(found) > 1:
        ids = ", ".join(f"{each.id} ({each.name})" for each in found)
        raise InputError(f"Several subjects are called {text!r}. Give one of their ids: {ids}.")
    return found[0]


def judge_with_progress(store: "Store") -> None:
    """It may be interrupted: the service or the next command goes on from there."""
    from search.subjects.judging import judge_waiting
    from tingchao.progress import moving_bar

    with moving_bar("Judging") as show_progress:
        judge_waiting(store, show_progress)


def _finish_saving(store: "Store", subject: "SubjectView") -> None:
    from tingchao.terminal import printable

    print(subject.id, flush=True)
    for warning in subject.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    judge_with_progress(store)
