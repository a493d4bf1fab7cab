"""`mixbias demo`."""

from itertools import count
from pathlib import Path

import click

from mixbias.atomic import check_output
from mixbias.cli.audit import audit
from mixbias.cli.terminal import FOLDER, force_option, seed_option


@click.command(short_help="Audit a generated survey.")
@click.option(
    "--out", type=FOLDER, help="Folder for the survey and its audit.  [default: a new mixbias-demo]"
)
@seed_option
@force_option
@click.pass_context
def demo(ctx: click.Context, out: Path | None, seed: int, force: bool) -> None:
    """Generate a survey with random responders, checks, times and a hypothesis, and audit it."""
    names = (Path("mixbias-demo" + (f"-{run}" if run > 1 else "")) for run in count(1))
    out = out or next(name for name in names if not name.exists())
    for name in ("survey.csv", "survey.toml", "report.html"):
        check_output(out / name, force=force)

    from mixbias.survey.example import example_survey

    example = example_survey(rng=seed, study=True)
    file, codebook = example.save(out)
    click.echo(
        f"Generated {len(example.table)} respondents, of whom {example.random.sum()} "
        f"({example.random.mean():.0%}) answer at random. The audit is not told who.\n\n"
        f"$ mixbias audit {file} --codebook {codebook} --out {out}\n"
    )
    ctx.invoke(audit, file=file, codebook=codebook, out=out, force=force)
