"""Reading and checking a codebook."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from os import PathLike
from typing import Annotated, TypeAlias, TypeVar, cast

import msgspec

from mixbias.errors import InputError
from mixbias.limits import check_limit
from mixbias.survey.codebook import Analyses, Code, Codebook, Scale, Screening
from mixbias.survey.decoding import decode
from mixbias.survey.reading import existing_file
from mixbias.survey.spelling import folded, listed, shown, suggestion, value_key

CodebookSource: TypeAlias = "str | PathLike[str] | Mapping[str, object] | Codebook"
# Version 2 only adds keys, so one reader serves both.
FORMAT_VERSION = 2
LARGEST_FILE = 2**22


class _Group(msgspec.Struct):
    items: Annotated[list[str | int], msgspec.Meta(min_length=1)]
    range: tuple[int, int] | None = None
    levels: list[Code | Annotated[list[Code], msgspec.Meta(min_length=1)]] | None = None
    reverse: list[str | int] = []
    missing: list[Code] | Code = []


class _Top(msgspec.Struct):
    format_version: int = FORMAT_VERSION
    scales: dict[str, object] = {}
    unscored: dict[str, object] = {}
    missing: list[Code] | Code = []
    id: str | None = None
    already_reversed: bool | list[str] = False
    check_keying: bool = True
    draft: bool = False
    header_rows: Annotated[int, msgspec.Meta(ge=1, le=10)] | None = None
    sheet: str | None = None
    encoding: str | None = None
    confirm: list[str] | str = []
    screening: dict[str, object] = {}
    analyses: dict[str, object] = {}


class _Screening(msgspec.Struct):
    seconds: list[str] | str = []
    order: list[str] | str = []
    group: str | None = None
    checks: dict[str, object] = {}
    exclude: dict[str, object] = {}


class _Exclude(msgspec.Struct):
    duplicate_ids: bool = False
    unfinished: bool = False
    seconds_below: Annotated[float, msgspec.Meta(gt=0)] | None = None
    failed_checks: Annotated[int, msgspec.Meta(ge=1)] | None = None
    longstring: Annotated[int, msgspec.Meta(ge=2)] | None = None


class _Analyses(msgspec.Struct):
    models: list[str] | str = []
    compare: list[str] | str = []
    missing: dict[str, object] = {}


PLACES: dict[type[msgspec.Struct], str] = {
    _Top: "at the top of the file, above the first [table]",
    _Group: "under [scales.NAME]",
    _Screening: "under [screening]",
    _Exclude: "under [screening.exclude]",
    _Analyses: "under [analyses]",
}
Section = TypeVar("Section", bound=msgspec.Struct)
Value = TypeVar("Value")


def read_codebook(source: CodebookSource) -> Codebook:
    """Read and check a codebook: a TOML file, or a mapping of the same form.

    >>> book = read_codebook({"scales": {"mood": {"items": ["a", "b"], "range": [0, 3]}}})
    >>> book.items, book.scales["mood"].points
    (['a', 'b'], 4)
    """
    if isinstance(source, Codebook):
        return source
    content = _load(source) if isinstance(source, str | PathLike) else source
    top = _section(content, _Top, "The codebook")
    if not top.scales and not top.unscored and not top.confirm:
        raise InputError(
            "The codebook names no items. Add a [scales.NAME] table with items and range, "
            "or draft a codebook with `mixbias init FILE`."
        )
    scales = {name: _scale("scales", name, it, top) for name, it in top.scales.items()}
    unscored = {name: _scale("unscored", name, it, top) for name, it in top.unscored.items()}
    book = Codebook(
        scales,
        unscored,
        top.id,
        _already_reversed(top.already_reversed, [*scales.values(), *unscored.values()]),
        top.check_keying,
        top.draft,
        top.header_rows,
        top.sheet,
        top.encoding,
        _as_tuple(top.missing),
        _as_tuple(top.confirm),
        _screening(top),
        _analyses(top),
    )
    check_limit("items", len(book.items))
    _check_shared_items(book.groups)
    return book


def _load(source: str | PathLike[str]) -> dict[str, object]:
    path = existing_file(source)
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is over {LARGEST_FILE:,} bytes, too large for a codebook.")
    text = decode(path)[0].decode().replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The codebook {path.name} is not valid TOML: {error}. Write lines such as "
            'items = ["Q1", "Q2"], with text in straight quotation marks, under [scales.NAME].'
        ) from error


def _section(content: object, kind: type[Section], place: str) -> Section:
    if not isinstance(content, Mapping):
        raise InputError(f"{place} must be a table of keys and values.")
    fields = {folded(str(key)): value for key, value in content.items()}
    if len(fields) < len(content):
        raise InputError(f"{place} has one key twice, in different letter cases. Keep one.")
    if kind is _Top and fields.get("format_version", 1) not in (1, FORMAT_VERSION):
        raise InputError(
            f"{place} has format_version {fields['format_version']!r}, and this release reads "
            f"versions 1 to {FORMAT_VERSION}. Upgrade mixbias."
        )
    known = kind.__struct_fields__
    for key in fields:
        if key not in known:
            hint = suggestion(key, known) or f" Its keys are {', '.join(known)}."
            if homes := [home for other, home in PLACES.items() if key in other.__struct_fields__]:
                hint = f" That key belongs {homes[0]}."
            raise InputError(f"{place} has an unknown key {shown(key)}.{hint}")
    try:
        return msgspec.convert(msgspec.to_builtins(fields, enc_hook=_plain), kind, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        raise InputError(f"{place}: {str(error).replace('$.', '')}.") from error


def _plain(value: object) -> object:
    """Let a mapping written in Python hold ranges, NumPy values and pandas indexes."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        check_limit("items", len(value))
        return list(value)
    raise TypeError(f"a {type(value).__name__} cannot be part of a codebook")


def _scale(table: str, name: str, content: object, top: _Top) -> Scale:
    place = f"The codebook's [{table}.{name}]"
    group = _section(content, _Group, place)
    items, reverse = tuple(map(str, group.items)), tuple(map(str, group.reverse))
    levels = _levels(group, place)
    codes = [code for level in levels for code in level]
    for key, values in (("items", items), ("reverse", reverse), ("levels", map(value_key, codes))):
        if repeats := [value for value, count in Counter(values).items() if count > 1]:
            raise InputError(f"{place} has {listed(repeats)} twice in {key}. List each once.")
    if strays := [item for item in reverse if item not in items]:
        raise InputError(
            f"{place} reverses {shown(strays[0])}, which is not among its items."
            + (suggestion(strays[0], items) or " Add it there, or remove it from reverse.")
        )
    missing: tuple[Code, ...] = _as_tuple(top.missing)
    missing += _as_tuple(group.missing)
    scale = Scale(name, items, levels, group.range[0] if group.range else None, reverse, missing)
    coding = scale.coding
    if "" in coding:
        raise InputError(f"{place} has an empty level. Remove it: an empty cell is a gap.")
    if both := [code for code in missing if value_key(code) in coding]:
        raise InputError(
            f"{place} has {listed(both)} both as an answer and as a missing code. Change its "
            "range or levels, or put `missing` under only the scales where the code means a gap."
        )
    return scale


def _levels(group: _Group, place: str) -> tuple[tuple[Code, ...], ...]:
    if group.range is not None and group.levels is None:
        low, high = group.range
        if low >= high:
            raise InputError(
                f"{place} has range = [{low}, {high}]. Give the lowest code, then the highest; "
                "for codes that run downwards, list them in levels."
            )
        check_limit("scale points", high - low + 1)
        return tuple((code,) for code in range(low, high + 1))
    if group.levels is None or group.range is not None:
        raise InputError(
            f"{place} needs either range = [lowest, highest] or levels = [its codes or labels "
            "from lowest to highest], and not both."
        )
    if len(group.levels) < 2:
        raise InputError(f"{place} needs at least two levels.")
    check_limit("scale points", len(group.levels))
    return tuple(_as_tuple(level) for level in group.levels)


def _as_tuple(values: list[Value] | Value) -> tuple[Value, ...]:
    return tuple(values) if isinstance(values, list) else (values,)


def _screening(top: _Top) -> Screening:
    stated = _section(top.screening, _Screening, "The codebook's [screening]")
    place = "The codebook's [screening.exclude]"
    rules = _section(stated.exclude, _Exclude, place)
    exclude = {rule: it for rule in map(folded, stated.exclude) if (it := getattr(rules, rule))}
    checks = _codes_by_column(stated.checks, "The codebook's [screening.checks]")
    if empty := [name for name, passing in checks.items() if not passing]:
        raise InputError(f"List the answers that pass the check {shown(empty[0])}, as in [3].")
    if rules.duplicate_ids and top.id is None:
        raise InputError(f'{place} has duplicate_ids. Add id = "COLUMN" at the top of the file.')
    if rules.seconds_below and not stated.seconds:
        raise InputError(f"{place} has seconds_below. Name the seconds under [screening].")
    if rules.failed_checks and rules.failed_checks > len(checks):
        raise InputError(
            f"{place} has failed_checks = {rules.failed_checks}, but [screening.checks] lists "
            f"{len(checks)}. Add the checks, or lower the number."
        )
    seconds, order = _as_tuple(stated.seconds), _as_tuple(stated.order)
    return Screening(seconds, order, stated.group, checks, exclude)


def _analyses(top: _Top) -> Analyses:
    stated = _section(top.analyses, _Analyses, "The codebook's [analyses]")
    for model in _as_tuple(stated.models):
        sides = model.split("~")
        if len(sides) != 2 or not all(map(str.strip, sides)):
            raise InputError(
                f"The codebook's model {shown(model)} needs an outcome, a ~ and its predictors, "
                'as in "accuracy ~ mania + age".'
            )
    missing = _codes_by_column(stated.missing, "The codebook's [analyses.missing]")
    return Analyses(_as_tuple(stated.models), _as_tuple(stated.compare), missing)


def _codes_by_column(content: dict[str, object], place: str) -> dict[str, tuple[Code, ...]]:
    codes = {name: _as_tuple(value) for name, value in content.items()}
    for name, values in codes.items():
        if not all(isinstance(value, Code) for value in values):
            raise InputError(
                f'{place}: give {shown(name)} a list of codes or labels, as in [3] or ["Agree"]. '
                "A column's name needs quotation marks if it holds a dot."
            )
    return cast(dict[str, tuple[Code, ...]], codes)


def _already_reversed(stated: bool | list[str], groups: list[Scale]) -> tuple[str, ...]:
    reverse = dict.fromkeys(item for group in groups for item in group.reverse)
    if isinstance(stated, list):
        if strays := set(stated).difference(*(group.items for group in groups)):
            raise InputError(f"already_reversed names {listed(sorted(strays))}: not an item.")
        return tuple(dict.fromkeys(stated))
    if not stated:
        return ()
    if not reverse:
        raise InputError(
            "The codebook says already_reversed = true, but no scale has a reverse list. "
            "List the items that were reversed, so that their raw answers can be restored."
        )
    for group in groups:
        if mixed := [it for it in group.items if it in reverse and it not in group.reverse]:
            raise InputError(
                f"{listed(mixed)}: reversed in one scale but not in {shown(group.name)}, so "
                "already_reversed = true is ambiguous. List the columns that are stored "
                "reversed, as already_reversed = [...]."
            )
    return tuple(reverse)


def _check_shared_items(groups: list[Scale]) -> None:
    first: dict[str, Scale] = {}
    for group in groups:
        for item in group.items:
            other = first.setdefault(item, group)
            if other is not group and other.coding != group.coding:
                raise InputError(
                    f"The item {shown(item)} is in {shown(other.name)} and {shown(group.name)}, "
                    "whose ranges or levels differ. Give both the same ones."
                )
