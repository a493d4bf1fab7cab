"""Every command, and every public function that no other benchmark times.

python benchmarks/interfaces.py [commands] [rows] [items] [others]    # by default, all four

Each is timed on a small input, a usual one, and one ten times the usual.
"""

import io
import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scaling import codebook, generate
from scipy import stats
from timing import figure, once, print_table, seconds_within

import mixbias as mb
from mixbias import detect, plots, proofs, survey
from mixbias import statistics as st
from mixbias.bias.search import random_sets

ROWS = (100, 1_000, 10_000)
ITEMS = (6, 12, 120)
SURVEY = "plain/survey.csv --codebook plain/survey.toml"
SIZED_COMMANDS = {
    "init": "init plain/survey.csv",
    "detect": f"detect {SURVEY}",
    "detect --method pwp --indices": f"detect {SURVEY} --method pwp --indices",
    "audit": f"audit {SURVEY} --out audit --force",
    "audit, with checks and analyses": f"audit {SURVEY} --out audit --force".replace(
        "plain", "full"
    ),
    "classify, ten sets for each row": "classify sets.csv",
    "study, 4 samples of that size": "study {survey} --out study --size {rows} --share 0.25 "
    "--replicates 1 --jobs 1",
}
OTHER_COMMANDS = [
    "--help",
    "curve --preset uniform",
    "curve --preset uniform --items 200",
    "curve --preset uniform --simulate 1000 --plot curve.png --force",
    "verify 'Theorem 2.1'",
    "verify --claim 'alpha_c > alpha_v implies bias > 0 for some p'",
    "verify",
    "explore --export site --force",
    "demo --out demo --force",
]


def command(words, folder):
    """A call that runs a new process from start to end."""
    program = [sys.executable, "-m", "mixbias", *shlex.split(words)]
    return partial(subprocess.run, program, cwd=folder, check=True, capture_output=True)


def sized_commands(rows, scratch):
    folder = scratch / str(rows)
    mb.example_survey(rows).save(folder / "plain")
    mb.example_survey(rows, study=True).save(folder / "full")
    parameter_sets(10 * rows).to_csv(folder / "sets.csv", index=False)
    return {
        f"mixbias {name}": command(words.format(survey=SURVEY, rows=rows), folder)
        for name, words in SIZED_COMMANDS.items()
    }


def parameter_sets(count):
    sets = random_sets(count, np.random.default_rng(0)).T
    return pd.DataFrame(sets, columns=mb.thesis.SpearmanSet._fields)


def drawn(plot, *arguments):
    """A call that draws a figure and renders it as PNG."""

    def call():
        canvas = Figure()
        whole = plot in (plots.gallery, plots.overview)
        plot(*arguments, **({"figure": canvas} if whole else {"ax": canvas.subplots()}))
        canvas.savefig(io.BytesIO(), dpi=100)

    return call


def three_facets(items):
    """A general factor, and one for every third item."""
    facet = np.arange(items) % 3
    cov = 0.3 + 0.2 * (facet[:, None] == facet) + 0.5 * np.eye(items)
    return mb.Normal(2.5 + facet / 2, cov)


def statistics(items):
    return {
        **{name: st.NAMED[name] for name in ("alpha", "standardized_alpha", "lambda2", "omega")},
        "split_half": st.split_half(range(0, items, 2)),
        "beta": st.beta,
        "omega_hierarchical": st.omega_hierarchical([range(i, items, 3) for i in range(3)]),
        "mean": st.mean(0),
        "slope": st.slope(0, 1, controls=[2]),
        "r_squared": st.r_squared(0, [1, 2]),
        "pearson": st.pearson(),
        "spearman": st.spearman(),
        "kendall": st.kendall(),
    }


def calls_by_rows(rows, scratch):
    """Calls on 50 items with 1% of the answers missing; a statistic takes one scale of ten."""
    answers = generate(rows, 50, 5, 0.01)
    frame, book = pd.DataFrame(answers).add_prefix("q"), codebook(50, 5)
    scale = mb.Rounded(three_facets(10), 5).sample(rows, rng=0)
    scale[np.isnan(answers[:, :10])] = np.nan
    honest, random = mb.Empirical(scale), mb.Uniform(5, items=10)
    grouped = np.column_stack([scale[:, 0], np.arange(rows) % 2])
    curve, audit = mb.alpha_bias(honest, random), mb.audit(frame, book)
    posterior, file = detect.posterior(answers, 5, rng=0), scratch / f"{rows}.csv"
    frame.to_csv(file, index=False)
    table = survey.read_table(file)
    return {
        "Empirical, and its alpha_bias": lambda: mb.alpha_bias(mb.Empirical(scale), random),
        **{
            bias.__name__: lambda bias=bias: bias(mb.Empirical(scale), random, items=(0, 1))
            for bias in (mb.pearson_bias, mb.spearman_bias, mb.kendall_bias)
        },
        "simulate, 21 x 100 samples": partial(mb.simulate, curve, n=rows, rng=0),
        **{f"{name}.estimate": partial(it.estimate, scale) for name, it in statistics(10).items()},
        "cohens_d.estimate": partial(st.cohens_d(0, 1).estimate, grouped),
        "cronbach_alpha": partial(mb.cronbach_alpha, scale),
        "classify": partial(mb.classify, parameter_sets(rows)),
        "plan_detection, 1 replicate": partial(
            detect.plan_detection, answers, 5, replicates=1, rng=0
        ),
        "example_survey": partial(mb.example_survey, rows, study=True),
        "draft_codebook": partial(mb.draft_codebook, file),
        "read_codebook": partial(survey.read_codebook, book),
        "read_table": partial(survey.read_table, file),
        "read_numerals": partial(survey.read_numerals, table, list(frame.columns)),
        "with_numbers": partial(survey.with_numbers, table.to_frame()),
        "csv_blocks": lambda: list(survey.csv_blocks(frame)),
        **{
            f"write_table, {suffix}": partial(survey.write_table, frame, scratch / f"out{suffix}")
            for suffix in (".csv", ".parquet", ".xlsx")
        },
        "plots.probabilities": drawn(plots.probabilities, posterior),
        "plots.attention": drawn(plots.attention, posterior),
        "plots.corrections": drawn(plots.corrections, audit.statistics),
        "plots.permutation_cloud": drawn(
            plots.permutation_cloud, detect.permutation_cloud(answers, 5, 0, rng=0)
        ),
    }


def calls_by_items(items):
    """Each call builds its populations anew, since they remember their moments."""
    normal = partial(three_facets, items)
    random, same = mb.Uniform(5, items), mb.StraightLining(5, items)
    populations = {
        "Normal": normal,
        "Rounded": lambda: mb.Rounded(normal(), 5),
        **{
            kind.__name__: partial(kind, 5, items)
            for kind in (mb.Uniform, mb.Binomial, mb.Favourite, mb.StraightLining, mb.Alternating)
        },
        "Mixture": lambda: mb.Mixture([random, same], [0.5, 0.5]),
        "Reversed": lambda: mb.Reversed(same, range(0, items, 2), points=5),
        "Switching": lambda: mb.Switching(normal(), random, after=items // 2),
    }
    return {
        **{
            f"{name}: its cov and 1,000 rows": lambda make=make: (make().cov, make().sample(1_000))
            for name, make in populations.items()
        },
        **{
            f"bias_of {name}": lambda it=it: mb.bias_of(it, normal(), random).pattern
            for name, it in statistics(items).items()
            if name != "omega_hierarchical"  # too slow for many items; it is among the other calls
        },
        "share_map": lambda: mb.share_map(st.alpha, normal(), random, same),
        "Scenario.curve": lambda: mb.Scenario(items=items).curve(),
    }


def continuous():
    """Two independent logistic variables, given by their distribution functions."""
    cdf, pdf = stats.logistic.cdf, stats.logistic.pdf
    return mb.Continuous(lambda x, y: cdf(x) * cdf(y), (pdf, pdf))


def other_calls():
    valid, contaminant = mb.thesis.SPEARMAN_SETS["6"].normals()
    curve, means = mb.spearman_bias(valid, contaminant), np.linspace(-8, 8, 300)
    cases = partial(
        mb.case_map, mb.thesis.SPEARMAN_SETS["6"], x=("mean_c1", means), y=("mean_c2", means)
    )
    five, table = mb.Rounded(valid, 5), np.arange(1, 26).reshape(5, 5) / 325
    shares = mb.share_map(st.alpha, five, mb.Uniform(5, 2), mb.StraightLining(5, 2))
    margins = [stats.gamma(2), stats.t(3)]
    return {
        "classify_quadratic": partial(mb.classify_quadratic, -4, 1),
        "classify_cubic": partial(mb.classify_cubic, 1, -0.2, 0.01),
        "find_case": partial(mb.find_case, "5", rng=0),
        "case_map, 300 x 300": cases,
        "alpha_bias of Moments": lambda: mb.alpha_bias(mb.Moments(valid.mean, valid.cov), five),
        "bias_of omega_hierarchical, 9 items": lambda: mb.bias_of(
            statistics(9)["omega_hierarchical"], three_facets(9), mb.Uniform(5, 9)
        ),
        "spearman_bias of Continuous": lambda: mb.spearman_bias(continuous(), contaminant),
        "spearman_bias of a Copula": lambda: mb.spearman_bias(
            mb.Copula("clayton", 2.0, margins), contaminant
        ),
        "spearman_bias of a ProbabilityTable": lambda: mb.spearman_bias(
            mb.ProbabilityTable(table), five
        ),
        "proofs.derive, alpha": partial(proofs.derive, "alpha"),
        "proofs.derive, a slope": partial(proofs.derive, st.slope(0, 1)),
        "proofs.conditions": partial(proofs.conditions, "alpha", "+-"),
        "proofs.inequalities": partial(proofs.inequalities, "spearman", "3b"),
        "proofs.check": partial(proofs.check, "alpha_c > alpha_v implies bias > 0 for some p"),
        "proofs.verify, one statement": partial(proofs.verify, "Observation 5"),
        "plots.bias_curve": drawn(plots.bias_curve, curve),
        "plots.sign_polynomial": drawn(plots.sign_polynomial, curve),
        "plots.overview": drawn(plots.overview, curve),
        "plots.gallery of 6": drawn(plots.gallery, dict.fromkeys("abcdef", curve)),
        "plots.mixture": drawn(plots.mixture, valid, contaminant),
        "plots.case_map": drawn(plots.case_map, cases()),
        "plots.share_map": drawn(plots.share_map, shares),
    }


def milliseconds(call):
    try:
        return 1000 * seconds_within(call, 0.1)
    except mb.UndefinedError:  # omega hierarchical needs enough rows and items
        return np.nan


def print_by_size(unit, sizes, of, make_calls, measure=milliseconds):
    calls = [make_calls(size) for size in sizes]
    rows = ([name, *(figure(measure(each[name])) for each in calls)] for name in calls[0])
    print_table([unit, *(f"{size:,} {of}" for size in sizes)], rows)


def main(parts, scratch):
    if "commands" in parts:
        print_by_size("Seconds", ROWS, "rows", partial(sized_commands, scratch=scratch), once)
        times = ((f"`{words}`", figure(once(command(words, scratch)))) for words in OTHER_COMMANDS)
        print_table(["mixbias", "Seconds"], times)
    if "rows" in parts:
        print_by_size("Milliseconds", ROWS, "rows", partial(calls_by_rows, scratch=scratch))
    if "items" in parts:
        print_by_size("Milliseconds", ITEMS, "items", calls_by_items)
    if "others" in parts:
        times = (
            (name, figure(1000 * once(call)), figure(1000 * once(call)))
            for name, call in other_calls().items()
        )
        print_table(["Milliseconds", "First call", "Second call"], times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1:] or ["commands", "rows", "items", "others"], Path(folder))
