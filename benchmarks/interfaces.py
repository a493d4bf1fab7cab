"""Each command from start to end, and each other public function, on small and large inputs.

python benchmarks/interfaces.py
"""

import shlex
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scaling import generate
from timing import print_table, seconds

import mixbias as mb
from mixbias import detect
from mixbias.bias.search import random_sets

COMMANDS = [
    "python -c 'import numpy'",
    "python -c 'import mixbias'",
    "mixbias --help",
    "mixbias curve --preset uniform",
    "mixbias verify",
    "mixbias classify 100-sets.csv",
    "mixbias classify 1000000-sets.csv",
    *(
        f"mixbias {words}".format(f"{rows}/survey.csv", f"--codebook {rows}/survey.toml")
        for words in (
            "init {}",
            "detect {} {} --method pwp",
            "detect {} {}",
            "audit {} {} --out out --force",
        )
        for rows in (600, 60000)
    ),
    *(
        f"mixbias audit {name}/survey.csv --codebook {name}/survey.toml --out out --force"
        for name in ("600-with-analyses", "60000-with-analyses")
    ),
]


def commands(folder):
    for rows in (600, 60_000):
        mb.example_survey(rows).save(folder / str(rows))
        mb.example_survey(rows, study=True).save(folder / f"{rows}-with-analyses")
    for count in (100, 10**6):
        sets = random_sets(count, np.random.default_rng(0)).T
        table = pd.DataFrame(sets, columns=mb.thesis.SpearmanSet._fields)
        table.to_csv(folder / f"{count}-sets.csv", index=False)
    for line in COMMANDS:
        program, *words = shlex.split(line)
        words = [Path(sys.executable).with_name(program), *words]
        run = partial(subprocess.run, words, cwd=folder, check=True, capture_output=True)
        yield (
            f"`{line.split(' --codebook')[0]}`" + " (PWP)" * ("pwp" in line),
            f"{seconds(run, 3):.3f}",
        )


def functions(rows):
    answers = generate(rows, 50, 5, 0.01)
    honest, random = mb.Empirical(answers), mb.Uniform(5, items=50)
    calls = {
        "cronbach_alpha": partial(mb.cronbach_alpha, answers),
        "alpha_bias": lambda: mb.alpha_bias(mb.Empirical(answers), random),
        "simulate": lambda: mb.simulate(mb.alpha_bias(honest, random), n=rows, repeats=2, rng=0),
    }
    for bias in (mb.pearson_bias, mb.spearman_bias, mb.kendall_bias):
        calls[bias.__name__] = partial(bias, honest, random, items=(0, 1))
    for index in (detect.longstring, detect.synonyms, detect.mahalanobis_squared):
        calls[index.__name__] = partial(index, answers)
    calls["fiaf"] = partial(detect.fiaf, answers, 5, rng=0)
    return {name: f"{1000 * seconds(call, 3):,.1f}" for name, call in calls.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["Command", "Seconds"], commands(Path(scratch)))
    sizes = (100, 1_000, 10_000)
    times = [functions(rows) for rows in sizes]
    header = ["Milliseconds, 50 items", *(f"{rows:,} rows" for rows in sizes)]
    print_table(header, ([f"`{name}`", *(each[name] for each in times)] for name in times[0]))
