"""The tests' formulas, in plain arithmetic so that the proofs can call them on symbols."""

from typing import Any


def fiaf_threshold(sensitivity: Any, scales: Any) -> Any:
    """The p-value that all of several independent tests reach with chance `sensitivity`."""
    return 1 - sensitivity ** (1 / scales)


def sias_threshold(sensitivity: Any, scales: Any) -> Any:
    """The p-value that at least one of several independent tests reaches with that chance."""
    return (1 - sensitivity) ** (1 / scales)


def left_out_mean(mean: Any, row: Any, rows: Any) -> Any:
    """The mean of the other rows."""
    return mean + (mean - row) / (rows - 1)


def left_out_squared_distance(square: Any, cross: Any, leverage: Any, rows: Any) -> Any:
    """Squared Mahalanobis distance from a point y to all rows but x, by Sherman-Morrison.

    With the mean m and inverse scatter matrix P of all `rows` rows, x among them:
    square = (y - m)' P (y - m), cross = (y - m)' P (x - m), leverage = (x - m)' P (x - m).
    """
    slack = rows - 1 - rows * leverage
    return (rows - 2) * (square + ((rows * cross + 2) * cross + leverage / (rows - 1)) / slack)
