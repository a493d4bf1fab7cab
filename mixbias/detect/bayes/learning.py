"""Learning the honest model from a sample that has random rows in it, and scoring rows with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from mixbias.arrays import Floats, Ints
from mixbias.detect.bayes import mixture
from mixbias.detect.bayes.honest import USUAL, Honest
from mixbias.detect.bayes.kinds import log_kinds
from mixbias.detect.bayes.layout import Codes, Layout, batches
from mixbias.detect.bayes.normal import Normal
from mixbias.detect.bayes.order import Order
from mixbias.detect.permutation.arrangements import Grid

ROUNDS = ((3, 0, 0), (3, 0, 0), (3, 0, 0), (1, 1, 0), (1, 1, 0))
PRACTICE_PERMUTATIONS = 49
PERMUTATIONS = 199
RIVALS = 3
NEWTON_CELLS = 2**18
START = 1.0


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
        groups = [scale.columns for scale in layout.scales]
        practice = Grid.draw(groups, PRACTICE_PERMUTATIONS, rng)
        plain = Normal.cross_fit(layout, codes, folds, np.ones(len(codes)))
        trust = expit(Order.measure(layout, plain, codes, folds, practice).log_coherence() - START)
        honest = Honest(
            layout, Normal.cross_fit(layout, codes, folds, trust), np.tile(USUAL, (len(groups), 1))
        )
        kinds = log_kinds(layout, codes)
        few = next(batches(len(codes), int(layout.options.sum()), NEWTON_CELLS))
        for strictness, refit, rivals in ROUNDS:
            order = Order.measure(layout, honest.normals, codes, folds, practice)
            if rivals:
                pair = order.log_chances(honest, rivals, rng)
            else:
                own = honest.log_chance(codes[:, None], folds)[0]
                pair = np.column_stack([own, own - order.log_coherence()])
            chances = mixture.scaled(np.column_stack([pair, kinds]))
            trust = (1 - mixture.probability(chances, mixture.best_shares(chances))) ** strictness
            honest = Honest(layout, Normal.cross_fit(layout, codes, folds, trust), honest.weights)
            if refit:
                honest = honest.refitted(codes[few], folds[few], trust[few])
        return cls(honest, plain, Grid.draw(groups, permutations, rng))

    def score(self, codes: Codes, folds: Ints, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Each row's p-value, and its scaled chances (rows, models)."""
        layout = self.honest.layout
        pvalues = Order.measure(layout, self.plain, codes, folds, self.grid).pvalues()
        order = Order.measure(layout, self.honest.normals, codes, folds, self.grid)
        logs = order.log_chances(self.honest, RIVALS, rng)
        return pvalues, mixture.scaled(np.column_stack([logs, log_kinds(layout, codes)]))
