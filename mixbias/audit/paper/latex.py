"""tables.tex: the methods paragraph and the tables, as a document that any LaTeX compiles."""

import re
from collections.abc import Iterator

from mixbias.audit.paper.tables import ALPHA, BETA, OMEGA, RHO, Manuscript, PaperTable, Symbol
from mixbias.audit.printing import MISSING, printable

ESCAPES = str.maketrans(
    {
        **{mark: f"\\{mark}" for mark in "#$%&{}"},
        "_": r"\_\allowbreak{}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "\N{MINUS SIGN}": "$-$",
        "\N{SUPERSCRIPT TWO}": "$^2$",
        MISSING: r"\textemdash{}",
        ALPHA: r"$\alpha$",
        BETA: r"$\beta$",
        OMEGA: r"$\omega$",
        RHO: r"$\rho$",
    }
)
LIGATURES = r"([-<>,'])(?=\1)"
PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=1in]{geometry}
\usepackage{array,booktabs,longtable,iftex}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \usepackage{lmodern}
\fi
\setlength{\tabcolsep}{0pt}
\setlength{\parindent}{0pt}
\raggedright"""
# pdfLaTeX stops at a letter that it lacks, so it gets the letter's code. LuaLaTeX needs a font.
LACKING = r"\ifPDFTeX\DeclareUnicodeCharacter{{{0:04X}}}{{[U+{0:04X}]}}\fi"


def latex(paper: Manuscript) -> str:
    lines = [r"\begin{document}", r"\section*{Method}", _text(paper.methods)]
    if paper.references:
        lines.append(r"\section*{References}")
        lines += [rf"\hangindent=0.5in {_text(each)}\par" for each in paper.references]
    for number, table in enumerate(paper.tables, start=1):
        lines += _table(number, table)
    body = "\n".join([*lines, r"\end{document}", ""])
    lacking = sorted(ord(letter) for letter in set(body) if not _is_latin(letter))
    return "\n".join([PREAMBLE, *map(LACKING.format, lacking), body])


def _is_latin(letter: str) -> bool:
    """Whether LaTeX's T1 fonts have it: they cover western and central Europe."""
    return any(letter.encode(page, "ignore") for page in ("cp1250", "cp1252", "cp1254"))


def _text(text: str) -> str:
    escaped = re.sub(LIGATURES, r"\1\\kern0pt{}", printable(text).translate(ESCAPES))
    return rf"\textit{{{escaped}}}" if isinstance(text, Symbol) else escaped


def _row(cells: list[str]) -> str:
    """The braces keep a leading [ or * from being read as an option of the line break before."""
    return " & ".join(f"{{{_text(cell)}}}" for cell in cells) + r" \tabularnewline"


def _table(number: int, table: PaperTable) -> Iterator[str]:
    columns = "".join(
        rf">{{\{'raggedright' if place < table.labels else 'centering'}}}p{{{share}\linewidth}}"
        for place, share in enumerate(table.widths)
    )
    yield rf"\clearpage\textbf{{Table {number}}}\par\medskip\textit{{{_text(table.title)}}}"
    yield rf"{{\small\begin{{longtable}}{{{columns}}}"
    yield from (r"\toprule", _row(table.header), r"\midrule\endhead\bottomrule\endfoot")
    yield from map(_row, table.rows)
    yield r"\end{longtable}}"
    yield rf"\textit{{Note.}} {_text(table.note)}"
