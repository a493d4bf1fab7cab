"""The error that bad input raises, and the checks of plain options."""

from numbers import Integral, Real


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the value and the fix."""


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse an option that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")


def check_share(name: str, value: object) -> None:
    """Refuse an option that is not strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"`{name}` must be a number between 0 and 1, not {value!r}.")
