"""Finished replicates, in an SQLite file so that a killed study loses only the work in hand."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd

from mixbias.errors import InputError
from mixbias.study.design import Cell, Score

FORMAT_VERSION = 2
FIRST_POSTERIOR = "posterior 0.1.0"  # format 1 scored another detector under the name "posterior"
SCHEMA = """
CREATE TABLE IF NOT EXISTS study (format_version INTEGER, fingerprint TEXT);
CREATE TABLE IF NOT EXISTS scores (
    items TEXT, responders TEXT, "rows" INTEGER, share REAL, replicate INTEGER, method TEXT,
    sensitivity REAL, specificity REAL, accuracy REAL,
    PRIMARY KEY (items, responders, "rows", share, method, replicate)
) WITHOUT ROWID;
"""


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def finished(self, cell: Cell, method: str) -> set[int]:
        query = 'SELECT replicate FROM scores WHERE (items, responders, "rows", share, method) = '
        return {row[0] for row in self.database.execute(f"{query}(?,?,?,?,?)", (*cell, method))}

    def add(self, cell: Cell, scores: Sequence[Score]) -> None:
        with self.database:
            self.database.executemany(
                "INSERT OR REPLACE INTO scores VALUES (?,?,?,?,?,?,?,?,?)",
                [(*cell, *score) for score in scores],
            )

    def scores(self) -> pd.DataFrame:
        return pd.read_sql("SELECT * FROM scores ORDER BY 1, 2, 3, 4, 6, 5", self.database)


@contextmanager
def open_store(path: Path, fingerprint: str) -> Iterator[Store]:
    """Open or start the store of the study that `fingerprint` stands for."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(SCHEMA)
            stored = database.execute("SELECT * FROM study").fetchone()
            if stored is None:
                with database:
                    database.execute(
                        "INSERT INTO study VALUES (?,?)", (FORMAT_VERSION, fingerprint)
                    )
            elif stored == (1, fingerprint):
                with database:
                    rename = "UPDATE scores SET method = ? WHERE method = 'posterior'"
                    database.execute(rename, (FIRST_POSTERIOR,))
                    database.execute("UPDATE study SET format_version = ?", (FORMAT_VERSION,))
            elif stored != (FORMAT_VERSION, fingerprint):
                raise InputError(
                    f"{path} holds a study of other answers, or with another seed or format. "
                    "Choose another folder."
                )
            yield Store(database)
    except sqlite3.DatabaseError as error:
        raise OSError(f"Cannot use {path}: {error}.") from error
