"""Users' text files."""

from pathlib import Path

from phibench.model.errors import InputError


def read_text(path: Path) -> str:
    """The file's text, as `decoded` gives it."""
    try:
        return decoded(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None


def decoded(content: bytes, name: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, without a byte-order mark and with plain line ends."""
    from charset_normalizer import from_bytes

    # Formulas and tables look like noise to its scores, so they must neither reject nor rank:
    # what is valid Unicode is taken as that.
    matches = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=float("inf"),
        preemptive_behaviour=False,
    )
    if not matches:
        raise InputError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    text = str(min(matches, key=lambda match: match.encoding == "cp1252"))
    return text.replace("\r\n", "\n").replace("\r", "\n")
