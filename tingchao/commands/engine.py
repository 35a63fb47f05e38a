"""Commands for the embedded node."""

import typer

app = typer.Typer()
group = typer.Typer(help="Start, stop or inspect the embedded node.", no_args_is_help=True)
app.add_typer(group, name="engine")


@group.command()
def start() -> None:
    """Start the embedded node, installing it the first time, and print its secret URL."""
    from tingchao.settings import Settings
    from tingchao.wiring import embedded_node

    settings = Settings()
    if settings.es_url:
        typer.echo("TINGCHAO_ES_URL is set, so other commands will not use this node.", err=True)
    typer.echo(embedded_node(settings).start())


@group.command()
def stop() -> None:
    """Stop the embedded node. Its data stays."""
    from tingchao.settings import Settings
    from tingchao.wiring import embedded_node

    stopped = embedded_node(Settings()).stop()
    typer.echo("The embedded node has stopped." if stopped else "The embedded node is not running.")


@group.command()
def status() -> None:
    """Say whether the embedded node is running, and where its files are. Starts nothing."""
    from tingchao.settings import Settings
    from tingchao.wiring import embedded_node

    node = embedded_node(Settings())
    if (process := node.process()) is None:
        typer.echo("The embedded node is not running.")
    elif address := node.address():
        typer.echo(f"The embedded node is running at {address} (process {process.pid}).")
        if not node.url():
            typer.echo(
                "It lacks its present guard or secret, so others may be able to reach it. "
                "`tingchao engine start` restarts it with both."
            )
    else:
        typer.echo(f"The embedded node is starting or stopping (process {process.pid}).")
    distribution = node.distribution
    place = distribution.prefix if distribution.is_downloaded else "not installed yet"
    typer.echo(
        f"Data: {node.folder}\nLog: {node.log}\nOpenSearch {distribution.opensearch}: {place}"
    )
