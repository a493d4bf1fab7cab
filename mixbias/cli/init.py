"""`mixbias init`: draft a codebook."""

from pathlib import Path

import click

from mixbias.atomic import check_output
from mixbias.cli.terminal import EXISTING_FILE, NEW_FILE, force_option


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--out", type=NEW_FILE, help="Save the draft here instead of printing it.")
@click.option("--sheet", help="The workbook's sheet, if not the largest.")
@click.option("--encoding", help="The text's encoding, if it is misread, such as cp1250.")
@force_option
def init(
    file: Path, out: Path | None, sheet: str | None, encoding: str | None, force: bool
) -> None:
    """Draft a codebook from a survey file.

    Items, scales, ranges, labels, missing codes and reversed items are guessed from the data.
    Each guess is marked: check it against the questionnaire.
    """
    from mixbias.atomic import atomic_path
    from mixbias.survey import draft_codebook

    check_output(out, file, force=force)
    # TOML is UTF-8, whatever the terminal's encoding.
    draft = draft_codebook(file, sheet=sheet, encoding=encoding).encode()
    if out is None:
        click.echo(draft, nl=False)
        return
    with atomic_path(out) as path:
        path.write_bytes(draft)
    advice = (
        "Check each GUESS in it, the reversed items above all."
        if b"\nitems = " in draft
        else "No rating items were found, so add them as it shows."
    )
    click.echo(f"Wrote {out}. {advice}", err=True)
