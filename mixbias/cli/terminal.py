"""What every command shares: options for files, progress bars and tables."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from mixbias.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

    from mixbias.arrays import Progress
    from mixbias.survey import Survey

Command = TypeVar("Command", bound=Callable[..., None])

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
ROWS_SHOWN = 40

force_option = click.option("--force", is_flag=True, help="Replace earlier results.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Random seed."
)


def survey_arguments(command: Command) -> Command:
    """Give a command the survey FILE and its --codebook."""
    described = "TOML file of the items and scales; `mixbias init FILE` drafts one."
    command = click.option("--codebook", type=EXISTING_FILE, required=True, help=described)(command)
    return click.argument("file", type=EXISTING_FILE)(command)


def load_survey(file: Path, codebook: Path) -> Survey:
    """Read a survey, and pass on the reader's notes."""
    from mixbias.survey import read_survey

    survey = read_survey(file, codebook)
    for note in survey.notes:
        click.echo(f"Note: {note}", err=True)
    return survey


def check_output(out: Path | None, *inputs: Path, force: bool) -> None:
    """Refuse, before any work, to write over an input or, without `force`, an earlier result."""
    if out is None or not out.exists():
        return
    if any(out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input file. Give --out another name.")
    if not force:
        raise InputError(f"{out} already exists. Give --out another name, or add --force.")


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


def print_table(table: DataFrame, title: str | None = None) -> None:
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
    for row in table.head(ROWS_SHOWN).itertuples(index=False):
        shown.add_row(*(Text(_cell(value)) for value in row))
    Console().print(shown)


def _cell(value: object) -> str:
    if value is None or value != value:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)
