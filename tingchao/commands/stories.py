"""Commands that correct stories."""

from typing import TYPE_CHECKING, Annotated

import typer

from tingchao.commands.opening import current_service, current_store

if TYPE_CHECKING:
    from search.stories.decisions import Side

app = typer.Typer(name="stories", help="Split and merge stories.", no_args_is_help=True)

ArticleId = Annotated[str, typer.Argument(help="An article's id.")]


@app.command()
def copies(article_id: ArticleId) -> None:
    """Print the id, time, source and headline of every article in this article's story."""
    from search.stories.copies import copies_of
    from tingchao.terminal import printable, published

    service, cursor = current_service(), None
    while True:
        page = copies_of(service.store, article_id, 500, cursor, service.zone)
        for copy in page.hits:
            moment = published(copy.published_at, copy.date_only)
            cells = (copy.id, moment, copy.source or copy.author, copy.headline)
            print(*(printable(cell or "") for cell in cells), sep="\t")
        if not (cursor := page.next_cursor):
            return


@app.command()
def split(ids: Annotated[list[str], typer.Argument(help="Articles of one story.")]) -> None:
    """Make one new story of these articles. No other article moves."""
    from indexer.stories.decisions import split_articles
    from monitoring.changes import changing

    with changing(store := current_store(), "split", ids=ids) as change:
        decision = change.made(split_articles(store, ids))
    if decision:
        print(f"Split off. To undo: tingchao stories undo {decision.id}")
    else:
        print("That is a story of its own already. Nothing was changed.")


@app.command()
def merge(
    article_id: ArticleId,
    other_id: ArticleId,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Show the stories of two articles with their sizes, and make one story of them."""
    from indexer.stories.decisions import merge_stories
    from monitoring.changes import changing
    from search.stories.decisions import summary_of
    from tingchao.terminal import printable

    service = current_service()
    one, other = (summary_of(service, each) for each in (article_id, other_id))
    if one.earliest.story_id != other.earliest.story_id:
        for story in (one, other):
            print(f"A story of {story.articles:,}: {printable(story.earliest.headline)}")
        if not yes:
            typer.confirm("Merge them?", abort=True)
    with changing(service.store, "merge", ids=[article_id, other_id]) as change:
        decision = change.made(merge_stories(service.store, article_id, other_id))
    if decision:
        print(f"Merged. To undo: tingchao stories undo {decision.id}")
    else:
        print("They are one story already. Nothing was changed.")


@app.command()
def decisions(
    size: Annotated[int, typer.Option(min=1, max=10_000, help="How many to print.")] = 50,
) -> None:
    """Print past splits and merges, newest first: id, time, kind, what moved and what stayed."""
    from search.stories.decisions import past_decisions
    from tingchao.terminal import published

    for each in past_decisions(current_service(), size).decisions:
        kind = each.kind + " (undone)" * each.undone + " (unfinished)" * (not each.finished)
        moment = published(each.made_at, date_only=False) or ""
        print(each.id, moment, kind, _side(each.moved), _side(each.stayed), sep="\t")


@app.command()
def undo(decision_id: Annotated[str, typer.Argument(help="From `stories decisions`.")]) -> None:
    """Leave the stories as they would be had this split or merge never been made."""
    from indexer.stories.decisions import undo_decision
    from monitoring.changes import changing

    with changing(store := current_store(), "decision_undo", decision_id=decision_id):
        undone = undo_decision(store, decision_id)
    print(f"The {undone.kind} is undone.")


def _side(side: "Side") -> str:
    from tingchao.terminal import printable

    headline = printable(side.first[0].headline or side.first[0].id) if side.first else ""
    return f"{headline} ({side.articles:,})" if side.articles else headline
