"""Checked input and options, ready to run the engine on any of the items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike

from mixbias.arrays import Ints, Progress, Seed
from mixbias.detect.answers import checked_answers
from mixbias.detect.permutation.engine import Engine, Outcome, varying_items
from mixbias.detect.permutation.features import Feature, FeatureSet
from mixbias.detect.permutation.results import PermutationResult
from mixbias.detect.permutation.rules import decide, explain
from mixbias.errors import InputError, check_share, checked_count
from mixbias.limits import check_limit
from mixbias.threads import one_blas_thread


class Options(TypedDict, total=False):
    """The keywords of every method; `pwp` documents them."""

    permutations: int
    sensitivity: float
    features: str | Sequence[Feature]
    ideal: Sequence[float] | None
    rng: Seed
    workers: int | None
    batch_size: int | None
    progress: Progress | None


class Tester:
    """`labels` give each item's group: answers are permuted within groups, and 0 is left out."""

    def __init__(
        self,
        answers: ArrayLike,
        points: ArrayLike,
        *,
        permutations: int = 200,
        sensitivity: float = 0.95,
        features: str | Sequence[Feature] = ("mahalanobis", "correlation"),
        ideal: Sequence[float] | None = None,
        rng: Seed = None,
        workers: int | None = None,
        batch_size: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        permutations = checked_count(permutations, "permutations")
        check_limit("permutations", permutations)
        check_share(sensitivity, "sensitivity")
        self.workers = None if workers is None else checked_count(workers, "workers")
        self.batch_size = None if batch_size is None else checked_count(batch_size, "batch_size")
        self.measures = FeatureSet.checked(features, ideal)
        self.answers, self.points = checked_answers(answers, points)
        if len(self.answers) < 3:
            raise InputError(
                f"Each row is compared with the others, so 3 rows are the least; got "
                f"{len(self.answers)}."
            )
        self.permutations, self.sensitivity = permutations, float(sensitivity)
        self.progress = progress
        self.varying = varying_items(self.answers)
        self.entropy = int(np.random.default_rng(rng).integers(2**63))

    def engine(self, labels: Ints) -> Engine | None:
        """None if fewer than two of the labelled items vary."""
        columns = self.varying[labels[self.varying] > 0]
        if len(columns) < 2:
            return None
        answers = self.answers if len(columns) == len(labels) else self.answers.take(columns, 1)
        # Seeding by the items makes two methods agree where they run the same test.
        rng = np.random.default_rng([self.entropy, int(columns[0])])
        points = self.points[columns]
        return Engine(answers, points, labels[columns], self.permutations, self.measures, rng)

    def run(self, tests: Sequence[Ints]) -> list[Outcome]:
        """One test of every row for each array of labels."""
        rows, outcomes, done = len(self.answers), [], 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if self.progress and count:
                self.progress(done, rows * len(tests))

        with one_blas_thread() as threads:
            for engine in map(self.engine, tests):
                if engine is None:
                    outcomes.append(Outcome.untested(rows, len(self.measures.features)))
                else:
                    outcomes.append(engine.run(self.workers or threads, self.batch_size, advance))
                advance(rows * len(outcomes) - done)  # the rows that could not be tested
        return outcomes

    def single(self, method: str, labels: Ints) -> PermutationResult:
        """One test for each row."""
        result = self._combine(method, self.run([labels]), self.points[labels > 0], any_flags=False)
        return replace(result, pvalues=result.pvalues[:, 0], features=result.features[:, 0])

    def by_scale(self, method: str, *, any_flags: bool) -> PermutationResult:
        """One test for each row and point-scale."""
        outcomes = self.run([self.only(scale) for scale in np.unique(self.points).tolist()])
        return self._combine(method, outcomes, self.points, any_flags=any_flags)

    def only(self, scale: int) -> Ints:
        """Labels that keep one point-scale."""
        return np.where(self.points == scale, scale, 0)

    def _combine(
        self, method: str, outcomes: Sequence[Outcome], points: Ints, *, any_flags: bool
    ) -> PermutationResult:
        pvalues = np.stack([outcome.pvalues for outcome in outcomes], axis=1)
        flagged, threshold = decide(pvalues, self.sensitivity, any_flags=any_flags)
        return PermutationResult(
            method=method,
            pvalues=pvalues,
            flagged=flagged,
            reasons=explain(outcomes, flagged, threshold),
            features=np.stack([outcome.features for outcome in outcomes], axis=1),
            threshold=threshold,
            sensitivity=self.sensitivity,
            scales=tuple(np.unique(points).tolist()),
        )
