"""The explorer as a folder for any static host, with the library running on Pyodide."""

import json
import shutil
from collections.abc import Iterable
from importlib.metadata import files
from os import PathLike
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from mixbias.atomic import atomic_folder, check_output
from mixbias.bias.scenario import Scenario
from mixbias.errors import InputError
from mixbias.explorer.controls import state_of
from mixbias.explorer.page import asset, page

PUBLIC_PYODIDE = "https://cdn.jsdelivr.net/pyodide/v314.0.8/full/"
PYODIDE_FILES = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
)
# What the page loads at first, and what only a proof needs. Plain Python is copied from this
# installation. A compiled package needs a wheel that was built for Pyodide.
PLAIN = {
    "first": ("lazy-loader", "mpmath"),
    "proofs": ("sympy", "markdown-it-py", "mdurl", "mdit-py-plugins", "latex2mathml"),
}
COMPILED = {"first": "numpy", "proofs": "z3_solver"}
PACKAGE = Path(__file__).parents[1]


def export(
    folder: str | PathLike[str],
    scenario: Scenario | str = "uniform",
    *,
    runtime: str | PathLike[str] | None = None,
    force: bool = False,
) -> Path:
    """Write the explorer as a static site, whose visitors need no Python.

    Parameters
    ----------
    folder : path
        Where to write. It is made if it is not there.
    scenario : Scenario or str
        Where the page starts, or the name of a preset.
    runtime : path, optional
        A folder that holds Pyodide and its wheels of NumPy and z3-solver, at any depth. They are
        copied into the site. Otherwise visitors fetch them from Pyodide's CDN and from PyPI.
    force : bool
        Whether to replace files that are already there.

    Returns
    -------
    Path
        The site's index.html.
    """
    folder, start = Path(folder), state_of(scenario)
    copies, compiled = ([], COMPILED) if runtime is None else _runtime(Path(runtime))
    html = page(
        start, "to-worker.js", pyodide="./" if copies else PUBLIC_PYODIDE, compiled=compiled
    )
    texts = {"index.html": html, "worker.js": asset("worker.js")}
    for name in [*texts, *(f"{part}.zip" for part in PLAIN), *(path.name for path in copies)]:
        check_output(folder / name, *copies, force=force)
    with atomic_folder(folder) as draft:
        for name, text in texts.items():
            (draft / name).write_text(text, encoding="utf-8")
        for path in copies:
            shutil.copyfile(path, draft / path.name)
        _archive(draft / "first.zip", _own() | _installed(PLAIN["first"]))
        _archive(draft / "proofs.zip", _installed(PLAIN["proofs"]))
    return folder / "index.html"


def _runtime(folder: Path) -> tuple[list[Path], dict[str, str]]:
    """The files to copy, and the name of each part's wheel."""

    def find(pattern: str, within: Path = folder) -> Path:
        if found := min(within.rglob(pattern), default=None):
            return found
        raise InputError(
            f"{within} holds no {pattern}. A runtime needs Pyodide 314 and the wheels of NumPy and "
            "z3-solver for it: docs/explorer.md has the two commands that fetch them."
        )

    home = find(PYODIDE_FILES[0]).parent
    core = [find(name, home) for name in PYODIDE_FILES]
    abi = json.loads(core[-1].read_bytes())["info"]["abi_version"]
    wheels = {part: find(f"{name}-*{abi}_wasm32.whl") for part, name in COMPILED.items()}
    return [*core, *wheels.values()], {part: path.name for part, path in wheels.items()}


def _own() -> dict[str, Path]:
    paths = (path for kind in ("*.py", "*.pyi") for path in PACKAGE.rglob(kind))
    return {path.relative_to(PACKAGE.parent).as_posix(): path for path in paths}


def _installed(names: Iterable[str]) -> dict[str, Path]:
    """The packages' files and licences, without their tests, scripts or record of installation."""
    unwanted = {"..", "__pycache__", "tests", "direct_url.json", "RECORD"}
    return {
        path.as_posix(): Path(path.locate())
        for name in names
        for path in files(name) or ()
        if unwanted.isdisjoint(path.parts)
    }


def _archive(path: Path, members: dict[str, Path]) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, source in sorted(members.items()):
            archive.write(source, name)
