"""The names that a scenario chooses among. The command's help reads them without loading NumPy."""

WHOLE_SCALE = ("alpha", "omega")
STATISTICS = (*WHOLE_SCALE, "slope", "spearman", "pearson", "kendall")
RESPONDERS = {
    "normal": "Has means, a variance and a covariance of its own.",
    "uniform": "Answers at random, with every option equally likely.",
    "binomial": "Answers at random, favouring the middle options.",
    "straight-lining": "Picks one option at random and gives it to every item.",
    "alternating": "Zigzags between the lowest and the highest option.",
    "mixed": "Four in five answer uniformly at random, and one in five straight-lines.",
}
