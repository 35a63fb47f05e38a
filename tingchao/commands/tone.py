"""Commands that explain, correct and train tones."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tingchao.commands.file_options import Columns, Encoding
from tingchao.commands.opening import current_service, current_store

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
    from tingchao.audited import audited

    if not (chosen := tone_named(name)):
        raise InputError(f"{name!r} is not a tone. Give negative, neutral or positive.")
    service = current_service()
    correct_tone(service.store, article_id, chosen, "story" if story else "article")
    audited(service.store, "tone", article_id=article_id, tone=chosen)
    _print_tone(service, article_id)


@tone.command()
def unset(article_id: ArticleId, story: WholeStory = False) -> None:
    """Take a correction back."""
    from indexer.tones.correcting import take_back_correction
    from tingchao.audited import audited

    service = current_service()
    take_back_correction(service.store, article_id, "story" if story else "article")
    audited(service.store, "tone", article_id=article_id)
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
    """Fit your corrections and labelled files on top of the shipped model, and score the result."""
    from indexer.files import ReadOptions, column_map_of
    from indexer.tones.training import train
    from tingchao.tone_run import examples_in, print_training, switch_to

    chosen = column_map_of(columns or ()) | ({column: "extra"} if column else {})
    examples = examples_in(paths or [], ReadOptions(encoding=encoding, columns=chosen), column)
    store = current_store()
    training = train(store, examples)
    print_training(training)
    if switch:
        switch_to(store, training.model)
    else:
        typer.echo("Nothing was changed. To use the new model, run this again with --switch.")


@tone.command()
def reset() -> None:
    """Go back to the shipped model, and rebuild the index with it. Corrections stay."""
    from corpus.tone.model import shipped_model
    from indexer.tones.models import SHIPPED, model_name
    from tingchao.tone_run import switch_to

    store = current_store()
    if model_name(store.live("articles")) == SHIPPED:
        typer.echo("The shipped model is in use already.")
    else:
        switch_to(store, shipped_model())


def _print_tone(service: "Service", article_id: str) -> None:
    from search.stories.tones import explain_tone
    from tingchao.tone_run import print_tone

    print_tone(explain_tone(service, article_id))
