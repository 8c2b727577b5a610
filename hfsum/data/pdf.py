"""PDF files."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from hfsum.data.cells import cell_text
from hfsum.data.extras import import_extra
from hfsum.data.layout import Block, document_from_blocks
from hfsum.data.streams import join_lines, open_bytes, parsing
from hfsum.errors import UserError
from hfsum.text.document import Document

_HEADING_SCALE = 1.15
_LONGEST_HEADING_CHARACTERS = 100


def read_pdf(path: Path) -> Document:
    """The text of a PDF. Bookmarked lines, and short ones in larger type, are its headings."""
    pypdf = import_extra("pypdf", path)
    type_sizes = _TypeSizes()
    with open_bytes(path) as stream, parsing(path, "a PDF"):
        file = pypdf.PdfReader(stream)
        pages = (page.extract_text(visitor_text=type_sizes.note) for page in file.pages)
        text = cell_text(join_lines((f"{page.strip()}\n" for page in pages), str(path)), "text")
        headings = type_sizes.large_lines() | set(_bookmarks(file.outline))
    if not text.strip():
        raise UserError(f"{path} holds no text. If it is a scan, run it through OCR first.")
    headings.discard("")
    runs = groupby(text.split("\n"), key=lambda line: _letters(line) in headings)
    return document_from_blocks(
        Block("\n".join(lines), level=2 if is_heading else 0) for is_heading, lines in runs
    )


def _letters(line: str) -> str:
    """What a heading and its bookmark have in common, whatever their numbering and spacing."""
    return "".join(filter(str.isalpha, line))


def _bookmarks(outline: list[Any]) -> Iterator[str]:
    for entry in outline:
        if isinstance(entry, list):
            yield from _bookmarks(entry)
        else:
            yield _letters(entry.title or "")


class _TypeSizes:
    """The size in points of each piece of text that pypdf extracts."""

    def __init__(self) -> None:
        self._pieces: list[tuple[str, float]] = []

    def note(self, text: str, page: list[float], line: list[float], _: Any, size: float) -> None:
        """pypdf's visitor; `page` and `line` are the matrices that scale the font."""
        points = round(size * math.hypot(*page[2:4]) * math.hypot(*line[2:4]), 1)
        self._pieces += [(_letters(piece), points) for piece in text.split("\n")]

    def large_lines(self) -> set[str]:
        """The letters of the short pieces that are set larger than most of the text."""
        usage: dict[float, int] = Counter()
        for letters, points in self._pieces:
            usage[points] += len(letters)
        body = max(usage, key=usage.__getitem__, default=0)
        return {
            letters
            for letters, points in self._pieces
            if points > _HEADING_SCALE * body and len(letters) <= _LONGEST_HEADING_CHARACTERS
        }
