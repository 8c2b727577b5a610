"""How much is read into memory at once."""

from hfsum.errors import UserError

MAX_DOCUMENT_CHARACTERS = 10_000_000
"""About three times War and Peace."""

MAX_RECORD_CHARACTERS = 20 * MAX_DOCUMENT_CHARACTERS
"""For one line of a file, or a JSON file that must be parsed whole."""


def check_document_size(characters: int, origin: str) -> None:
    """Refuse a document that has reached `characters`, if that is past the limit."""
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise UserError(
            f"{origin}: one document may hold {MAX_DOCUMENT_CHARACTERS:,} characters, and this "
            "holds more. Split it into several files or rows."
        )


def check_record_size(characters: int, origin: str) -> None:
    """Refuse a line or JSON file that has reached `characters`, if that is past the limit."""
    if characters > MAX_RECORD_CHARACTERS:
        raise UserError(
            f"{origin}: over {MAX_RECORD_CHARACTERS:,} characters would have to be read in one "
            "piece. Save the data as JSON Lines, with one document on each line."
        )
