"""Commands for events and recommendation."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tingchao.commands.file_options import Columns, DateOrder, Encoding, Paths, TimeZone
from tingchao.commands.opening import current_store

if TYPE_CHECKING:
    from recommend.settings import Pace

app = typer.Typer()
group = typer.Typer(name="recommend", help="Build and judge related reading.", no_args_is_help=True)
app.add_typer(group)

_EVENTS_A_BULK = 5_000


@app.command()
def events(
    paths: Paths,
    columns: Columns = None,
    encoding: Encoding = None,
    time_zone: TimeZone = None,
    date_order: DateOrder = None,
    rejects: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="Where rejected rows go. Default: NAME.rejects.jsonl."),
    ] = None,
) -> None:
    """Import what readers did: user_id, item_id, action and timestamp.

    Exit status: 0 if everything went in, 3 if only part did, 1 if nothing did.
    """
    from more_itertools import chunked

    from indexer.files import ReadOptions, column_map_of
    from indexer.files.options import zone_named
    from monitoring.changes import changing
    from recommend.events import record_events
    from tingchao.event_files import read_events
    from tingchao.import_report import ImportReport
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    settings = Settings()
    zone = zone_named(time_zone) if time_zone else settings.time_zone
    options = ReadOptions(
        zone, encoding, columns=column_map_of(columns or ()), date_order=date_order
    )
    store = open_store(settings)
    read = new = 0
    with (
        ImportReport(paths, rejects, dry_run=False) as report,
        changing(store, "events_import", file=paths) as change,
    ):
        stream = read_events(paths, options, report.add)
        with report.console.status("Importing events") as status:
            for some in chunked(stream, _EVENTS_A_BULK):
                new += record_events(store, some)
                read += len(some)
                change.count(new=new)
                status.update(f"Importing events: {read:,}")
        change.total(new=new)
    store.engine.refresh(store.index("events"))
    typer.echo(f"{new:,} new, {read - new:,} repeated, {report.rejected_rows:,} rejected.")
    raise typer.Exit(report.exit_status(read))


@group.command()
def build(
    engine: Annotated[
        Literal["duckdb", "spark"], typer.Option(help="What runs the formula.")
    ] = "duckdb",
    master: Annotated[
        str | None, typer.Option(metavar="URL", help="Spark's master. Default: this machine.")
    ] = None,
    memory_gb: Annotated[
        float, typer.Option(min=0.1, help="What DuckDB may use before it spills to disk.")
    ] = 4,
    work_dir: Annotated[
        Path | None,
        typer.Option(
            exists=True, file_okay=False, help="For temporary files. Spark must share it."
        ),
    ] = None,
) -> None:
    """Work out and publish each story's neighbours from all events. The service does so daily."""
    from monitoring.changes import changing
    from recommend.build import build_neighbours
    from recommend.runners import DuckDbRunner, SparkRunner
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    if master and engine != "spark":
        raise typer.BadParameter("It goes with --engine spark.", param_hint="--master")
    runner = SparkRunner(master or "local[*]") if engine == "spark" else DuckDbRunner(memory_gb)
    settings = Settings()
    with changing(store := open_store(settings), "recommend_build") as change:
        summary = build_neighbours(store, settings.recommend, runner, work_dir)
        change.count(stories=summary.stories)
    typer.echo(
        f"Published the neighbours of {summary.stories:,} stories, from {summary.events:,} events."
    )
    typer.echo(_about(summary.pace))


@group.command()
def evaluate(
    days: Annotated[float, typer.Option(min=0, max=36_500, help="Score the log's last days.")] = 10,
    skip_days: Annotated[
        float,
        typer.Option(
            min=0, max=36_500, help="First cut this many off its end, to tune on earlier days."
        ),
    ] = 0,
    strategies: Annotated[
        list[str] | None,
        typer.Option("--strategy", help="Repeatable. Default: auto, cf and trending."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Replay the stored events in time order: was each reader's next story among the ten shown?"""
    import orjson

    from recommend.build import stored_acts
    from recommend.replay import player
    from recommend.replay.player import Replay
    from recommend.strategies import strategy_named
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    chosen = [*map(strategy_named, strategies or ("auto", "cf", "trending"))]
    settings = Settings()
    store = open_store(settings)
    replay = Replay(store, stored_acts(store), settings.recommend)
    results = player.evaluate(replay, replay.moves(days, skip_days), chosen)
    if as_json:
        typer.echo(orjson.dumps(results))
        return
    typer.echo(f"{'strategy':10}{'moves':>9}{'hit rate@10':>13}{'nDCG@10':>9}{'coverage':>10}")
    for name, it in results.items():
        typer.echo(f"{name:10}{it.moves:9,}{it.hit_rate:13.3f}{it.ndcg:9.3f}{it.coverage:10.3f}")
    typer.echo(f"In the replay's last build: {_about(replay.history.build.pace)}")


@group.command()
def report(
    experiment: Annotated[str | None, typer.Argument(help="Default: the running one.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show an A/B test's click and deep-action rates, with 95% confidence intervals."""
    import orjson

    from recommend.report import experiment_report
    from tingchao.settings import Settings
    from tingchao.wiring import open_store

    settings = Settings()
    running = settings.recommend.experiment
    if not (name := experiment or (running and running.name)):
        raise typer.BadParameter("None is running, so name one.", param_hint="EXPERIMENT")
    arms = experiment_report(open_store(settings), name)
    if as_json:
        typer.echo(orjson.dumps({"arms": arms}))
        return
    typer.echo(f"{'arm':10}{'readers':>9}{'impressions':>13}  {'click rate':28}deep-action rate")
    for arm in arms:
        counts = f"{arm.arm:10}{arm.readers:9,}{arm.impressions:13,}"
        typer.echo(f"{counts}  {arm.click_rate!s:28}{arm.deep_action_rate}")


@group.command()
def forget(user_id: Annotated[str, typer.Argument(help="The reader.")]) -> None:
    """Delete a reader's events and impressions."""
    from monitoring.changes import changing
    from recommend.events import forget_reader

    with changing(store := current_store(), "reader_delete", user_id=user_id) as change:
        change.count(deleted=(deleted := forget_reader(store, user_id)))
    typer.echo(f"Deleted {deleted:,} events and impressions.")


def _about(pace: "Pace | None") -> str:
    if pace is None:
        return "Too few readers moved on to choose half-lives, so the settings apply."
    return f"Chose {pace}."
