"""Commands for synonym sets."""

from typing import Annotated

import typer

from tingchao.commands.opening import current_store

app = typer.Typer(name="synonyms", help="Keep sets of names for one thing.", no_args_is_help=True)

Words = Annotated[list[str], typer.Argument(help="Two or more.")]
SetId = Annotated[str, typer.Argument(help="From `synonyms list`.")]


@app.command()
def add(words: Words) -> None:
    """Let each of these words find the others too, and print the set's id."""
    from monitoring.changes import changing
    from search.query.synonyms.sets import add_set

    with changing(store := current_store(), "synonyms", words=_split(words)):
        added = add_set(store, _split(words))
    print(added.id)


@app.command("list")
def list_all(
    word: Annotated[str, typer.Argument(help="Only sets with a word that holds this.")] = "",
) -> None:
    """Print each set's id and words."""
    from search.query.synonyms.sets import list_sets
    from tingchao.terminal import printable

    for each in list_sets(current_store(), word):
        print(each.id, printable(", ".join(each.words)), sep="\t")


@app.command()
def change(set_id: SetId, words: Words) -> None:
    """Give a set other words."""
    from monitoring.changes import changing
    from search.query.synonyms.sets import change_set

    with changing(store := current_store(), "synonyms", set_id=set_id, words=_split(words)):
        change_set(store, set_id, _split(words))


@app.command()
def remove(set_id: SetId) -> None:
    """Delete a set."""
    from monitoring.changes import changing
    from search.query.synonyms.sets import remove_set

    with changing(store := current_store(), "synonyms_delete", set_id=set_id):
        remove_set(store, set_id)


@app.command("import")
def import_file(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="Text, CSV or Excel, with a set on each line.")
    ],
    replace: Annotated[bool, typer.Option(help="Delete the sets that are not in it.")] = False,
) -> None:
    """Load sets from a file."""
    from monitoring.changes import changing
    from search.query.synonyms.files import read_sets
    from search.query.synonyms.sets import add_sets

    sets = read_sets(file)
    with changing(store := current_store(), "synonyms", file=file.name) as change:
        loaded = add_sets(store, sets, replace)
        change.total(added=loaded.added, removed=loaded.removed)
    print(f"{loaded.added:,} added, {loaded.unchanged:,} unchanged, {loaded.removed:,} removed.")


def _split(arguments: list[str]) -> list[str]:
    from search.query.synonyms.files import words_in

    return words_in(",".join(arguments))
