"""The names that a scenario chooses among. The command's help reads them without loading NumPy."""

STATISTICS = ("alpha", "spearman", "pearson", "kendall")
RESPONDERS = {
    "normal": "Normal",
    "uniform": "Random: uniform",
    "binomial": "Random: binomial",
    "straight-lining": "Straight-lining",
    "alternating": "Alternating extremes",
    "mixed": "80% uniform, 20% straight-lining",
}
FIGURE_FORMATS = ("png", "pdf", "svg")
