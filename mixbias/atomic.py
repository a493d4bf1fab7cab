"""Writing files whole or not at all, and never over an input."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from mixbias.errors import InputError


def check_output(out: Path | None, *inputs: Path, force: bool) -> None:
    """Refuse to write over an input or, without `force`, over an earlier result."""
    if out is None or not out.exists():
        return
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise InputError(f"{out} is an input file. Write to another place.")
    if not force:
        raise InputError(
            f"{out} already exists. Write to another place, or replace it with --force "
            "(force=True in Python)."
        )


@contextmanager
def atomic_folder(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files move into `folder` only if the block succeeds."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".mixbias-") as scratch:
        yield Path(scratch)
        for draft in list(Path(scratch).iterdir()):
            draft.replace(folder / draft.name)


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` only if the block succeeds."""
    with atomic_folder(target.parent) as scratch:
        yield scratch / target.name
