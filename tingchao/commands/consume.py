"""The command that reads from Kafka."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def consume(
    topic: Annotated[str, typer.Argument(help="Its messages are JSON objects, or arrays of them.")],
    brokers: Annotated[
        str, typer.Option(help="host:port, with commas. Default: TINGCHAO_KAFKA_BROKERS.")
    ] = "",
    group: Annotated[str, typer.Option(help="The consumer group. Default: INDEX-TOPIC.")] = "",
    events: Annotated[
        bool, typer.Option("--events", help="The messages are readers' events, not articles.")
    ] = False,
    columns: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="KEY=FIELD", help="Read an article's key as a field."),
    ] = None,
    until_idle: Annotated[
        bool, typer.Option("--until-idle", help="Stop at the end of the topic.")
    ] = False,
) -> None:
    """Read articles or readers' events from a Kafka topic. It can be killed and run again."""
    from indexer.files import ReadOptions, column_map_of
    from tingchao.collect_run import run_consume
    from tingchao.collecting import topic_of
    from tingchao.settings import Settings

    settings = Settings()
    options = ReadOptions(zone=settings.time_zone, columns=column_map_of(columns or ()))
    read = topic_of(settings, topic, brokers, group)
    raise typer.Exit(run_consume(settings, read, options, of_events=events, until_idle=until_idle))
