"""One permutation test for every row: arrange, measure, compare."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from mixbias.arrays import Floats, Ints, Progress
from mixbias.detect.answers import point_scales
from mixbias.detect.permutation.arrangements import Grid, Implied, Listed, permuted_forms
from mixbias.detect.permutation.enumeration import enumerate_rows, log_arrangements
from mixbias.detect.permutation.features import (
    CustomFeature,
    FeatureSet,
    custom_feature,
    distance_from_ideal,
    named_features,
)
from mixbias.detect.permutation.reference import Reference, blocks, fill_gaps
from mixbias.detect.submatrices import Submatrices
from mixbias.threads import in_threads

TIE = 1e-10  # equal arrangements are summed in different orders, so their last digits differ
CELLS_PER_BATCH = 2**19
FEWEST_THREADED_CELLS = 2**21  # below this, starting threads costs more than they save
IMPLIED_ROWS_PER_BATCH = 160
MANY_GAPS = 0.25  # from this share on, the answered items are the cheaper block to invert
MOST_FORM_CELLS = 2**23  # the table of permuted forms grows with the square of the items


@dataclass(frozen=True)
class Outcome:
    pvalues: Floats  # (rows,), NaN where there is no test
    features: Floats  # (rows, features), as observed
    arrangements: Ints  # (rows,) compared, the row's own included; 0 with under two answers

    @classmethod
    def untested(cls, rows: int, features: int) -> "Outcome":
        return cls(np.full(rows, np.nan), np.full((rows, features), np.nan), np.zeros(rows, int))


@dataclass(frozen=True)
class Batch:
    rows: Ints
    reference: Reference
    exhaustive: bool
    forms: Floats | None  # given when the arrangements need not be written out


@dataclass(frozen=True)
class Cloud:
    """The features and statistic (rows, arrangements) of some rows; `own` is as observed."""

    rows: Ints
    features: list[Floats]
    statistic: Floats
    own: int

    @property
    def pvalues(self) -> Floats:
        observed = self.statistic[:, self.own, None]
        as_near = np.count_nonzero(self.statistic <= observed * (1 + TIE) + TIE, axis=1)
        return np.where(np.isnan(observed[:, 0]), np.nan, as_near / self.statistic.shape[1])


def varying_items(answers: Floats) -> Ints:
    """Columns with more than one answer.

    An item that everyone answers alike says nothing about anyone, and it would make every
    rearrangement look strange, a random responder's too.
    """
    return np.flatnonzero(np.fmin.reduce(answers) < np.fmax.reduce(answers))


class Engine:
    """Tests each row against the others, permuting among items whose `labels` are equal."""

    def __init__(
        self,
        answers: Floats,
        points: Ints,
        labels: Ints,
        permutations: int,
        measures: FeatureSet,
        rng: np.random.Generator,
    ) -> None:
        self.answers, self.points, self.measures = answers, points, measures
        self.group_of = np.unique(labels, return_inverse=True)[1]
        self.grid = Grid.draw(point_scales(labels), permutations, rng)

    def run(self, workers: int, batch_size: int | None, progress: Progress | None) -> Outcome:
        outcome = Outcome.untested(len(self.answers), len(self.measures.features))

        def test(batch: Batch) -> int:
            for cloud in self.clouds(batch):
                outcome.pvalues[cloud.rows] = cloud.pvalues
                outcome.features[cloud.rows] = np.transpose(
                    [f[:, cloud.own] for f in cloud.features]
                )
                outcome.arrangements[cloud.rows] = cloud.statistic.shape[1]
            return len(batch.rows)

        # A user's feature may not be safe to call from two threads.
        if self.measures.custom or self.answers.size * self.grid.size < FEWEST_THREADED_CELLS:
            workers = 1
        for done in accumulate(in_threads(test, self.batches(batch_size), workers)):
            if progress:
                progress(done, len(self.answers))
        return outcome

    def batches(self, batch_size: int | None) -> Iterator[Batch]:
        """Sort the rows that can be tested into batches that take the same route."""
        items, size = len(self.points), self.grid.size
        gaps, logs = np.hstack([self._census(block) for block in blocks(self.answers)])
        few = logs < np.log(size + 0.5)
        plain = Reference.of(self.answers, self.points)
        singular = plain.singular_without(self.answers)
        listed_rows = batch_size or max(1, CELLS_PER_BATCH // (items * size))
        may_imply = not self.measures.custom and items**2 * size // 2 <= MOST_FORM_CELLS

        for reference, uses in ((plain, ~singular), (plain.with_ridge(), singular)):
            uses &= gaps <= items - 2
            implied = uses & ~few & (gaps == 0) & may_imply
            for chosen, exhaustive in ((uses & few, True), (uses & ~few & ~implied, False)):
                rows = np.flatnonzero(chosen)
                # Neighbours in this order have like numbers of arrangements, or of gaps.
                rows = rows[np.argsort((logs if exhaustive else gaps)[rows], kind="stable")]
                for part in _split(rows, listed_rows):
                    yield Batch(part, reference, exhaustive, None)
            if implied.any():
                forms = permuted_forms(self.grid, reference.whitening, reference.mean)
                for part in _split(np.flatnonzero(implied), batch_size or IMPLIED_ROWS_PER_BATCH):
                    yield Batch(part, reference, False, forms)

    def _census(self, block: Floats) -> Floats:
        rows = np.fmax(block, 0)
        return np.stack(
            [np.count_nonzero(rows == 0, axis=1), log_arrangements(rows, self.group_of)]
        )

    def clouds(self, batch: Batch) -> Iterator[Cloud]:
        rows = np.fmax(self.answers[batch.rows], 0)  # a gap becomes 0
        for members, arranged in self._arrange(rows, batch):
            numbers = batch.rows[members]
            named = self._named(rows[members], arranged, batch.reference)
            features = [
                named[f] if isinstance(f, str) else self._custom(f, numbers, arranged)
                for f in self.measures.features
            ]
            statistic = distance_from_ideal(features, self.measures.ideal)
            yield Cloud(numbers, features, statistic, arranged.own)

    def _named(
        self, rows: Floats, arranged: Listed | Implied, reference: Reference
    ) -> dict[str, Floats]:
        if isinstance(arranged, Implied) or np.mean(rows == 0) < MANY_GAPS:
            return named_features(self.measures.names, rows, arranged, reference.without_gaps(rows))
        answered = Submatrices.of(rows > 0)
        rows, arranged = answered.pick(rows), Listed(answered.pick(arranged.values), arranged.own)
        marginal = reference.on_answers(rows, answered)
        return named_features(self.measures.names, rows, arranged, marginal)

    def _arrange(
        self, rows: Floats, batch: Batch
    ) -> Iterator[tuple[Ints | slice, Listed | Implied]]:
        if batch.exhaustive:
            yield from enumerate_rows(rows, self.group_of)
        elif batch.forms is None:
            yield slice(None), self.grid.listed(rows, rows == 0)
        else:
            yield slice(None), Implied(rows, self.grid, batch.forms)

    @cached_property
    def _filled(self) -> Floats:
        return fill_gaps(self.answers, self.points)

    def _custom(self, feature: CustomFeature, rows: Ints, arranged: Listed | Implied) -> Floats:
        assert isinstance(arranged, Listed)
        values = []
        for row, arrangements in zip(rows, arranged.values, strict=True):
            answered = ~np.isnan(self.answers[row])
            others = np.delete(self._filled[:, answered], row, axis=0)
            values.append(custom_feature(feature, arrangements[answered].T, others))
        return np.array(values)


def _split(rows: Ints, most: int) -> list[Ints]:
    return np.array_split(rows, -(-len(rows) // most)) if len(rows) else []
