"""What every command shares: options for files, progress bars and tables."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from pandas import DataFrame

    from mixbias.arrays import Progress
    from mixbias.survey import Survey


EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
ROWS_SHOWN = 40

force_option = click.option("--force", is_flag=True, help="Replace earlier results.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Random seed."
)


def survey_arguments[Command: Callable[..., None]](command: Command) -> Command:
    """Give a command the survey FILE and its --codebook."""
    described = "TOML file of the items and scales; `mixbias init FILE` drafts one."
    command = click.option("--codebook", type=EXISTING_FILE, required=True, help=described)(command)
    return click.argument("file", type=EXISTING_FILE)(command)


def load_survey(file: Path, codebook: Path) -> Survey:
    """Read a survey, and pass on the reader's notes."""
    from mixbias.survey import read_survey

    survey = read_survey(file, codebook)
    print_notes(survey.notes)
    return survey


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"Note: {note}", err=True)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Yield a progress callback that draws a bar when standard error is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def rule_options[Command: Callable[..., None]](command: Command) -> Command:
    """Give a command the posterior's two other rules for flagging."""
    share = click.FloatRange(0, 1, min_open=True, max_open=True)
    caught = "Flag so as to catch this share of random responders, as the published tests do."
    wrong = "Flag as many rows as keeps the honest among them below this share."
    command = click.option("--sensitivity", type=share, metavar="SHARE", help=caught)(command)
    return click.option("--false-flags", type=share, metavar="SHARE", help=wrong)(command)


def deliver(table: DataFrame, out: Path | None, *, glance: DataFrame, title: str = "") -> None:
    """Save a table to `out`, or pipe it as CSV, or show a `glance` of it in a terminal."""
    from mixbias.survey import csv_blocks, write_table

    if out:
        write_table(table, out)
        click.echo(f"Wrote {len(table):,} rows to {out}.", err=True)
    elif sys.stdout.isatty():
        print_table(glance, title)
    else:
        for block in csv_blocks(table):
            click.echo(block, nl=False)


def print_table(table: DataFrame, title: str = "") -> None:
    """Print the first rows of a table for a person to read."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    hidden = len(table) - ROWS_SHOWN
    caption = f"and {hidden:,} more rows; --out FILE saves them all" if hidden > 0 else None
    shown = Table(title=title, caption=caption, box=box.SIMPLE_HEAD)
    for name, kind in table.dtypes.items():
        shown.add_column(Text(str(name)), justify="right" if kind.kind in "iuf" else "left")
    rows = table.head(ROWS_SHOWN).astype(object)
    for row in rows.where(rows.notna(), "").itertuples(index=False):
        shown.add_row(*(Text(_cell(value)) for value in row))
    Console().print(shown)


def _cell(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
