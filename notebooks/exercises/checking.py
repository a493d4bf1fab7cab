"""Turning a checker's hints into a reply."""

from collections.abc import Callable, Iterator

import mixbias as mb

Hints = Iterator[str]
Checker = Callable[..., Hints]
CHECKS: dict[str, tuple[str, Checker]] = {}


def check(number: str, answer: object, *data: object) -> None:
    """Say whether `answer` solves the exercise on `data`, with a hint if it does not."""
    form, checker = CHECKS[number]
    if answer is ...:
        print(f"Exercise {number} is waiting for {form}.")
        return
    try:
        hint = next(checker(answer, *data), None)
    except mb.InputError as error:
        hint = f"Give {form}. {error}"
    except (TypeError, ValueError, AttributeError, LookupError):
        hint = f"Give {form}."
    print("Correct." if hint is None else f"Not yet. {hint}")


def exercise(number: str, form: str) -> Callable[[Checker], Checker]:
    """File the checker of an exercise, whose answer has this `form`."""

    def file(checker: Checker) -> Checker:
        CHECKS[number] = form, checker
        return checker

    return file


def near(value: float, target: float, tolerance: float) -> bool:
    return bool(abs(float(value) - target) <= tolerance)
