"""The command that shows Tingchao at work on a sample."""

from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def demo(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
) -> None:
    """Import a sample of invented articles, apart from your own data, and serve it."""
    from datetime import datetime

    from indexer.writer import write_articles
    from tingchao.commands.serve import run_service
    from tingchao.sample import sample_articles
    from tingchao.sample.desk import sample_monitors, work_through
    from tingchao.settings import Settings
    from tingchao.wiring import open_service

    own = Settings()
    # The demo neither collects real articles nor sends invented ones to a real group.
    apart = {"index": f"{own.index}-demo", "webhook_url": None, "watch_folder": None}
    settings = own.model_copy(update=apart | {"kafka_articles_topic": "", "kafka_events_topic": ""})
    articles = sample_articles(datetime.now(settings.time_zone))
    service = open_service(settings)
    water, _ = sample_monitors(service)
    write_articles(service.store, articles)
    work_through(service, water)
    typer.echo(
        f"{len(articles)} invented articles are ready. Open 云溪供水, then 话题 and 简报.\n"
        f"They are kept apart from your own data; TINGCHAO_INDEX={settings.index} points other "
        "commands at them."
    )
    if not settings.es_url:
        typer.echo("The engine stays up after Ctrl-C; `tingchao engine stop` ends it.")
    run_service(settings, host, port)
