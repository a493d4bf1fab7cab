"""Bytes to text."""

from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from mixbias.errors import InputError

# What survey platforms and spreadsheets write, the likeliest first.
USUAL = ["utf_32", "utf_16", "utf_8", "cp1252", "latin_1", "utf_16_le", "utf_16_be"]


def decode(path: Path, encoding: str | None = None) -> tuple[bytes, str, str]:
    """Return a file's text as UTF-8, its encoding, and its byte-order mark ("" if it has none)."""
    matches = from_bytes(
        path.read_bytes(),
        cp_isolation=[encoding] if encoding else USUAL,
        preemptive_behaviour=False,
        threshold=10,
    )
    if not matches:
        raise InputError(
            f"{path.name} is not text in {encoding or 'a usual encoding'}. Save it as UTF-8."
        )
    match = matches[0] if encoding else min(matches, key=_rank)
    # Naming the byte order lets a writer reproduce the file's own.
    order = "_be" if match.raw[:2] in (b"\xfe\xff", b"\0\0") else "_le"
    name = match.encoding + (order if match.encoding in ("utf_16", "utf_32") else "")
    return str(match).removeprefix("\ufeff").encode(), name, "\ufeff" * match.bom


def _rank(match: CharsetMatch) -> tuple[bool, bool, int]:
    """The library's own ranking judges prose, and a table of numbers has too little of it."""
    text = str(match)
    return "\0" in text[:2], "\n" not in text and "\r" not in text, USUAL.index(match.encoding)
