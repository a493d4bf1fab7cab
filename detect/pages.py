"""Markdown tables, and writing them into a page between its `<!-- name -->` marks."""

import re
from pathlib import Path

import pandas as pd


def markdown(frame: pd.DataFrame) -> str:
    titles = [title[0].upper() + title[1:] for title in frame.columns]
    lines = [titles, ["---"] * len(titles), *frame.astype(str).to_numpy().tolist()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def write_tables(name: str, tables: dict[str, pd.DataFrame]) -> None:
    """Replace the table under each mark of a page in this folder."""
    path = Path(__file__).with_name(name)
    page = path.read_text(encoding="utf-8")
    for mark, table in tables.items():
        new = f"<!-- {mark} -->\n{markdown(table)}\n"
        page, found = re.subn(rf"<!-- {mark} -->\n(\|.*\n)*", new, page)
        if not found:
            raise ValueError(f"{name} has no mark for the table {mark!r}.")
    path.write_text(page, encoding="utf-8")
