"""From a file to its text."""

from pathlib import Path

from rlplay.errors import UserError
from rlplay.levelfile.limits import MAX_BYTES


def read_text(path: Path) -> str:
    """The text of a level file, in whichever encoding it was saved."""
    from bs4 import UnicodeDammit

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise UserError(f"{path}: no such file. Check the name and the folder.") from None
    except OSError as error:
        raise UserError(f"{path}: cannot read: {error.strerror}. Name a level file you can open.") from None
    if len(data) > MAX_BYTES:
        raise UserError(f"{path}: past the limit of {MAX_BYTES >> 20} MB a file. Make the level smaller.")
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup
    if text is None or "\0" in text:
        raise UserError(f"{path}: not a text file. Save the level as text, CSV or TOML, in UTF-8.")
    return text
