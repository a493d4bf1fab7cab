"""`mixbias init`: draft a codebook."""

from __future__ import annotations

import csv
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from mixbias.atomic import atomic_path, check_output
from mixbias.cli.terminal import EXISTING_FILE, NEW_FILE, force_option
from mixbias.errors import InputError

if TYPE_CHECKING:
    from mixbias.survey.draft.content import Draft, Keys, Question


@click.command()
@click.argument("file", type=EXISTING_FILE)
@click.option("--out", type=NEW_FILE, help="Save the draft here instead of printing it.")
@click.option("--sheet", help="The workbook's sheet, if not the largest.")
@click.option("--encoding", help="The text's encoding, if it is misread, such as cp1250.")
@click.option(
    "--ask/--no-ask", default=None, help="Ask the questions now.  [default: in a terminal]"
)
@force_option
def init(
    file: Path,
    out: Path | None,
    sheet: str | None,
    encoding: str | None,
    ask: bool | None,
    force: bool,
) -> None:
    """Draft a codebook from a survey file.

    It takes what the file states, or what is beyond doubt, and asks about the rest. Questions
    that stay open are listed under `confirm`, and nothing runs until they are gone.
    """
    from mixbias.survey.draft.drafting import make_draft
    from mixbias.survey.spelling import counted

    check_output(out, file, force=force)
    draft = make_draft(file, sheet=sheet, encoding=encoding)
    if ask is None:
        ask = sys.stdin.isatty() and sys.stderr.isatty()
    for question in list(draft.questions) if ask and draft.items else []:
        _ask(draft, question)
    # TOML is UTF-8, whatever the terminal's encoding.
    text = str(draft).encode()
    if out is None:
        click.echo(text, nl=False)
    else:
        with atomic_path(out) as path:
            path.write_bytes(text)
        click.echo(f"Wrote {out}.", err=True)
    if not draft.items:
        click.echo("No rating items were found, so add them as the draft shows.", err=True)
    elif draft.questions:
        left = counted(len(draft.questions), "question")
        click.echo(f"Settle the {left} under `confirm` before you use it.", err=True)


def _ask(draft: Draft, question: Question) -> None:
    click.echo(f"\n{question.text}", err=True)
    for keys in question.entries:
        click.echo(f"  {keys[-1]}: {_typed(draft, keys) or '(none)'}", err=True)
    reply = click.prompt("Yes, no, or later", type=click.Choice(["y", "n", "l"], False), err=True)
    if reply == "y":
        draft.answer(question, {})
    elif reply == "n":
        changes = {
            keys: it for keys in question.entries if (it := _retyped(draft, keys)) is not None
        }
        try:
            if not changes:
                raise InputError("The draft is unchanged.")
            draft.answer(question, changes)
        except InputError as error:
            click.echo(f"{error} The question stays open: edit the file.", err=True)


def _typed(draft: Draft, keys: Keys) -> str:
    value = draft.values.get(keys) or []
    texts = map(str, value if isinstance(value, list) else [value])
    return ", ".join(f'"{text}"' if "," in text else text for text in texts)


def _retyped(draft: Draft, keys: Keys) -> object:
    """Return an entry's new value, or None to keep it."""
    prompt = f"  New {keys[-1]} (commas between; Enter keeps it, - empties it)"
    typed = click.prompt(prompt, "", show_default=False, err=True).strip()
    if not typed:
        return None
    texts = [] if typed == "-" else next(csv.reader([typed], skipinitialspace=True))
    if keys == ("screening", "group"):
        return "".join(texts[:1])
    are_codes = keys[-1] in ("levels", "missing") or "checks" in keys
    return [int(it) if are_codes and it.removeprefix("-").isdecimal() else it for it in texts]
