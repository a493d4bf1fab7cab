"""Bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from mixbias.errors import InputError

# What survey platforms and spreadsheets write. Among all encodings, rare ones win by chance.
USUAL = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def decode(path: Path, encoding: str | None = None) -> tuple[bytes, str, str]:
    """Return a file's text as UTF-8, its encoding, and its byte-order mark ("" if it has none)."""
    match = from_bytes(
        path.read_bytes(),
        cp_isolation=[encoding] if encoding else USUAL,
        preemptive_behaviour=False,
        threshold=10,
    ).best()
    if match is None:
        raise InputError(
            f"{path.name} is not text in {encoding or 'a usual encoding'}. Save it as UTF-8."
        )
    # Naming the byte order lets a writer reproduce the file's own.
    big = "_be" if match.raw[:2] in (b"\xfe\xff", b"\0\0") else "_le"
    name = match.encoding + (big if match.encoding in ("utf_16", "utf_32") else "")
    return str(match).removeprefix("\ufeff").encode(), name, "\ufeff" * match.bom
