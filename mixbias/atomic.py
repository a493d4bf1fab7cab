"""Writing files whole or not at all, and never over an input."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex
from signal import SIG_DFL, SIGTERM, getsignal, signal
from threading import current_thread, main_thread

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
def atomic_folder(folder: Path, *, removing: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a scratch folder whose files all move into `folder` if the block succeeds, or none.

    The files in `removing` go at the same time.
    """
    # Not mkdtemp: on Windows, files keep its private permissions when they are moved out.
    scratch = folder / f".mixbias-{token_hex(4)}"
    new, old = scratch / "new", scratch / "old"
    with _exit_on_sigterm():
        try:
            new.mkdir(parents=True)
            old.mkdir()
            yield new
            _move_in(list(new.iterdir()), removing, folder, old)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _move_in(drafts: list[Path], removing: Iterable[Path], folder: Path, copies: Path) -> None:
    """Any file may be locked, so what is there is copied first, to be put back."""
    targets = {folder / draft.name: draft for draft in drafts}
    changes = dict.fromkeys(removing) | targets
    for target in changes:
        if target.is_file() and len(changes) > 1:
            shutil.copy2(target, copies)
    changed = []
    try:
        for target, draft in changes.items():
            if draft is None:
                target.unlink()
            else:
                draft.replace(target)
            changed.append(target)
    except BaseException:
        for target in changed:
            if (copies / target.name).exists():
                (copies / target.name).replace(target)
            else:
                target.unlink()
        raise


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """By default the signal ends Python with no cleaning up. Only the main thread may catch it."""
    if current_thread() is not main_thread() or getsignal(SIGTERM) != SIG_DFL:
        yield
        return
    signal(SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal(SIGTERM, SIG_DFL)


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` only if the block succeeds."""
    with atomic_folder(target.parent) as scratch:
        yield scratch / target.name
