"""`mixbias verify`: check the theorems, or a claim of one's own."""

from pathlib import Path

import click

from mixbias.atomic import check_output
from mixbias.cli.terminal import force_option


@click.command(short_help="Check the theorems and errata, or a claim of your own.")
@click.argument("name", required=False)
@click.option("--claim", metavar="TEXT", help="Decide this claim about the coefficients instead.")
@click.option(
    "--statistic",
    type=click.Choice(["alpha", "spearman"], case_sensitive=False),
    help="What the claim is about. By default spearman if it names c or a case that alpha lacks.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the whole catalogue to this folder as Markdown.",
)
@force_option
def verify(
    name: str | None, claim: str | None, statistic: str | None, out: Path | None, force: bool
) -> None:
    """Check every theorem and erratum, or the entry or topic called NAME.

    The topics are alpha, spearman, correlations, cases, existence, detection and errata. One
    entry is shown step by step. The exit status is 1 if anything fails.

    \b
      mixbias verify lemma-2.0.1
      mixbias verify --claim "a > 0 and b > 0 implies case == '2'"
    """
    if sum(choice is not None for choice in (name, claim, out)) > 1:
        raise click.UsageError("Give only one of NAME, --claim and --out.")
    if statistic and claim is None:
        raise click.UsageError("--statistic says what a --claim is about. Give a claim too.")
    from mixbias import proofs

    if claim is not None:
        verdict = proofs.check(claim, statistic=statistic)
        click.echo(f"The claim {verdict}.")
        raise SystemExit(not verdict.holds)

    report = proofs.verify(name)
    click.echo(report)
    if not report.holds:
        for result in report:
            if not result.holds and len(report) > 1:
                click.echo(f"\n{result}", err=True)
        raise SystemExit(1)
    if out is not None:
        from mixbias.atomic import atomic_path
        from mixbias.proofs.pages import pages

        texts = {out / file: text for file, text in pages(report).items()}
        for path in texts:
            check_output(path, force=force)
        for path, text in texts.items():
            with atomic_path(path) as draft:
                draft.write_text(text, encoding="utf-8", newline="\n")
        click.echo(f"Wrote {len(texts)} pages to {out}.")
