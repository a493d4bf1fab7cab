"""Turning a checker's hints into a reply."""

from collections.abc import Callable, Iterator
from typing import SupportsFloat

import mixbias as mb

Hints = Iterator[str]
Checker = Callable[..., Hints]
CHECKS: dict[str, tuple[str, Checker]] = {}


def check(number: str, answer: object, *data: object) -> None:
    """Print whether an answer solves an exercise of the notebooks, with a hint if it does not.

    Parameters
    ----------
    number : str
        The exercise, such as "2.1".
    answer : object
        In the form that the exercise asks for. Give `...` to be told that form.
    *data : object
        What the exercise is about, if the notebook's own call passes anything.

    Examples
    --------
    >>> check("9.1", ...)
    Exercise 9.1 is waiting for a probability.
    """
    if str(number) not in CHECKS:
        raise mb.InputError(
            f"There is no exercise {number!r}. Choose from {', '.join(sorted(CHECKS))}."
        )
    form, checker = CHECKS[str(number)]
    if answer is ...:
        print(f"Exercise {number} is waiting for {form}.")
        return
    try:
        hint = next(checker(answer, *data), None)
    except mb.InputError as error:
        hint = f"Give {form}. {error}"
    except TypeError, ValueError, AttributeError, LookupError:
        hint = f"Give {form}."
    print("Correct." if hint is None else f"Not yet. {hint}")


def exercise(number: str, form: str) -> Callable[[Checker], Checker]:
    """Register the checker of an exercise, whose answer has this `form`."""

    def register(checker: Checker) -> Checker:
        CHECKS[number] = form, checker
        return checker

    return register


def near(value: SupportsFloat, target: float, tolerance: float) -> bool:
    return bool(abs(float(value) - target) <= tolerance)


def rounds_a_root(gap: Callable[[float], float], answer: float, decimals: int) -> bool:
    """Whether `gap` is zero at some number that rounds to `answer`."""
    half = 0.5001 / 10**decimals
    return bool(gap(answer - half) * gap(answer + half) <= 0)


def first_share(curve: mb.BiasCurve, level: float, share: float | None) -> Hints:
    """Hints for the smallest share, to three decimals, at which alpha rises to a level."""
    if share is None:
        yield (
            "That is None, which a curve returns when no share does what you asked. "
            "`smallest_share` takes a change in alpha. Which method takes a level to reach?"
        )
        return
    share = float(share)
    if not 0 <= share <= 1:
        raise ValueError
    if not rounds_a_root(lambda p: curve.value(min(max(p, 0), 1)) - level, share, 3):
        yield f"With that share alpha is {curve.value(share):.4f}. Find it to three decimals."
    if share > (curve.share_reaching(level) or 0) + 0.001:
        yield f"That share does give {level:.2f}, but so does a smaller one."
