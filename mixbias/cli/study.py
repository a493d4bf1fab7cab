"""`mixbias study`."""

from pathlib import Path

import click

from mixbias.cli.terminal import (
    FOLDER,
    load_survey,
    print_table,
    progress_bar,
    seed_option,
    survey_arguments,
)


@click.command()
@survey_arguments
@click.option("--out", type=FOLDER, required=True, help="Folder for results; reuse it to resume.")
@click.option("--replicates", default=500, show_default=True, help="Samples in each cell.")
@click.option(
    "--posterior-replicates", default=0, show_default=True, help="Samples for the posterior too."
)
@click.option(
    "--size", "sizes", multiple=True, default=(100, 300, 900), show_default=True, type=int,
    help="A sample size; repeat for several.",
)  # fmt: skip
@click.option(
    "--share", "shares", multiple=True, default=(0.05, 0.25, 0.5, 0.75, 0.95), show_default=True,
    type=float, help="A share of random responders; repeat for several.",
)  # fmt: skip
@click.option("--jobs", type=int, help="Processes to run at once.  [default: every core]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@seed_option
def study(
    file: Path,
    codebook: Path,
    out: Path,
    replicates: int,
    posterior_replicates: int,
    sizes: tuple[int, ...],
    shares: tuple[float, ...],
    jobs: int | None,
    scheduler: str | None,
    seed: int,
) -> None:
    """Run Ilagan and Falk's simulation study on your questionnaire.

    Uniform and binomial responders are added to samples of FILE's rows, with all items and with
    the even ones, and each detector is scored. A study that was stopped goes on where it left off.
    """
    from mixbias.study import Design, run_study
    from mixbias.study.runner import STORE_NAME

    if out.exists() and any(out.iterdir()) and not (out / STORE_NAME).exists():
        raise click.ClickException(f"{out} holds other files. Give --out a new or empty folder.")
    design = Design(sizes, shares, replicates, posterior_replicates)
    survey = load_survey(file, codebook)
    with progress_bar("Replicates") as progress:
        result = run_study(
            survey.answers, survey.points, out,
            design=design, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress,
        )  # fmt: skip
    result.save(out)
    print_table(result.overview, "Means over all cells")
    click.echo(f"Tables, findings and figures are in {out}")
