"""`mixbias verify`: check the theorems, or a claim of one's own."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mixbias.atomic import check_output
from mixbias.cli.terminal import force_option

if TYPE_CHECKING:
    from mixbias.proofs import Result

UNSETTLED = 3


@click.command(short_help="Check the theorems and errata, or a claim of your own.")
@click.argument("name", required=False)
@click.option("--claim", metavar="TEXT", help="Decide this claim about a bias instead.")
@click.option(
    "--statistic",
    type=click.Choice(["alpha", "spearman"], case_sensitive=False),
    help="What the claim is about. By default spearman if it has a name that alpha lacks.",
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
    """Check every theorem and erratum, or the statement, entry or topic called NAME.

    A paper's statement, or one entry, is shown step by step. The topics are alpha, spearman,
    correlations, general, cases, existence, detection and errata. The exit status is 1 if
    anything fails, and 3 if something is neither proved nor refuted.

    \b
      mixbias verify "Theorem 2.1"
      mixbias verify --claim "alpha_c > alpha_v implies bias > 0 for some p"
    """
    if sum(choice is not None for choice in (name, claim, out)) > 1:
        raise click.UsageError("Give only one of NAME, --claim and --out.")
    if statistic and claim is None:
        raise click.UsageError("--statistic says what a --claim is about. Give a claim too.")
    from mixbias import proofs

    if claim is not None:
        try:
            verdict = proofs.check(claim, statistic=statistic)
        except proofs.UndecidedError as error:
            click.echo(f"The claim is undecided. {error}")
            raise SystemExit(UNSETTLED) from error
        click.echo(f"The claim {verdict}{'' if verdict.counterexample else '.'}")
        raise SystemExit(0 if verdict.holds else 1 if verdict.refuted else UNSETTLED)

    report = proofs.verify(name)
    click.echo(report)
    if not report.holds:
        for result in _stopped_in(report):
            click.echo(f"\n{result}", err=True)
        raise SystemExit(1 if report.failed else UNSETTLED)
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


def _stopped_in(results: Iterable[Result]) -> list[Result]:
    """The entries whose own steps did not all pass, among these and the ones that they cite."""
    found: dict[str, Result] = {}
    for result in results:
        found |= {cited.name: cited for cited in _stopped_in(result.rests_on)}
        if result.error or not all(step.holds for step in result.steps):
            found[result.name] = result
    return list(found.values())
