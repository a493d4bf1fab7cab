"""Sizes past which input is refused at once, all well above real use."""

from mixbias.errors import InputError

LIMITS = {
    "rows": 10_000_000,
    "columns": 50_000,
    "items": 2_000,
    "scale points": 1_001,
    "scales in an audit": 200,
    "permutations": 100_000,
    "bytes in a file": 2**31,
}


def check_limit(what: str, count: int) -> None:
    """Refuse a `count` of `what` (a key of `LIMITS`) that is over its limit."""
    if count > LIMITS[what]:
        raise InputError(f"{count:,} {what} is over the limit of {LIMITS[what]:,}. Use fewer.")
