"""The format of an output folder. A phibench leaves alone what a later one has written."""

from pathlib import Path

from phibench.model.errors import require

FORMAT = 1


def require_known_format(stored_as: object, folder: Path) -> None:
    require(
        stored_as == FORMAT,
        f"{folder} has format {stored_as}, and this phibench reads format {FORMAT}. Upgrade it.",
    )
