"""Reading a survey file, beside pandas reading the same file with no codebook or checks.

python benchmarks/reading.py DATA_FOLDER [--rows 5000 1000000]
"""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import pandas as pd

from mixbias.survey import read_survey


def parquet_with_gaps(frame, path, index):
    """pandas stores a column of whole numbers as decimals once it has a gap."""
    frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01).to_parquet(path, index=index)


FORMATS = {
    "survey.csv": (pd.DataFrame.to_csv, pd.read_csv),
    "survey.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "gaps.parquet": (parquet_with_gaps, pd.read_parquet),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with dass.csv and dass.toml")
    parser.add_argument("--rows", type=int, nargs="+", default=[5_000, 100_000, 1_000_000])
    options = parser.parse_args()
    dass, codebook = pd.read_csv(options.data / "dass.csv"), options.data / "dass.toml"
    print("| File | Rows | read_survey (s) | pandas (s) | Ratio |\n|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        for name, (write, read) in FORMATS.items():
            for rows in options.rows:
                path = Path(folder) / name
                write(dass.sample(rows, replace=True, random_state=0), path, index=False)
                jobs = partial(read_survey, path, codebook), partial(read, path)
                ours, theirs = (min(repeat(job, number=1, repeat=3)) for job in jobs)
                print(f"| {name} | {rows:,} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
