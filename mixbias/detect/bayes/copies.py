"""Which rows may teach the models, so that copies of one row cannot vouch for each other."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from mixbias.arrays import Ints
from mixbias.detect.bayes.kinds import Block, favourites
from mixbias.detect.bayes.layout import Codes, Layout
from mixbias.threads import batches

FOLDS = 10
# Honest answers are more concentrated than the random ones that set the chance of a coincidence.
COINCIDENCE = 10


@dataclass(frozen=True)
class Copies:
    """The distinct rows of a sample.

    A row teaches once however often it was pasted. On a short questionnaire, where many people
    agree by chance, as many copies count as chance explains: these are the `witnesses`.
    """

    codes: Codes  # (distinct, items)
    index: Ints  # (rows,) each row's place in `codes`
    folds: Ints  # (distinct,) which model scores the row
    witnesses: Ints  # places in `codes`, in random order
    witness_folds: Ints

    @classmethod
    def find(cls, layout: Layout, codes: Codes, rng: np.random.Generator) -> Self:
        keys = np.ascontiguousarray(codes).view(f"V{codes.shape[1]}").ravel()
        _, first, index, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        distinct = codes[first]
        repeated = np.flatnonzero(counts > 1)
        for rows in batches(len(repeated), codes.shape[1]):
            places = repeated[rows]
            blocks = Block.split(layout, distinct[places])
            chance = np.exp(sum(favourites(block, 1.0)[:, 0] for block in blocks))
            counts[places] = np.minimum(counts[places], 1 + COINCIDENCE * len(codes) * chance)

        witnesses = rng.permutation(np.repeat(np.arange(len(first)), counts))
        witness_folds = np.arange(len(witnesses)) % FOLDS
        earliest = np.unique(witnesses, return_index=True)[1]
        return cls(distinct, index, witness_folds[earliest], witnesses, witness_folds)
