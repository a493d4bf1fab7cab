"""`mixbias audit`."""

import warnings
from pathlib import Path

import click

from mixbias.atomic import check_output
from mixbias.cli.terminal import (
    FOLDER,
    force_option,
    print_notes,
    print_table,
    progress_bar,
    rule_options,
    seed_option,
    survey_arguments,
)


@click.command(short_help="Screen a survey and correct its statistics.")
@survey_arguments
@click.option("--out", type=FOLDER, required=True, help="Folder for the result files.")
@rule_options
@seed_option
@force_option
def audit(
    file: Path,
    codebook: Path,
    out: Path,
    false_flags: float | None,
    sensitivity: float | None,
    seed: int,
    force: bool,
) -> None:
    """Screen a survey for careless responders and correct its statistics.

    FILE is CSV, TSV, xlsx, SPSS, Stata, rds or Parquet, as the survey platform exported it. Unless
    a rule is chosen, a row is flagged if it is more likely careless than not.

    \b
    report.html      the findings, figures, limits and a methods paragraph
    cleaned.<type>   FILE without the excluded rows
    scored.csv       keyed answers, scale scores and weights, for R or SPSS
    statistics.csv   each statistic as observed, cleaned and corrected
    tables.docx      APA tables and the methods paragraph; also tables.tex
    respondents.csv  each respondent's probability, flag and reason
    summary.json     every number, for programs
    """
    check_output(out / "report.html", file, codebook, force=force)

    from mixbias.audit import audit as run_audit
    from mixbias.audit.caveats import notes
    from mixbias.audit.printing import decimal

    with progress_bar("Auditing") as progress:
        result = run_audit(
            file, codebook,
            seed=seed, false_flags=false_flags, sensitivity=sensitivity, progress=progress,
        )  # fmt: skip
        with warnings.catch_warnings(record=True) as caught:
            report = result.save(out, force=force)
    print_notes([*notes(result), *(str(warning.message) for warning in caught)])
    click.echo(f"{result}\n")
    if len(result.alphas):
        measures = ["observed", "cleaned"]
        if result.detection.conclusive:
            measures += ["corrected", "bias"]
        shown = result.alphas[measures].map(decimal)
        print_table(shown.join(result.alphas["verdict"]).reset_index(), "Cronbach's alpha")
    click.echo(f"Report: {report}")
