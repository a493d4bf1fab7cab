"""`mixbias curve`"""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from mixbias.atomic import check_output
from mixbias.bias.choices import RESPONDERS, STATISTICS
from mixbias.cli.terminal import NEW_FILE, force_option, print_table, seed_option
from mixbias.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from mixbias.bias.scenario import Scenario
    from mixbias.explorer.view import View

FIGURE_FORMATS = ("png", "pdf", "svg")
CONTAMINANT = ("mean_c", "var_c", "cov_c")
SHOWN = (0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
BAR = 10


def numbers(text: str) -> tuple[float, ...]:
    """A list such as "1 5" or "2,4,6"."""
    return tuple(map(float, text.replace(",", " ").split()))


def decimals(text: str) -> tuple[float, ...]:
    """The same, where a lone comma could also be a decimal mark."""
    if re.fullmatch(r"\s*-?\d+,\d+\s*", text):
        one, two = text.replace(",", "."), text.replace(",", " ")
        raise click.BadParameter(f'{text} may be one number or two. Write {one} or "{two}".')
    return numbers(text)


@click.command()
@click.option("--preset", metavar="NAME", help="Start from a preset; other options change it.")
@click.option("--presets", "list_presets", is_flag=True, help="List the presets.")
@click.option("--statistic", type=click.Choice(STATISTICS), help="[default: alpha]")
@click.option("--items", type=int, help="Items in the scale. Some statistics read the first two.")
@click.option("--mean-v", type=decimals, help='Valid means. A list such as "1 5" repeats.')
@click.option("--var-v", type=decimals, help="Valid variance, or one for each of two items.")
@click.option("--cov-v", type=float, help="Valid covariance between any two items.")
@click.option("--responders", type=click.Choice(list(RESPONDERS)), help="[default: normal]")
@click.option("--mean-c", type=decimals, help="A normal contaminant's means.")
@click.option("--var-c", type=decimals, help="Its variance.")
@click.option("--cov-c", type=float, help="Its covariance.")
@click.option("--after", type=int, help="Items that the contaminant answers validly at first.")
@click.option("--rounded/--unrounded", default=None, help="Round normal answers to the points.")
@click.option("--points", type=int, help="Round answers to 1..POINTS; 0 leaves them continuous.")
@click.option("--reverse", type=numbers, help='Reverse-keyed items from 1, such as "2 4 6".')
@click.option(
    "--share",
    "shares",
    type=click.FloatRange(0, 1),
    multiple=True,
    help="A share to list; repeatable.",
)
@click.option("--threshold", type=float, help="Say at which share the statistic reaches this.")
@click.option(
    "--simulate",
    type=click.IntRange(min=2),
    metavar="N",
    help="Add simulated samples of N to the figure.",
)
@seed_option
@click.option("--plot", type=NEW_FILE, help="Save the figure (.png, .pdf, .svg).")
@click.option("--out", type=NEW_FILE, help="Save the curve (.csv, .tsv, .xlsx, .parquet).")
@click.option("--python", is_flag=True, help="Print the Python that does the same, and stop.")
@force_option
def curve(
    preset: str | None,
    list_presets: bool,
    shares: tuple[float, ...],
    threshold: float | None,
    simulate: int | None,
    seed: int,
    plot: Path | None,
    out: Path | None,
    python: bool,
    force: bool,
    **fields: object,
) -> None:
    """Show how contamination biases a statistic in one scenario.

    \b
    mixbias curve --preset alpha-4 --plot alpha.png
    mixbias curve --items 12 --points 5 --mean-v 4.2 --cov-v 0.3 --responders uniform
    """
    from mixbias.explorer.view import View
    from mixbias.plots.explorer import PRESETS

    if list_presets:
        click.echo("\n".join(f"{name:21}{each.title}" for name, each in PRESETS.items()))
        return
    if plot and plot.suffix[1:].lower() not in FIGURE_FORMATS:
        raise InputError(f"End the name of --plot with .png, .pdf or .svg, not as in {plot}.")
    if simulate and not (plot or python):
        raise InputError("--simulate adds points to the figure. Name its file with --plot.")
    if python and (plot or out):
        raise InputError("--python prints code and saves nothing. Leave out --plot and --out.")
    check_output(plot, force=force)
    check_output(out, force=force)
    scenario = _scenario(preset, {name: v for name, v in fields.items() if v is not None})
    view = View.of(scenario)
    if python:
        click.echo(view.python(simulate, seed=seed))
        return
    sentences = [view.curve.description, view.rounding_note]
    if threshold is not None:
        sentences.append(_reaching(view, threshold))
    if simulate:
        view = view.simulated(simulate, seed=seed)
    _save(view, plot, out, shares or tuple(step / 100 for step in range(101)))
    click.echo("\n\n".join([str(scenario), click.wrap_text(" ".join(filter(None, sentences)))]))
    print_table(_with_bars(view.table(shares or SHOWN)))


def _scenario(name: str | None, given: dict[str, Any]) -> Scenario:
    from dataclasses import replace

    from mixbias.bias.scenario import Scenario
    from mixbias.plots.explorer import preset

    if given.keys() & CONTAMINANT and given.setdefault("responders", "normal") != "normal":
        raise InputError(
            f"--responders {given['responders']} sets the contaminant's means, variance and "
            "covariance. Leave out either it, or --mean-c, --var-c and --cov-c."
        )
    if given.get("points") == 0:
        given["points"] = None
    return replace(preset(name) if name else Scenario(), **given)


def _reaching(view: View, threshold: float) -> str:
    share = view.curve.share_reaching(threshold)
    where = "at no share" if share is None else f"at a share of {100 * share:.4g}%"
    return f"It reaches {threshold:g} {where}."


def _save(view: View, plot: Path | None, out: Path | None, shares: tuple[float, ...]) -> None:
    """Write both files or neither."""
    from contextlib import ExitStack

    from mixbias.atomic import atomic_path
    from mixbias.survey import write_table

    with ExitStack() as drafts:
        if plot:
            picture = view.picture(plot.suffix[1:].lower())
            drafts.enter_context(atomic_path(plot)).write_bytes(picture)
        if out:
            write_table(view.table(shares), out)


def _with_bars(table: DataFrame) -> DataFrame:
    """The table rounded for reading, with the curve drawn sideways in signs."""
    bias = table["bias"].fillna(0)
    lengths = (BAR * bias / (bias.abs().max() or 1)).round().astype(int)
    bars = [("-" * -length).rjust(-lengths.min()) + "|" + "+" * length for length in lengths]
    rounded = table.map("{:.4f}".format).replace({"nan": "undefined", "-0.0000": "0.0000"})
    signed = rounded.map(lambda text: str(text).rjust(7))
    return signed.assign(p=[f"{100 * p:g}%".rjust(4) for p in table["p"]], curve=bars)
