"""`mixbias explore`"""

import click


@click.command()
@click.option(
    "--preset", default="uniform", metavar="NAME", help="Start here; see `curve --presets`."
)
@click.option("--port", type=click.IntRange(0, 65_535), default=0, help="[default: a free one]")
@click.option(
    "--browser/--no-browser", default=True, help="Open the page, or only print its address."
)
def explore(preset: str, port: int, browser: bool) -> None:
    """Drag sliders and watch the bias change, in a browser.

    The page is served to this computer alone and needs no internet.
    """
    import webbrowser

    from mixbias.plots import explorer

    running = explorer.explore(preset, port=port)
    try:
        click.echo(f"{running}  (Ctrl-C stops it)")
        if browser:
            webbrowser.open(running.url)
        running.wait()
    except KeyboardInterrupt:
        running.stop()
