"""One permutation test for every row: arrange, measure, compare."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mixbias.arrays import Bools, Floats, Ints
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
from mixbias.detect.permutation.reference import Reference, fill_gaps
from mixbias.detect.submatrices import Submatrices
from mixbias.threads import batches, in_threads

TIE = 1e-10  # equal arrangements are summed in different orders, so their last digits differ
CELLS_PER_BATCH = 2**19
FEWEST_THREADED_CELLS = 2**21  # below this, starting threads costs more than they save
IMPLIED_ROWS_PER_BATCH = 180
MANY_GAPS = 0.25  # from this share on, the answered items are the cheaper block to invert
MOST_FORM_CELLS = 2**23  # the table of permuted forms grows with the square of the items


@dataclass(frozen=True)
class Outcome:
    """One test's result for every row."""

    pvalues: Floats  # (rows,), NaN where there is no test
    features: Floats  # (rows, features), as observed
    arrangements: Ints  # (rows,) compared, the row's own included; 0 with under two answers

    @classmethod
    def untested(cls, rows: int, features: int) -> Outcome:
        return cls(np.full(rows, np.nan), np.full((rows, features), np.nan), np.zeros(rows, int))


@dataclass(frozen=True)
class Batch:
    """Rows that take the same route."""

    rows: Ints
    reference: Reference
    exhaustive: bool = False  # whether every distinct arrangement is listed
    forms: Floats | None = None  # given when the arrangements need not be written out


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
        shares = as_near / self.statistic.shape[1]
        pvalues: Floats = np.where(np.isnan(observed[:, 0]), np.nan, shares)
        return pvalues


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

    def run(self, workers: int, batch_size: int | None, on_batch: Callable[[int], None]) -> Outcome:
        """Test every row; `on_batch` is told the size of each finished batch."""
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
        for count in in_threads(test, self.batches(batch_size), workers):
            on_batch(count)
        return outcome

    def batches(self, batch_size: int | None, among: slice = slice(None)) -> Iterator[Batch]:
        """Sort the rows that can be tested into batches that take the same route."""
        items, size = len(self.points), self.grid.size
        answers, numbers = self.answers[among], np.arange(len(self.answers))[among]
        gaps, log_count = self._counts(answers)
        testable, exhaustive = gaps <= items - 2, log_count < np.log(size + 0.5)
        may_imply = not self.measures.custom and items**2 * size // 2 <= MOST_FORM_CELLS
        implied = ~exhaustive & (gaps == 0) & may_imply
        listed = ~exhaustive & ~implied
        listed_rows = batch_size or max(1, CELLS_PER_BATCH // (items * size))
        plain = Reference.of(self.answers, self.points)
        singular = plain.singular_without(answers)

        for reference, uses in ((plain, ~singular), (plain.with_ridge(), singular)):
            # Sorting brings together rows with like numbers of arrangements, or of gaps.
            for part in _split(_sorted(uses & testable & exhaustive, log_count), listed_rows):
                yield Batch(numbers[part], reference, exhaustive=True)
            for part in _split(_sorted(uses & testable & listed, gaps), listed_rows):
                yield Batch(numbers[part], reference)
            complete = np.flatnonzero(uses & implied)
            if len(complete):
                forms = permuted_forms(self.grid, reference.whitening, reference.mean)
                for part in _split(complete, batch_size or IMPLIED_ROWS_PER_BATCH):
                    yield Batch(numbers[part], reference, forms=forms)

    def _counts(self, answers: Floats) -> tuple[Ints, Floats]:
        """Each row's number of gaps, and the log of its number of distinct arrangements."""
        cells = len(self.points) + (self.group_of.max() + 1) * self.points.max()
        blocks = (np.fmax(answers[rows], 0) for rows in batches(len(answers), int(cells)))
        logs = [log_arrangements(block, self.group_of) for block in blocks]
        return np.isnan(answers).sum(axis=1), np.concatenate(logs)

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


def _sorted(chosen: Bools, key: Ints | Floats) -> Ints:
    rows = np.flatnonzero(chosen)
    ranked: Ints = rows[np.argsort(key[rows], kind="stable")]
    return ranked


def _split(rows: Ints, most: int) -> list[Ints]:
    return np.array_split(rows, -(-len(rows) // most)) if len(rows) else []
