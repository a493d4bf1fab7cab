"""`mixbias explore`"""

from pathlib import Path

import click

from mixbias.cli.terminal import force_option


@click.command()
@click.option(
    "--preset", default="uniform", metavar="NAME", help="Start here; see `curve --presets`."
)
@click.option("--port", type=click.IntRange(0, 65_535), default=0, help="[default: a free one]")
@click.option(
    "--browser/--no-browser", default=True, help="Open the page, or only print its address."
)
@click.option(
    "--export",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the page to this folder as a static site, whose visitors need no Python.",
)
@click.option(
    "--runtime",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Bundle this folder's Pyodide and wheels, so that the site needs no internet.",
)
@force_option
def explore(
    preset: str, port: int, browser: bool, export: Path | None, runtime: Path | None, force: bool
) -> None:
    """Explore biases, classify sets and verify claims, in a browser.

    The page is served to this computer alone and needs no internet.
    """
    import webbrowser

    from mixbias import explorer

    if export is not None:
        index = explorer.export(export, preset, runtime=runtime, force=force)
        click.echo(f"Wrote {index}. Put its folder on any static host. To try it here, run:")
        click.echo(f'  python -m http.server --bind 127.0.0.1 --directory "{export}"')
        return
    if runtime is not None:
        raise click.UsageError("--runtime is what an exported site bundles. Give --export too.")
    running = explorer.explore(preset, port=port)
    try:
        click.echo(f"{running}  (Ctrl-C stops it)")
        if browser:
            webbrowser.open(running.url)
        running.wait()
    except KeyboardInterrupt:
        running.stop()
