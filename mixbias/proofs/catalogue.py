"""Every entry, by topic, and the function that checks them."""

import re
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from mixbias.errors import InputError
from mixbias.proofs.entries import Entry, EntryGroup
from mixbias.proofs.errata import alpha as alpha_errata
from mixbias.proofs.errata import cases as case_errata
from mixbias.proofs.errata import spearman as spearman_errata
from mixbias.proofs.papers import PAPERS, Statement
from mixbias.proofs.printing import plain_prose
from mixbias.proofs.reports import Report
from mixbias.proofs.results import Result
from mixbias.proofs.theorems import (
    alpha,
    cases,
    classifier,
    correlations,
    detection,
    existence,
    fast_path,
    influence,
    observations,
    pearson,
    ratios,
    regression,
    spearman,
    switching,
    validity,
)


class Topic(NamedTuple):
    title: str
    groups: tuple[EntryGroup, ...]

    @property
    def entries(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group.entries]


TOPICS = {
    "alpha": Topic("Cronbach's alpha", (alpha.group, observations.group, switching.group)),
    "spearman": Topic("Spearman's rho", (spearman.group,)),
    "correlations": Topic("Pearson, Kendall and ties", (pearson.group, correlations.group)),
    "general": Topic("Any statistic", (ratios.group, regression.group, influence.group)),
    "cases": Topic("The root cases", (cases.group, classifier.group)),
    "existence": Topic("An example of every case", (existence.group,)),
    "detection": Topic("Detection", (validity.group, detection.group, fast_path.group)),
    "errata": Topic("Errata", (alpha_errata.group, spearman_errata.group, case_errata.group)),
}
ENTRIES = {entry.claim.name: entry for topic in TOPICS.values() for entry in topic.entries}


def _slug(text: str) -> str:
    return "-".join(text.lower().replace("_", " ").split())


STATEMENTS = {_slug(statement.label): statement for paper in PAPERS.values() for statement in paper}


def verify(name: str | None = None) -> Report:
    """Check the whole catalogue, or the statement, entry or topic called `name`.

    Parameters
    ----------
    name : str, optional
        A statement of either paper ("Theorem 2.1", "(2.4)", "MCP"), an entry
        ("alpha-sign"), or a topic: alpha, spearman, correlations, general, cases, existence,
        detection or errata. Other words pick the entries that have them in their name or source.

    Returns
    -------
    Report
        The results. For a statement they include its errata: `holds` is about the claim as
        corrected, and `as_printed` about the paper's own words.

    References
    ----------
    Camper, T. R. (2019). Essays on mixture models. M.S. thesis, Georgia Southern University.

    Ilagan, M. J., & Falk, C. F. Unsupervised detection of random responding for Likert-type
    inventories with varying numbers of response categories.

    Examples
    --------
    >>> (result,) = verify("lemma-2.0.2")
    >>> result.holds, result.verdict
    (True, 'proved')
    >>> report = verify("Observation 5")
    >>> report.holds, report.as_printed
    (True, False)
    """

    @cache
    def checked(name: str) -> Result:
        return ENTRIES[name].check(map(checked, ENTRIES[name].cites))

    if name is None:
        return Report(tuple(map(checked, ENTRIES)))
    statement = STATEMENTS.get(_slug(re.sub(r"^\((.*)\)$", r"Equation \1", str(name))))
    names = entries_on(statement) if statement else _named(str(name))
    return Report(tuple(map(checked, names)), statement)


def entries_on(statement: Statement) -> list[str]:
    """Return a statement's own entries, their errata, and the others that have it as a source."""
    if not statement.entries:
        raise InputError(f"{statement.label} has no entry. {plain_prose(statement.note)}")
    errata = [erratum for name in statement.entries for erratum in ENTRIES[name].claim.errata]
    return list(dict.fromkeys([*statement.entries, *errata, *_mentioning(statement.label)]))


def _named(name: str) -> list[str]:
    key = _slug(name)
    if key in TOPICS:
        return [entry.claim.name for entry in TOPICS[key].entries]
    if key in ENTRIES:
        return [key]
    if key and (found := _mentioning(name)):
        return found
    near = get_close_matches(key, {*TOPICS, *ENTRIES, *STATEMENTS})
    advice = (
        f"Did you mean {' or '.join(near)}?" if near else f"The topics are {', '.join(TOPICS)}."
    )
    raise InputError(f"There is no entry or topic called {name!r}. {advice}")


def _mentioning(words: str) -> list[str]:
    part = re.compile(rf"\b{re.escape(_slug(words))}(?![.]?\w)")
    return [
        name
        for name, entry in ENTRIES.items()
        if part.search(_slug(f"{name} {entry.claim.source}"))
    ]
