"""The catalogue as Markdown pages whose mathematics GitHub displays."""

import re

from mixbias.proofs.catalogue import ENTRIES, TOPICS, entries_on
from mixbias.proofs.papers import PAPERS, Statement
from mixbias.proofs.reports import Report
from mixbias.proofs.results import AS_PRINTED, VERDICTS
from mixbias.proofs.steps import Evidence

NOTICE = "<!-- Written by `mixbias verify --out proofs --force`. Do not edit. -->"
INTRODUCTION = """\
# Proofs

These pages check the mathematics of two papers, correct it where needed, and extend it.

- T. R. Camper, *Essays on Mixture Models*, M.S. thesis, Georgia Southern University, 2019.
- M. J. Ilagan and C. F. Falk, *Unsupervised detection of random responding for Likert-type \
inventories with varying numbers of response categories*.

A sample mixes a valid population $V$ with a contaminant $C$. The contaminant's share is $p$, and \
$M$ is the mixture. The bias is a statistic's value in $M$ less its value in $V$. For alpha and \
Spearman's rho it has the sign of a polynomial in $p$, whose coefficients $a$, $b$ and $c$ decide \
its case. A bar marks a mean over the items, \
and $\\Delta_i$ is the difference between the two means of item $i$.

An entry is one claim with the steps of its argument. The machine checks each step that is not \
marked as assumed. The sentences that join the steps are for the reader to judge. "The library" is \
mixbias: the checks call the same functions that compute users' numbers.

[The papers' statements](statements.md) lists each numbered statement with its entries, and says \
whether it is true as printed.

An entry's verdict goes by its weakest step, counting the steps of the entries that it rests on."""
MEANINGS = {
    Evidence.IDENTITY: "SymPy reduces the difference of the two sides to zero",
    Evidence.DECISION: "z3 shows that no real values make the statement false",
    Evidence.FINITE: "Every case of a stated finite set, in exact arithmetic",
    Evidence.NUMERICAL: "Interval or floating-point arithmetic at stated values",
    Evidence.ASSUMED: "A standard result or a definition that is cited and not checked",
}
ERRATA_PREFACE = """\
The thesis's main results stand: both bias polynomials are right, and every case occurs. \
These notes are for readers who apply its details. They rest on machine-extracted text, so a \
slip may come from the extraction and not from the author. Please compare with the original. \
We found no mathematical error in the paper of Ilagan and Falk."""
MISPRINTS = """\
## Cross-references and labels

These come from reading. There is nothing in them for a machine to check.

| Place | Printed | Meant |
|---|---|---|
| Camper, chapter 1 | Chapter 4 concludes the thesis | Our copy ends with chapter 3 |
| Camper, proof of Theorem 2.1 | Figure 3.2; the subcases for two and four | \
Figure 2.1; two and three |
| Camper, Table 2.1, case 5 | The contaminant's means have the subscript iV | iC |
| Camper, after Theorem 2.1 | Table 3.4 | Table 2.3 |
| Camper, section 2.2 | Straight-lining is predictable if no item is reverse keyed | \
Observation 4 also needs a common valid mean |
| Camper, section 3.1 | The mixture model of Definition 3 | Definition 2 |
| Camper, section 3.1 | The cases described in section 3.2 | Section 3.3 |
| Camper, Appendix B.0.1 and B.0.3 | A discriminant that is real, or non-negative | Positive |
| Ilagan and Falk, section 2.2 | The binomial's size has the respondent's subscript i | \
The item's, j |
| Ilagan and Falk, Figures 3 to 5 | Four metrics | The three that are listed |"""


def pages(report: Report) -> dict[str, str]:
    """Return the text of each page by its file name, from a report on the whole catalogue."""
    homes = {entry.claim.name: name for name, topic in TOPICS.items() for entry in topic.entries}
    legend = [f"| {kind} | {MEANINGS[kind]} | {VERDICTS[kind]} |" for kind in Evidence]
    index = [
        INTRODUCTION,
        "\n".join(["| Evidence | Meaning | Verdict |", "|---|---|---|", *legend]),
    ]
    texts = {}
    for name, topic in TOPICS.items():
        results = tuple(report[entry.claim.name] for entry in topic.entries)
        sections = [f"## {result.name}\n\n{result._repr_markdown_()}" for result in results]
        if name == "errata":
            sections = [ERRATA_PREFACE, *sections, MISPRINTS]
        texts[f"{name}.md"] = [f"# {topic.title}", "[All topics](README.md)", *sections]
        index += [f"## [{topic.title}]({name}.md)", Report(results)._repr_markdown_()]
    texts["README.md"] = [*index[:2], f"In all: {report.summary}", *index[2:]]
    texts["statements.md"] = ["# The papers' statements", "[All topics](README.md)"]
    for paper, statements in PAPERS.items():
        header = [
            "| Statement | Says | Found | Entries, or why there is none |",
            "|---|---|---|---|",
        ]
        rows = (_row(statement, report) for statement in statements)
        texts["statements.md"] += [f"## {paper}", "\n".join([*header, *rows])]

    def link(found: re.Match[str]) -> str:
        entry = found[1]
        if entry not in ENTRIES:
            return found[0]
        return f"[{entry}]({homes[entry]}.md#{entry.replace('.', '')})"

    return {
        file: re.sub(r"`([\w.-]+)`", link, _for_github("\n\n".join([NOTICE, *parts]))) + "\n"
        for file, parts in texts.items()
    }


def _row(statement: Statement, report: Report) -> str:
    found, entries = "", statement.note
    if statement.entries:
        own = Report(tuple(report[name] for name in entries_on(statement)), statement)
        found = "not confirmed" if own.as_printed is None else AS_PRINTED[own.as_printed]
        named = (x for x in own if x.name in statement.entries or x.printed)
        entries = ", ".join(f"`{result.name}` ({result.verdict})" for result in named)
        entries = f"{entries}. {statement.note}" if statement.note else entries
    return f"| {statement.label} | {statement.says} | {found} | {entries} |"


def _for_github(markdown: str) -> str:
    """Fence the mathematics, or GitHub would first read its backslashes and stars as Markdown."""
    blocks = re.sub(r"\$\$\n(.*?)\n\$\$", r"```math\n\1\n```", markdown, flags=re.DOTALL)
    return re.sub(r"\$([^$]+)\$", r"$`\1`$", blocks)
