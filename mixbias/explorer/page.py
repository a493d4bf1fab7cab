"""The page, as one file that holds its style, its scripts and the chart library."""

from collections.abc import Mapping
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, FunctionLoader

from mixbias.plots import style
from mixbias.proofs.papers import PAPERS

CHART_LIBRARY = ("bokeh.min.js", "bokeh-api.min.js")


def asset(name: str) -> str:
    """The text of a file in the folder `assets`."""
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def page(start: Mapping[str, str], connection: str, **settings: object) -> str:
    """The page that opens at the state `start`, and reaches Python by the script `connection`."""
    scripts = Path(str(distribution("bokeh").locate_file("bokeh/server/static/js")))
    template = Environment(loader=FunctionLoader(asset), autoescape=True).get_template("page.html")
    return template.render(
        asset=asset,
        library=[(scripts / name).read_text(encoding="utf-8") for name in CHART_LIBRARY],
        connection=connection,
        settings={
            "start": start,
            "ink": style.INK,
            "muted": style.MUTED,
            "grid": style.GRID,
            **settings,
        },
        style=style,
        papers=PAPERS,
    )
