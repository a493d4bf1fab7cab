"""One message for every way in which a library fails on a broken file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mixbias.errors import InputError


@contextmanager
def reported_as_damage(path: Path, kind: str) -> Iterator[None]:
    """Turn a reader's failure into an `InputError`. Their errors share no base class."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"{path.name} is not a whole {kind} file: it is cut short, damaged, protected by a "
            f"password or misnamed ({error}). Export it again; if it is text, end its name in .csv."
        ) from error
