"""Learning the honest model from a sample that has random rows in it, and scoring rows with it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes.honest import Honest
from mixbias.detect.bayes.kinds import HONEST, SHUFFLED, log_kinds
from mixbias.detect.bayes.layout import Codes, Layout
from mixbias.detect.bayes.mixture import Mixture, scaled
from mixbias.detect.bayes.normal import Normal
from mixbias.detect.bayes.order import Order
from mixbias.detect.permutation.arrangements import Grid
from mixbias.threads import batches

ROUGH_ROUNDS, CAREFUL_ROUNDS = 3, 2
PRACTICE_PERMUTATIONS = 35
RIVALS = 3
# While it learns, a lenient model would pass shuffled rows off as erratic people.
STRICT, LENIENT = 0.7, 0.3


@dataclass(frozen=True)
class Judge:
    """The fitted models, and the permutations that all rows share."""

    honest: Honest
    plain: list[Normal]  # unweighted, so that no row's order reaches the model that tests it
    grid: Grid

    @classmethod
    def learn(
        cls, layout: Layout, codes: Codes, folds: Ints, permutations: int, rng: np.random.Generator
    ) -> Self:
        """Alternate between fitting the honest model and deciding how far to trust each row.

        A model that has taken in random rows goes on vouching for them, so the rough rounds trust
        only the clearest honest rows. The careful rounds let the others back in.
        """
        groups = [scale.columns for scale in layout.scales]
        practice = Grid.draw(groups, PRACTICE_PERMUTATIONS, rng)
        plain = Normal.cross_fit(layout, codes, folds, np.ones(len(codes)))
        trust = expit(Order.measure(layout, plain, codes, folds, practice).log_coherence() - 1)
        honest = Honest.usual(layout, Normal.cross_fit(layout, codes, folds, trust), STRICT)
        few = next(batches(len(codes), int(layout.options.sum())))

        for number in range(ROUGH_ROUNDS + CAREFUL_ROUNDS):
            careful = number >= ROUGH_ROUNDS
            rivals, marks = RIVALS if careful else 0, rng.random(len(codes))
            chances = _chances(honest, codes, folds, practice, rivals, marks)
            # The first model is too blurred to prove anything.
            claims = (Mixture.proven if number else Mixture.fit)(chances).claims()
            # Shuffled rows are the easiest to take in, so that suspicion always counts extra.
            trust = claims[:, HONEST] ** (1 if careful else 3) * (1 - claims[:, SHUFFLED]) ** 2
            honest = replace(honest, normals=Normal.cross_fit(layout, codes, folds, trust))
            if careful:
                honest = honest.refitted(codes[few], folds[few], trust[few])
        honest = replace(honest, least_steady=LENIENT)
        return cls(honest, plain, Grid.draw(groups, permutations, rng))

    def score(self, codes: Codes, folds: Ints, marks: Floats) -> tuple[Floats, Floats]:
        """Each row's p-value, and its scaled chances (rows, models); `marks` are uniform."""
        pvalues = Order.measure(self.honest.layout, self.plain, codes, folds, self.grid).pvalues()
        return pvalues, _chances(self.honest, codes, folds, self.grid, RIVALS, marks)


def _chances(
    honest: Honest, codes: Codes, folds: Ints, grid: Grid, rivals: int, marks: Floats
) -> Floats:
    """Scaled chances (rows, models). With no rivals, that of a shuffle is only rough."""
    order = Order.measure(honest.layout, honest.normals, codes, folds, grid)
    versions, log_weights = order.sample(rivals, marks)
    answers, logs = np.empty(codes.shape), np.empty(log_weights.shape)
    for rows in batches(len(codes), (1 + rivals) * int(honest.layout.options.sum())):
        each = honest.log_chances(versions[rows], folds[rows])
        answers[rows], logs[rows] = each[:, 0], each.sum(axis=2)
    shuffled = np.logaddexp.reduce(logs + log_weights, axis=1)
    kinds = log_kinds(honest.layout, codes, answers)
    return scaled(np.column_stack([logs[:, 0], shuffled, kinds]))
