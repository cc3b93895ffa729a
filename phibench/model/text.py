"""Users' text files."""

from pathlib import Path

from phibench.model.errors import InputError


def read_text(path: Path) -> str:
    """The file as UTF-8, with or without a byte-order mark, and with any line endings."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from None
