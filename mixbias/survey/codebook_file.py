"""Reading a codebook as people write it."""

import re
import tomllib
from collections.abc import Mapping
from os import PathLike
from typing import Any

import msgspec

from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.codebook import FORMAT_VERSION, Analyses, Codebook, Exclude, Scale, Screening
from mixbias.survey.decoding import decode
from mixbias.survey.reading import existing_file
from mixbias.survey.spelling import folded, suggestion

type CodebookSource = str | PathLike[str] | Mapping[str, object] | Codebook

LARGEST_FILE = 2**22
# Tables whose keys are the user's own names, and keys at which one value stands for a list.
NAMED = {"scales", "unscored", "checks", "missing"}
LISTS = {"missing", "confirm", "seconds", "order", "models", "compare", "codes"}
PLACES = {
    Analyses: "under [analyses]",
    Exclude: "under [screening.exclude]",
    Screening: "under [screening]",
    Scale: "under [scales.NAME]",
    Codebook: "at the top of the file, above the first [table]",
}
HOMES = {key: place for kind, place in PLACES.items() for key in kind.__struct_fields__}


def read_codebook(source: CodebookSource) -> Codebook:
    """Read a codebook, and check that it does not contradict itself.

    Parameters
    ----------
    source : path, mapping or Codebook
        A TOML file, or a mapping of the same form.

    Returns
    -------
    Codebook

    Examples
    --------
    >>> book = read_codebook({"scales": {"mood": {"items": ["a", "b"], "range": [0, 3]}}})
    >>> book.items, book.scales["mood"].points
    (['a', 'b'], 4)
    """
    if isinstance(source, Codebook):
        return source
    content = _plain(_load(source) if isinstance(source, str | PathLike) else source)
    top = _convert(content, dict[str, Any], "The codebook")
    if (version := top.pop("format_version", 1)) not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"The codebook has format_version {version!r}. Upgrade mixbias.")
    shared = _convert(top.get("missing", []), list[Any], "The codebook's missing")
    # One by one, since msgspec's messages do not name a table's entries.
    for table in ("scales", "unscored"):
        top[table] = _convert(top.get(table, {}), dict[str, Any], f"The codebook's [{table}]")
        for name, entry in top[table].items():
            if isinstance(entry, dict):
                entry |= {"name": name, "missing": [*shared, *entry.get("missing", [])]}
            top[table][name] = _convert(entry, Scale, f"The codebook's [{table}.{name}]")
    return _convert(top, Codebook, "The codebook")


def _load(source: str | PathLike[str]) -> dict[str, object]:
    path = existing_file(source)
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is over {LARGEST_FILE:,} bytes, too large for a codebook.")
    try:
        return tomllib.loads(re.sub("\r\n?", "\n", decode(path)[0].decode()).replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The codebook {path.name} is not valid TOML: {error}. Write lines such as "
            'items = ["Q1", "Q2"], with text in straight quotation marks, under [scales.NAME].'
        ) from error


def _plain(value: Any, key: str = "") -> Any:
    """Return the value at a key in its strict form: lower-case keys, and lists where lists go."""
    if isinstance(value, range):
        check_limit("items", len(value))
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping) and key in NAMED:
        return {str(name): _plain(it, "codes") for name, it in value.items()}
    if isinstance(value, Mapping):
        table = {folded(str(name)): _plain(it, folded(str(name))) for name, it in value.items()}
        if len(table) < len(value):
            raise InputError("The codebook has one key twice, in different letter cases. Keep one.")
        return table
    if not isinstance(value, list | tuple | set | range):
        return [value] if key in LISTS else value
    entries = [_plain(it, "codes" if key == "levels" else "") for it in value]
    return list(map(str, entries)) if key in ("items", "reverse") else entries


def _convert[Kind](content: object, kind: type[Kind], place: str) -> Kind:
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        problem = str(error).replace("$.", "").replace("`object`", "a table").rstrip(".?")
        hint = ""
        if unknown := re.search("unknown field `(.*?)`", problem):
            key = unknown[1]
            hint = f" That key belongs {HOMES[key]}." if key in HOMES else suggestion(key, HOMES)
        elif "got a table" in problem:
            hint = " A name needs quotation marks if it holds a dot."
        raise InputError(f"{place}: {problem}.{hint}") from error
