"""The error that bad input raises, and the checks of plain options."""

from numbers import Integral, Real


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the value and the fix."""


def checked_count(value: object, name: str, *, least: int = 1) -> int:
    """Return a whole number of at least `least`, which may come as a float such as 1e4."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= least:
        return int(value)
    raise InputError(f"`{name}` must be a whole number of at least {least}, not {value!r}.")


def check_share(value: object, name: str) -> None:
    """Refuse an option that is not strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"`{name}` must be a number between 0 and 1, not {value!r}.")
