"""A generated survey whose random responders are known, for demonstrations and teaching."""

import tomllib
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixbias.arrays import Bools, Seed
from mixbias.atomic import atomic_folder
from mixbias.errors import checked_count
from mixbias.populations import Normal, Reversed, Rounded, Uniform
from mixbias.populations.checks import checked_share


class _Trait(NamedTuple):
    points: int
    mean: float
    spread: float
    reverse: tuple[int, ...]


ITEMS = 10
# Most people are low on the first two, as on symptom scales; random responders are not.
SCALES = {
    "worry": _Trait(points=5, mean=1.8, spread=0.8, reverse=()),
    "fatigue": _Trait(points=5, mean=1.9, spread=0.9, reverse=()),
    "sociability": _Trait(points=7, mean=4.7, spread=1.4, reverse=(1, 4, 6, 9)),
}
TRAIT_CORRELATIONS = [[1, 0.1, -0.4], [0.1, 1, -0.2], [-0.4, -0.2, 1]]
ITEM_CORRELATIONS = [0.2, 0.45, 0.5]
STUDY = """
[screening]
seconds = ['worry_seconds', 'fatigue_seconds', 'sociability_seconds']

[screening.checks]
check_1 = [2]
check_2 = [5]

[screening.exclude]
seconds_below = 45
failed_checks = 2

[analyses]
models = ['recall ~ worry']
compare = ['arm']
"""


@dataclass(frozen=True, eq=False, repr=False)
class ExampleSurvey:
    """A generated survey, as `example_survey` returns it.

    Attributes
    ----------
    table : DataFrame
        The answers as an export would hold them.
    codebook_text : str
        Their codebook as TOML; `codebook` is the same as a mapping.
    random : (rows,) of bool
        Who truly answered at random.
    """

    table: pd.DataFrame
    codebook_text: str
    random: Bools

    @property
    def codebook(self) -> dict[str, object]:
        return tomllib.loads(self.codebook_text)

    def save(self, folder: str | PathLike[str]) -> tuple[Path, Path]:
        """Write survey.csv and survey.toml, and return their paths."""
        with atomic_folder(Path(folder)) as draft:
            self.table.to_csv(draft / "survey.csv", index=False)
            (draft / "survey.toml").write_text(self.codebook_text)
        return Path(folder, "survey.csv"), Path(folder, "survey.toml")

    def __repr__(self) -> str:
        return f"ExampleSurvey({len(self.table):,} respondents, {self.random.sum():,} random)"


def example_survey(
    rows: int = 600, share: float = 0.15, *, study: bool = False, rng: Seed = 0
) -> ExampleSurvey:
    """Generate three ten-item scales, answered honestly but for some uniform responders.

    One answer in two hundred is skipped, and coded -99.

    Parameters
    ----------
    rows : int
    share : float
        The share of the rows that are uniform responders.
    study : bool
        Whether to add attention checks, page times, two arms and a test of recall, with rules of
        exclusion and a hypothesis. Only the random responders make recall depend on worry.
    rng : int or Generator

    Returns
    -------
    ExampleSurvey

    Examples
    --------
    >>> example_survey()
    ExampleSurvey(600 respondents, 90 random)
    """
    rows = checked_count(rows, "rows")
    rng = np.random.default_rng(rng)
    random = rng.permutation(rows) < round(rows * checked_share(share, "share"))
    points = np.repeat([scale.points for scale in SCALES.values()], ITEMS)
    answers = np.where(
        random[:, None], Uniform(points).sample(rows, rng=rng), _honest().sample(rows, rng=rng)
    )
    answers[rng.random(answers.shape) < 0.005] = -99

    names = {name: [f"{name}_{item + 1}" for item in range(ITEMS)] for name in SCALES}
    table = pd.DataFrame(answers.astype(int), columns=np.concatenate(list(names.values())))
    table.insert(0, "id", [f"R{row + 1:04}" for row in range(rows)])
    lines = ["id = 'id'", "missing = [-99]"]
    for name, scale in SCALES.items():
        lines += [f"\n[scales.{name}]", f"items = {names[name]}", f"range = [1, {scale.points}]"]
        if scale.reverse:
            lines.append(f"reverse = {[names[name][item] for item in scale.reverse]}")
    if study:
        table = table.assign(**_study_columns(random, rng))
        lines += STUDY.splitlines()
    return ExampleSurvey(table, "\n".join(lines) + "\n", random)


def _study_columns(random: Bools, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    rows = len(random)
    columns: dict[str, NDArray[Any]] = {}
    for name, asked in (("check_1", 2), ("check_2", 5)):
        guesses = random | (rng.random(rows) < 0.03)
        columns[name] = np.where(guesses, rng.integers(1, 6, rows), asked)
    pace = np.where(random, 20, 45) * rng.lognormal(0, 0.3, rows)
    for name in SCALES:
        columns[f"{name}_seconds"] = (pace * rng.lognormal(0, 0.25, rows)).round(1)
    columns["arm"] = rng.choice(["control", "treatment"], rows)
    columns["recall"] = rng.binomial(20, np.where(random, 0.5, 0.7))
    return columns


def _honest() -> Reversed:
    points, means, spreads = np.repeat([scale[:3] for scale in SCALES.values()], ITEMS, axis=0).T
    loadings = np.sqrt(np.repeat(ITEM_CORRELATIONS, ITEMS))
    correlations = np.kron(TRAIT_CORRELATIONS, np.ones((ITEMS, ITEMS))) * np.outer(
        loadings, loadings
    )
    np.fill_diagonal(correlations, 1)
    easier = 0.6 * np.sin(2.4 * np.arange(len(means)))
    latent = Normal(means + easier, correlations * np.outer(spreads, spreads))
    reverse = [
        ITEMS * k + item for k, scale in enumerate(SCALES.values()) for item in scale.reverse
    ]
    return Reversed(Rounded(latent, points), reverse, points=points)
