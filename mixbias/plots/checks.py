"""Refusing what a figure cannot draw."""

from types import UnionType

from mixbias.errors import InputError


def check_kind(value: object, kind: type | UnionType, wanted: str) -> None:
    """Refuse a value of another kind, saying what is `wanted` in its place."""
    if not isinstance(value, kind):
        raise InputError(f"This figure draws {wanted}, but it was given {type(value).__name__}.")
