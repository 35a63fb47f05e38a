"""Commands that explain, correct and train tones."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tingchao.commands.file_options import Columns, Encoding
from tingchao.commands.opening import current_service, current_store
from tingchao.commands.subjects import judge_with_progress

if TYPE_CHECKING:
    from search.service import Service

app = typer.Typer()
tone = typer.Typer(help="Explain and correct tones, and train the model.", no_args_is_help=True)
app.add_typer(tone, name="tone")

ArticleId = Annotated[str, typer.Argument(metavar="ID", help="An article's id.")]
WholeStory = Annotated[
    bool, typer.Option("--story", help="The article's whole story, with its later copies.")
]


@tone.command()
def show(article_id: ArticleId) -> None:
    """Show an article's tone, who gave it, and the phrases behind the model's guess."""
    _print_tone(current_service(), article_id)


@tone.command("set")
def correct(
    article_id: ArticleId,
    name: Annotated[str, typer.Argument(metavar="TONE", help="negative, neutral or positive.")],
    story: WholeStory = False,
) -> None:
    """Correct a tone. The correction outlasts imports and rebuilds."""
    from corpus.errors import InputError
    from corpus.tone.labels import tone_named
    from indexer.tones.correcting import correct_tone
    from monitoring.changes import changing

    if not (chosen := tone_named(name)):
        raise InputError(f"{name!r} is not a tone. Give negative, neutral or positive.")
    service = current_service()
    with changing(service.store, "tone", article_id=article_id, tone=chosen):
        correct_tone(service.store, article_id, chosen, "story" if story else "article")
    _print_tone(service, article_id)


@tone.command()
def unset(article_id: ArticleId, story: WholeStory = False) -> None:
    """Take a correction back."""
    from indexer.tones.correcting import take_back_correction
    from monitoring.changes import changing

    service = current_service()
    with changing(service.store, "tone", article_id=article_id):
        take_back_correction(service.store, article_id, "story" if story else "article")
    _print_tone(service, article_id)


@tone.command()
def train(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PATH]...", help="Files or folders of articles with a tone column."
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The column with the tone, if its name is not recognised.")
    ] = None,
    columns: Columns = None,
    encoding: Encoding = None,
    switch: Annotated[
        bool, typer.Option("--switch", help="Use the new model, and rebuild the index with it.")
    ] = False,
) -> None:
    """Teach the shipped models your corrections and labelled files, and score the result."""
    from indexer.files import ReadOptions, column_map_of
    from indexer.subjects.training import train_mentions
    from indexer.tones.training import TooFewLabels, train
    from tingchao.tone_run import (
        examples_in,
        print_mention_training,
        print_training,
        switch_mentions_to,
        switch_to,
    )

    chosen = column_map_of(columns or ()) | ({column: "extra"} if column else {})
    examples = examples_in(paths or [], ReadOptions(encoding=encoding, columns=chosen), column)
    store = current_store()
    mentions = train_mentions(store)
    try:
        training = train(store, examples)
        print_training(training)
    except TooFewLabels as error:
        if paths or mentions is None:
            raise
        training = None
        typer.echo(f"The model of articles' tones is left as it is. {error}")
    if mentions:
        print_mention_training(mentions)
    adjustment = mentions.adjustment if mentions and mentions.helped else None
    if not switch or not (training or adjustment):
        advice = " To use the new model, run this again with --switch."
        typer.echo(f"Nothing was changed.{advice if training or adjustment else ''}")
        return
    if adjustment:  # First, since a rebuild judges every mention anyway.
        switch_mentions_to(store, adjustment)
    if training:
        switch_to(store, training.model)
    judge_with_progress(store)


@tone.command()
def reset() -> None:
    """Go back to the shipped models, and judge the articles again with them. Corrections stay."""
    from corpus.tone.model import shipped_model
    from indexer.subjects.records import own_model_name
    from indexer.tones.models import SHIPPED, model_name
    from tingchao.tone_run import switch_mentions_to, switch_to

    store = current_store()
    own_tones, own_mentions = model_name(store.live("articles")) != SHIPPED, own_model_name(store)
    if not (own_tones or own_mentions):
        typer.echo("The shipped model is in use already.")
    if own_mentions:
        switch_mentions_to(store, None)
    if own_tones:
        switch_to(store, shipped_model())
    judge_with_progress(store)


def _print_tone(service: "Service", article_id: str) -> None:
    from search.stories.tones import explain_tone
    from tingchao.tone_run import print_tone

    print_tone(explain_tone(service, article_id))
