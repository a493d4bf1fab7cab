"""`mixbias classify`."""

from pathlib import Path

import click

from mixbias.atomic import check_output
from mixbias.cli.terminal import (
    EXISTING_FILE,
    NEW_FILE,
    ROWS_SHOWN,
    deliver,
    force_option,
    print_notes,
    progress_bar,
)


@click.command()
@click.argument("sets", type=EXISTING_FILE)
@click.option("--out", type=NEW_FILE, help="Save every row, as .csv, .tsv, .xlsx or .parquet.")
@click.option("--sheet", help="The sheet of a workbook that holds the sets.")
@force_option
def classify(sets: Path, out: Path | None, sheet: str | None, force: bool) -> None:
    """Find the bias case of each parameter set in a table.

    Adds the coefficients, the thesis's case, the signs of the bias from p = 0 to 1 (pattern) and
    the shares at which they change (root1, root2). Then says how much: the baseline, the largest
    bias and its share, and the bias at the share in a column p. Other columns pass through. Prints
    CSV when piped. In the columns' names, v is the valid population and c the contaminant, and sd
    may replace var, and cor may replace cov:

    \b
    Spearman's rho, for two normal populations:
      mean_v1 mean_v2 var_v1 var_v2 cov_v mean_c1 mean_c2 var_c1 var_c2 cov_c
    Cronbach's alpha, where a mean may be a list that repeats, such as "1 5":
      items mean_v var_v cov_v mean_c var_c cov_c
    The coefficients of a sign polynomial:
      a b, or a b c
    """
    import pandas as pd

    from mixbias.bias import kinds, tables
    from mixbias.survey import read_numerals, read_table, with_numbers

    check_output(out, sets, force=force)
    table = read_table(sets, expected=kinds.HEADERS, sheet=sheet)
    print_notes(table.notes)
    names = list(kinds.find_columns([name for name in kinds.HEADERS if name in table])[1])
    frame, positions = table.to_frame(), list(map(table.find, names))
    numerals = read_numerals(table, names, lists=kinds.LISTS)
    for position, text in zip(positions, numerals.values(), strict=True):
        frame.isetitem(position, pd.arrays.ArrowExtensionArray(text))
    parameters = {name: frame.iloc[:, at] for name, at in zip(names, positions, strict=True)}
    with progress_bar("Classifying") as progress:
        found = tables.classify_columns(parameters, progress=progress)
    typed = out is not None and out.suffix.lower() in (".xlsx", ".parquet")
    result = tables.with_results(with_numbers(frame) if typed else frame, found)
    # Every parameter beside every result is too wide for a terminal: show one label.
    labels = [at for at in range(frame.shape[1]) if at not in positions]
    label = result.iloc[:, labels[0]] if labels else pd.Series(frame.index + 1, name="set")
    shown = [name for name in found if name not in kinds.CUBIC.fields]
    glance = pd.concat([label, result[shown]], axis="columns")
    glance.update(glance.head(ROWS_SHOWN).select_dtypes(float).map(lambda x: float(f"{x:.3g}")))
    deliver(result, out, glance=glance)
