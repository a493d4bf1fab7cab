"""The draft codebook, as TOML for a person to check."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator
from itertools import count

from mixbias.survey.draft.columns import MARKED_REVERSED, id_column
from mixbias.survey.draft.options import PRIVATE
from mixbias.survey.draft.scales import Guess, guess_scales
from mixbias.survey.reading import Source, read_table
from mixbias.survey.spelling import counted, listed, name_key

WIDTH = 96
OPENING = """\
# A draft codebook. Every GUESS comes from the data alone: check it against the questionnaire.
# Then delete the next line; until you do, results carry a note that they rest on a draft.
draft = true
# If the file was already reverse-scored, list those items under reverse, and uncomment:
# already_reversed = true"""
EXAMPLE = """\
# No block of rating items was found. The file needs a row of column names, and a text file needs
# commas, semicolons, tabs or bars between its cells. If it has them, describe each scale like this:
# [scales.mood]
# items = ["Q1", "Q2", "Q3"]
# range = [1, 5]
# reverse = ["Q2"]"""


def draft_codebook(source: Source, *, sheet: str | None = None, encoding: str | None = None) -> str:
    """Guess a file's items, scales, options, missing codes and reversed items, as TOML.

    Every guess is marked. Of the file's cells, only shared response options are copied.

    >>> import pandas as pd
    >>> answers = ["Agree", "Disagree", "Neutral", "Agree"]
    >>> print(draft_codebook(pd.DataFrame({"trust1": answers, "trust2": answers[::-1]})))
    # A draft codebook...
    [scales.trust]
    # GUESS: ...
    items = ["trust1", "trust2"]
    # GUESS: ordered by their wording...
    levels = ["Disagree", "Neutral", "Agree"]
    """
    table = read_table(source, sheet=sheet, encoding=encoding)
    guesses = guess_scales(table)
    top = [OPENING, *map(_comment, table.notes)]
    if name := id_column(table):
        top += ["# GUESS: to name respondents in the results, uncomment:", f"# id = {_toml(name)}"]
    settings = {"sheet": sheet, "encoding": encoding}
    top += [f"{key} = {_toml(value)}" for key, value in settings.items() if value]
    sections = ["\n".join(_section(*named)) for named in _with_unique_names(guesses)]
    used = {column.position for guess in guesses for column in guess.columns}
    left = [name for at, name in enumerate(table.columns) if at not in used and name]
    # In a file with no header, the "names" are one respondent's cells.
    if any(PRIVATE.search(name[:80]) or name.isdecimal() for name in left) or not guesses:
        left = []
    closing = [_comment(f"GUESS: these columns are not items: {listed(left, 40)}.")] if left else []
    return "\n\n".join(["\n".join(top), *(sections or [EXAMPLE]), *closing]) + "\n"


def _with_unique_names(guesses: list[Guess]) -> Iterator[tuple[str, Guess]]:
    taken = [guess.name for guess in guesses]
    for guess in guesses:
        name = guess.name
        if sum(it.name == name for it in guesses) > 1:
            name = next(it for n in count(1) if (it := f"{guess.name}_{n}") not in taken)
            taken.append(name)
        yield name, guess


def _section(name: str, guess: Guess) -> Iterator[str]:
    options, names = guess.options, [column.name for column in guess.columns]
    key = name if re.fullmatch(r"\w+", name, re.ASCII) else _toml(name)
    yield f"[{'unscored' if guess.reverse is None else 'scales'}.{key}]"
    yield from _entry("items", names, guess.reason)

    def spelled(keys: list[str | float]) -> list[str | float]:
        return [options.spellings[it] if isinstance(it, str) else it for it in keys]

    if options.is_range:
        yield from _entry("range", [options.levels[0], options.levels[-1]], options.reason)
    else:
        yield from _entry("levels", spelled(options.levels), options.reason)
    if options.missing:
        yield from _entry("missing", spelled(options.missing), "these seem to mean no answer")
    if options.withheld:
        yield _comment(
            f"CHECK: {counted(options.withheld, 'rare text')} in these columns may be private, "
            "and so not copied. Reading the file will show each."
        )
    if guess.reverse:
        reason = "these run against the other items. CHECK that they are the reverse-worded ones"
        yield from _entry("reverse", guess.reverse, reason)
    marked = [name for name in names if MARKED_REVERSED.search(name_key(name))]
    if guess.reverse == [] and 0 < len(marked) < len(names):
        yield _comment(
            f"CHECK: {listed(marked)} are named as reversed but do not run against the others, "
            "so the file may be reverse-scored already. If so, uncomment already_reversed and:"
        )
        yield f"# reverse = [{', '.join(map(_toml, marked))}]"


def _entry(key: str, values: Iterable[str | float], reason: str) -> Iterator[str]:
    yield _comment(f"GUESS: {reason}.")
    lines = [f"{key} = ["]
    for value in map(_toml, values):
        if len(lines[-1]) + len(value) > WIDTH:
            lines.append("    ")
        lines[-1] += f"{value}, "
    yield "\n".join(map(str.rstrip, lines)).removesuffix(",") + "]"


def _comment(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, WIDTH, initial_indent="# ", subsequent_indent="# ")


def _toml(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:.15g}"
    # TOML's strings are JSON's, except that no control character may stand bare.
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\xa0]", lambda match: f"\\u{ord(match[0]):04x}", text)
