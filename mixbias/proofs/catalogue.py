"""Every entry, by topic, and the function that checks them."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from mixbias.errors import InputError
from mixbias.proofs.entries import Chapter, Entry, Report
from mixbias.proofs.errata import alpha as alpha_errata
from mixbias.proofs.errata import cases as case_errata
from mixbias.proofs.errata import spearman as spearman_errata
from mixbias.proofs.theorems import (
    alpha,
    cases,
    classifier,
    correlations,
    detection,
    existence,
    observations,
    spearman,
)


class Topic(NamedTuple):
    title: str
    chapters: tuple[Chapter, ...]

    @property
    def entries(self) -> list[Entry]:
        return [entry for chapter in self.chapters for entry in chapter.entries]


TOPICS = {
    "alpha": Topic("Cronbach's alpha", (alpha.chapter, observations.chapter)),
    "spearman": Topic("Spearman's rho", (spearman.chapter,)),
    "correlations": Topic("Pearson, Kendall and ties", (correlations.chapter,)),
    "cases": Topic("The root cases", (cases.chapter, classifier.chapter)),
    "existence": Topic("A witness for every case", (existence.chapter,)),
    "detection": Topic("Detection", (detection.chapter,)),
    "errata": Topic("Errata", (alpha_errata.chapter, spearman_errata.chapter, case_errata.chapter)),
}
ENTRIES = {entry.claim.name: entry for topic in TOPICS.values() for entry in topic.entries}


def verify(name: str | None = None) -> Report:
    """Check the whole catalogue, or the entry or the topic called `name`.

    The topics are alpha, spearman, correlations, cases, existence, detection and errata. Any
    other name, such as "Theorem 2.1", picks the entries that have it in their name or source.

    >>> (result,) = verify("lemma-2.0.2")
    >>> result.holds, result.verdict
    (True, 'proved')
    """
    return Report(tuple(entry.check() for entry in _chosen(name)))


def _chosen(name: str | None) -> list[Entry]:
    if name is None:
        return list(ENTRIES.values())
    key = _slug(str(name))
    if key in TOPICS:
        return TOPICS[key].entries
    if key in ENTRIES:
        return [ENTRIES[key]]
    part = re.compile(rf"\b{re.escape(key)}(?![.]?\w)")
    cited = [e for e in ENTRIES.values() if part.search(_slug(f"{e.claim.name} {e.claim.source}"))]
    if key and cited:
        return cited
    near = get_close_matches(key, [*TOPICS, *ENTRIES])
    advice = (
        f"Did you mean {' or '.join(near)}?" if near else f"The topics are {', '.join(TOPICS)}."
    )
    raise InputError(f"There is no entry or topic called {name!r}. {advice}")


def _slug(text: str) -> str:
    return "-".join(text.lower().replace("_", " ").split())
