"""Drafting a codebook from what a file states. The rest becomes questions."""

import re

from mixbias.errors import InputError
from mixbias.survey.codebook_file import read_codebook
from mixbias.survey.draft.content import Draft
from mixbias.survey.draft.options import PRIVATE
from mixbias.survey.draft.scales import draft_scales
from mixbias.survey.draft.screening import draft_screening
from mixbias.survey.layouts import one_row_each
from mixbias.survey.reading import Source, read_table
from mixbias.survey.responses import survey_of
from mixbias.survey.spelling import listed, name_key, shown
from mixbias.survey.table import Table

OPENING = (
    "Drafted from the file alone. Under reverse are the items that run against most of their "
    "scale. A file that was already reverse-scored needs reverse and already_reversed by hand."
)
NO_ITEMS = (
    "No rating items were found. Add each scale as [scales.NAME], with lines such as "
    'items = ["Q1", "Q2"] and range = [1, 5].'
)
ID = re.compile(r"((response|respondent|participant|subject|case) ?)?id|case")


def draft_codebook(source: Source, *, sheet: str | None = None, encoding: str | None = None) -> str:
    """Draft a codebook from what a file states, with questions on whatever is in doubt.

    Parameters
    ----------
    source : path or DataFrame
        The survey. Of its cells, only shared response options are copied.
    sheet : str, optional
        A workbook's sheet, if not the largest.
    encoding : str, optional
        A text file's encoding, if not Unicode or Windows-1252.

    Returns
    -------
    str
        The codebook as TOML. It does not run until no question is left under `confirm`.

    Examples
    --------
    >>> import pandas as pd
    >>> answers = ["Agree", "Disagree", "Neutral", "Agree"]
    >>> print(draft_codebook(pd.DataFrame({"trust1": answers, "trust2": answers[::-1]})))
    # Drafted from the file alone...
    confirm = [
        'Scale "trust": The answers leave "trust1", "trust2" in doubt. Are they one scale...
    [scales.trust]
    items = ["trust1", "trust2"]
    levels = ["Disagree", "Neutral", "Agree"]
    """
    return str(make_draft(source, sheet=sheet, encoding=encoding))


def make_draft(source: Source, *, sheet: str | None = None, encoding: str | None = None) -> Draft:
    """Return the draft in a form whose questions can be answered one by one."""
    table = one_row_each(read_table(source, sheet=sheet, encoding=encoding))
    draft = Draft({("sheet",): sheet, ("encoding",): encoding}, [], [OPENING, *table.notes])
    draft_scales(draft, table)
    if not draft.items:
        draft.ask(NO_ITEMS)
        return draft
    draft_screening(draft, table)
    draft.comments += _comments(draft, table)
    if not draft.questions:
        try:
            survey_of(table, read_codebook(draft.content()))
        except InputError as error:
            draft.ask(" ".join(str(error).split()))
    return draft


def _comments(draft: Draft, table: Table) -> list[str]:
    items, comments = set(draft.items), []
    left = [name for name in table.columns if name and name not in items]
    # In a file with no header, the "names" are one respondent's cells.
    if left and not any(PRIVATE.search(name[:80]) or name.isdecimal() for name in left):
        comments.append(f"These columns are not items: {listed(left, 40)}.")
    if ids := [name for name in left if ID.fullmatch(name_key(name))]:
        comments.append(f"To name the respondents in the results, add: id = {shown(ids[0])}")
    return comments
