"""`mixbias detect`."""

from pathlib import Path

import click

from mixbias.atomic import check_output
from mixbias.cli.terminal import (
    NEW_FILE,
    deliver,
    force_option,
    load_survey,
    print_notes,
    progress_bar,
    rule_options,
    seed_option,
    survey_arguments,
)

METHODS = ("posterior", "pwp", "l1p1", "mcp", "fiaf", "sias")


@click.command()
@survey_arguments
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="posterior",
    show_default=True,
    help="Ours, or one of Ilagan and Falk's five tests.",
)
@rule_options
@click.option("--permutations", default=200, show_default=True, help="Shuffles of each row.")
@click.option(
    "--similarity",
    type=click.Choice(["correlation", "cosine"]),
    help="The five tests' second feature.  [default: correlation]",
)
@click.option("--indices", is_flag=True, help="Add longstring, IRV and the other classic indices.")
@click.option("--out", type=NEW_FILE, help="Save every row, as .csv, .tsv, .xlsx or .parquet.")
@seed_option
@force_option
def detect(
    file: Path,
    codebook: Path,
    method: str,
    false_flags: float | None,
    sensitivity: float | None,
    permutations: int,
    similarity: str | None,
    indices: bool,
    out: Path | None,
    seed: int,
    force: bool,
) -> None:
    """Flag the respondents who answered carelessly.

    Gives one row per respondent, as CSV when piped. A large p-value is the suspicious kind. The
    posterior makes the fewest errors unless a rule is chosen; the five tests catch 95% of random
    responders however many honest rows that costs. Only the posterior uses the codebook's checks,
    times, order and groups.
    """
    if method == "posterior" and similarity:
        raise click.UsageError("--similarity belongs to the five tests. Add --method pwp.")
    if method != "posterior" and false_flags:
        raise click.UsageError("--false-flags belongs to the posterior. Leave out --method.")
    check_output(out, file, codebook, force=force)

    import mixbias.detect
    from mixbias.audit.indices import blank_index_notes, index_table
    from mixbias.audit.respondents import respondent_table, with_empty_rows

    survey = load_survey(file, codebook)
    given = {"false_flags": false_flags, "sensitivity": sensitivity, "features": similarity}
    options = {name: value for name, value in given.items() if value}
    side = survey.side_evidence if method == "posterior" else {}
    with progress_bar("Testing") as progress:
        result = getattr(mixbias.detect, method)(
            survey.answers, survey.points,
            permutations=permutations, rng=seed, progress=progress, **options, **side,
        )  # fmt: skip
    table = respondent_table(survey, result)
    if indices:
        table = table.join(classic := index_table(survey))
        print_notes(blank_index_notes(classic))
    flagged = table[result.flagged].round(3)
    deliver(with_empty_rows(table, survey.table), out, glance=flagged, title="Flagged rows")
    click.echo(result, err=True)
