"""Bytes to text."""

from codecs import BOM_UTF8, lookup
from pathlib import Path

import chardet

from mixbias.errors import InputError

# What survey platforms and spreadsheets write.
USUAL = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1"]


def decode(path: Path, encoding: str | None = None) -> tuple[bytes, str]:
    """Return a file's text as UTF-8, and its own encoding."""
    data = path.read_bytes()
    if data.startswith(BOM_UTF8):  # chardet would overrule the mark for one cut character.
        encoding = "utf-8-sig"
    elif encoding is None:
        found = chardet.detect(data, include_encodings=USUAL, max_bytes=len(data))
        encoding = lookup(found["encoding"] or "latin-1").name  # None means binary data.
        if encoding == "ascii":
            return data, encoding
    try:
        return data.decode(encoding).encode(), encoding
    except LookupError as error:
        raise InputError(f'There is no encoding "{encoding}". Name one such as cp1250.') from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path.name}, line {line:,}: a character is cut short, or is not {error.encoding}. "
            "Retype it, or save the file again as UTF-8."
        ) from error
