"""Every numbered statement of the two papers, and the entries that check it."""

from typing import NamedTuple


class Statement(NamedTuple):
    """A statement is true as printed if all its `entries` are.

    `note` says how its words are read, or why it has no entry.
    """

    label: str
    says: str
    entries: tuple[str, ...] = ()
    note: str = ""


def _checked(label: str, says: str, entries: str, reading: str = "") -> Statement:
    return Statement(label, says, tuple(entries.split()), reading)


def _unchecked(label: str, says: str, why: str) -> Statement:
    return Statement(label, says, note=why)


def _spearman_cases(cases: str) -> str:
    return " ".join(f"spearman-case-{case}" for case in cases.split())


_EXISTENCE = "alpha-exists-continuous alpha-exists-five-point alpha-exists-binary"
_DEFINITION = "A definition claims nothing."
_AT_LEAST = "The sensitivity is at least the nominal one, and ties or few items make it higher."
_GIVEN_OTHERS = "The independence is given the other rows, which all of the tests share."
_SIMULATED = "A simulation's result is no theorem; `mixbias study` runs that design."

CAMPER = (
    _unchecked("Definition 1", "A mixture distribution", _DEFINITION),
    _unchecked("Definition 2", "The mixture of V and C", f"{_DEFINITION} `lemma-2.0.1` uses it."),
    _unchecked("Definition 3", "The bias", f"{_DEFINITION} Every derivation uses it."),
    _unchecked("Equation 2.1", "Cronbach's alpha", f"{_DEFINITION} `alpha-forms` uses it."),
    _checked("Equation 2.2", "Alpha from averages", "alpha-forms"),
    _unchecked("Equation 2.3", "The mixture of k items", f"{_DEFINITION} It is Definition 2."),
    _checked("Lemma 2.0.1", "The covariance of a mixture", "lemma-2.0.1"),
    _checked("Lemma 2.0.2", "Average covariance is at most average variance", "lemma-2.0.2"),
    _checked("Theorem 2.1", "Alpha has five cases, and each occurs", f"theorem-2.1 {_EXISTENCE}"),
    _checked("Equation 2.4", "Alpha's bias as one fraction", "alpha-sign"),
    _checked("Equation 2.5", "The coefficient a", "alpha-coefficients"),
    _checked("Equation 2.6", "The coefficient b", "alpha-coefficients"),
    _checked("Table 2.1", "The five cases on five-point items", "alpha-exists-five-point"),
    _checked("Table 2.2", "The five cases on binary items", "alpha-exists-binary"),
    _checked("Table 2.3", "Ten respondents with a pooled alpha of .87", "table-2.3"),
    _unchecked("Figure 2.1", "Sketches of the cases", "It illustrates `theorem-2.1`."),
    _unchecked("Figure 2.2", "Table 2.1, simulated", "See `alpha-exists-five-point`."),
    _checked("Observation 1", "Common means rule out case 5", "observation-1"),
    _checked("Equation 2.7", "The coefficient a with common means", "observation-1"),
    _checked("Observation 2", "Three forces inflate alpha", "observation-2"),
    _checked("Observation 3", "Random answers with the valid means deflate alpha", "observation-3"),
    _checked("Observation 4", "Straight-lining inflates alpha", "observation-4"),
    _checked("Observation 5", "Alternating answers can give case 5", "observation-5"),
    _checked("Observation 6", "Mixtures can be nested", "observation-6"),
    _unchecked("Definition 4", "A copula", _DEFINITION),
    _unchecked(
        "Theorem 3.1", "Sklar's theorem", "The thesis cites it, and `lemma-3.2.1` assumes it."
    ),
    _unchecked(
        "Equation 3.1",
        "Spearman's rho from the copula",
        "The thesis cites it, and `spearman-coefficients` assumes it.",
    ),
    _checked("Lemma 3.2.1", "The copula of a mixture", "lemma-3.2.1"),
    _checked("Lemma 3.2.2", "The margins of a mixture", "lemma-3.2.2"),
    _checked("Equation 3.2", "The marginal densities of a mixture", "lemma-3.2.2"),
    _checked("Lemma 3.2.3", "The product of those densities", "lemma-3.2.3"),
    _checked("Theorem 3.2", "Spearman's bias is a cubic", "theorem-3.2"),
    _unchecked(
        "Equation 3.3",
        "The valid population's integral, by its copula",
        "It is Sklar's theorem again, which `spearman-coefficients` assumes.",
    ),
    _checked("Section 3.3", "The 14 cases are all that there are", "spearman-partition"),
    _checked(
        "Section 3.3.1",
        "The inequalities of cases 1 and 2",
        _spearman_cases("1a 1b 1c 1d 2a 2b 2c 2d"),
    ),
    _checked("Section 3.3.2", "The inequalities of cases 3 and 4", _spearman_cases("3a 3b 4a 4b")),
    _checked("Section 3.3.3", "The inequalities of cases 5 and 6", _spearman_cases("5 6")),
    _checked(
        "Section 3.4", "A parameter set for each case", "spearman-exists spearman-exists-2c-5"
    ),
    _unchecked("Figure 3.1", "Sketches of the cases", "It illustrates section 3.3."),
    _unchecked("Figure 3.2", "The 14 sets, simulated", "See `spearman-exists`."),
    _checked("Appendix A.1", "The proof of Lemma 2.0.2", "lemma-2.0.2"),
    _checked("Appendix B.0.1", "Deriving cases 1 and 2", "erratum-appendix-b.0.1"),
    _checked("Appendix B.0.2", "Deriving cases 3 and 4", "erratum-appendix-b.0.2"),
    _checked("Appendix B.0.3", "Deriving cases 5 and 6", "erratum-appendix-b.0.3"),
)

# This paper numbers only its tables and figures, so its claims go by the names of the methods.
ILAGAN_AND_FALK = (
    _checked(
        "L1P1",
        "With one point-scale, its sensitivity is calibrated (2.1)",
        "pwp-validity",
        _AT_LEAST,
    ),
    _checked("Table 1", "Rows are not exchangeable across point-scales (2.2)", "table-1"),
    _checked("Section 2.2", "On one point-scale, the four methods are L1P1", "one-point-scale"),
    _checked(
        "MCP", "Testing the most common point-scale is calibrated (2.3)", "mcp-validity", _AT_LEAST
    ),
    _checked(
        "Section 2.4",
        "The point-scales' p-values are independent",
        "independent-pvalues",
        _GIVEN_OTHERS,
    ),
    _checked("FIAF", "The threshold of Flag If All Flag (2.4)", "fiaf-threshold", _AT_LEAST),
    _checked("SIAS", "The threshold of Spare If All Spare (2.4)", "sias-threshold", _AT_LEAST),
    _checked("PWP", "Permuting within point-scales is calibrated (2.5)", "pwp-validity", _AT_LEAST),
    _checked("Table 2", "Three permutations within point-scales (2.5)", "table-2"),
    _unchecked("Figure 1", "Diagrams of the four methods", "It illustrates their definitions."),
    _unchecked(
        "Figure 2",
        "The two decision boundaries",
        "It illustrates `fiaf-threshold` and `sias-threshold`.",
    ),
    _unchecked("Figure 3", "L1P1 misses most random responders", _SIMULATED),
    _unchecked("Figure 4", "PWP has the best specificity", _SIMULATED),
    _unchecked("Figure 5", "So it has with half of the items", _SIMULATED),
)
PAPERS = {"Camper": CAMPER, "Ilagan and Falk": ILAGAN_AND_FALK}
