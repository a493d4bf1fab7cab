"""The exercises of notebooks 6 and 7."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

import mixbias as mb
from mixbias import detect

from .checking import Hints, exercise, first_share, near

if TYPE_CHECKING:
    import pandas as pd


@exercise("6.1", "a p-value and a row of four answers from 1 to 5, as (p, row)")
def like_a_straight_liner(answer: tuple[Fraction, Sequence[int]]) -> Hints:
    def pvalue(row: Sequence[int]) -> float:
        misfits = abs(np.array(list(permutations(row))) - (1, 2, 4, 5)).sum(axis=1)
        return float(np.mean(misfits <= misfits[0]))

    p, row = answer
    if not near(p, pvalue((3, 3, 3, 3)), 1e-9):
        yield "How many of the straight-liner's 24 orders fit at least as well as its own?"
    if len(row) != 4 or len(set(row) & {1, 2, 3, 4, 5}) != 4:
        yield "The row needs four different answers from 1 to 5."
    if not near(p, pvalue(row), 1e-9):
        yield f"The p-value is right, but your row's is {pvalue(row):.3f}."


@exercise("6.2", "a Fraction between 0 and 1")
def half_the_flags(share: Fraction) -> Hints:
    if not 0 < share < 1:
        raise ValueError
    honest, bots = 0.05 * (1 - share), 0.95 * share
    if not near(honest, bots, 1e-9):
        yield f"Then {honest / (honest + bots):.1%} of the flagged people are honest."


@exercise("6.3", "a list of eight means from 1 to 5")
def better_questionnaire(means: ArrayLike) -> Hints:
    values = np.asarray(means, dtype=float)
    if values.shape != (8,) or values.min() < 1 or values.max() > 5:
        raise ValueError
    honest = mb.Rounded(mb.Normal.from_summaries(8, mean=values, var=1, cov=0.4), points=5)
    if (spared := 1 - detect.pwp(honest.sample(2000, rng=0), 5, rng=0).flagged.mean()) < 0.8:
        yield f"PWP spares {spared:.1%}. What would make a shuffled row look most wrong?"


@exercise("7.1", "a codebook, as a dictionary")
def codebook_of_words(codebook: dict[str, object], export: pd.DataFrame) -> Hints:
    survey = mb.read_survey(export, codebook)
    scale = survey.scales["grit"]
    if len(scale.items) != 2:
        yield "The scale has two items: list both columns in `items`."
    keyed = survey.keyed("grit")
    if scale.points != 3 or np.isnan(keyed).sum() != 1:
        yield "There are three options, and one word that means no answer."
    if keyed[:2].sum(axis=1).tolist() != [6, 2] or keyed[2, scale.items.index("persist")] != 2:
        yield (
            "The first person should score highest on both items, and the second lowest. Check "
            "the order of `levels`, and which item is in `reverse`."
        )


@exercise("7.2", "a share from 0 to 1")
def share_that_lifts(share: float, audit: mb.Audit) -> Hints:
    return first_share(audit.curve("worry"), 0.7, share)


@exercise("7.3", "an audit")
def control_survey(audit: mb.Audit) -> Hints:
    if len(audit.survey) != 600:
        yield f"That survey has {len(audit.survey)} people. `mb.example_survey` takes `rows`."
    if audit.detection.share > 0.02:
        yield f"That audit finds {audit.detection.share:.0%}. Does its survey have bots in it?"
