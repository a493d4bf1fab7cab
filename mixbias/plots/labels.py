"""The words on a curve's figure, for the Matplotlib figures and the explorer alike."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mixbias.bias import BiasCurve, Simulation

SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
SHARE_LABEL = "Contaminant's share, p"


def polynomial_text(coefficients: Sequence[float]) -> str:
    """The polynomial as one would write it.

    >>> polynomial_text([-4, 0, 1.23456]), polynomial_text([86_321, -1])
    ('f(p) = -4p³ + 1.23p', 'f(p) = 86300p² - p')
    """
    powers = [f"p{n}".translate(SUPERSCRIPTS) for n in range(len(coefficients), 1, -1)] + ["p"]
    rounded = (float(f"{each:.3g}") for each in coefficients)
    terms = [f"{each:g}{power}" for each, power in zip(rounded, powers, strict=True) if each]
    text = " + ".join(re.sub(r"^(-?)1p", r"\1p", term) for term in terms)
    return "f(p) = " + (text.replace("+ -", "- ") or "0")


def pattern_text(pattern: str) -> str:
    """A pattern of signs in words.

    >>> pattern_text("-+-")
    'Deflates, then inflates, then deflates'
    """
    verbs = {"+": "inflates", "-": "deflates", "0": "no bias", "?": "undefined"}
    return ", then ".join(verbs[sign] for sign in pattern).capitalize()


def heading(curve: BiasCurve) -> str:
    """A curve's pattern in words, with its case if it has one."""
    return pattern_text(curve.pattern) + (f" (case {curve.case})" if curve.case else "")


def share_text(share: float) -> str:
    """A share as a percentage, which never rounds to an end that it does not reach.

    >>> share_text(0.25), share_text(0.9996), share_text(0.00012)
    ('25%', '>99%', '<1%')
    """
    return "<1%" if share < 0.01 else ">99%" if share > 0.99 else f"{share:.0%}"


def undefined_samples(simulation: Simulation) -> str:
    """How many samples have no statistic, in a few words, or nothing if all have it."""
    share = simulation.undefined / simulation.biases.size
    words = "all" if share == 1 else share_text(share)
    return f"undefined in {words} of the samples" if share else ""
