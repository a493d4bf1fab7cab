"""Drafting `[screening]`: times, display order, groups and named attention checks."""

import re

from mixbias.errors import InputError
from mixbias.survey.display_order import DISPLAY_ORDER, entry_of, item_ranks
from mixbias.survey.draft.columns import read_column
from mixbias.survey.draft.content import Draft
from mixbias.survey.draft.names import CHECK_NAME, POSITION_WORDS, is_named
from mixbias.survey.spelling import listed, name_key, shown
from mixbias.survey.table import Table
from mixbias.survey.variables import holds_numbers

# Names that state seconds, the finest first: Qualtrics', SoSci's and LimeSurvey's pages, any
# "seconds", and a total.
SECONDS = [
    r".* page submit|time\d{3}|grouptime\d+",
    r"(?!duration in).* (seconds|secs?)",
    r"duration in seconds|seconds|time sum|interviewtime|total time",
]
TIMES = r"(.* )?(rt|duration|elapsed?|latency)|.*elapse"
GROUPS = ("arm", "condition", "treatment", "group", "site", "wave")
MOST_GROUPS = 20
CHECK_WORDING = re.compile(
    r"(?i)paying attention|attention check|please (select|choose|mark) ['\"]"
)


def draft_screening(draft: Draft, table: Table) -> None:
    """Add the keys that the columns' names state, and ask about those that they only suggest."""
    items = draft.items
    others = [
        name for name in table.columns if name not in items and len(table.positions(name)) == 1
    ]
    _draft_seconds(draft, table, others)
    patterns = [f"{{item}}_{word}" for word in POSITION_WORDS]
    entries = dict.fromkeys(entry_of(name) for name in others if DISPLAY_ORDER.fullmatch(name))
    order = [entry for entry in (*patterns, *entries) if _orders(table, entry, items)]
    draft.values["screening", "order"] = order[0] if len(order) == 1 else order
    groups = [
        name
        for name in others
        if name_key(name) in GROUPS and 1 < len(table.distinct(table.find(name))[0]) <= MOST_GROUPS
    ]
    if groups:
        draft.values["screening", "group"] = groups[0]
    if len(groups) > 1:
        question = f"Of {listed(groups)}, is the first the group whose answers may differ most?"
        draft.ask(question, ("screening", "group"))
    for name in others:
        _draft_check(draft, table, name)


def _draft_seconds(draft: Draft, table: Table, others: list[str]) -> None:
    for pattern in (*SECONDS, TIMES):
        names = [name for name in others if re.fullmatch(pattern, name_key(name))]
        if names := [name for name in names if holds_numbers(table, name)]:
            per_item = names == [f"{item}_seconds" for item in draft.items]
            draft.values["screening", "seconds"] = "{item}_seconds" if per_item else names
            if pattern == TIMES:
                question = f"Are {listed(names, 6)} the times spent on the items, in seconds?"
                draft.ask(question, ("screening", "seconds"))
            return


def _orders(table: Table, entry: str, items: list[str]) -> bool:
    try:
        return bool(item_ranks(table, entry, items))
    except InputError:
        return False


def _draft_check(draft: Draft, table: Table, name: str) -> None:
    position, entry = table.find(name), ("screening", "checks", name)
    named = is_named(CHECK_NAME, name) or CHECK_WORDING.search(f"{name} {table.wording(position)}")
    column = read_column(table, position) if named and entry not in draft.values else None
    if column and column.mode.share > 0.5:
        draft.values[entry] = passing = [column.mode.answer]
        draft.ask(f"Is {shown(name)} an attention check, passed only by {listed(passing)}?", entry)
