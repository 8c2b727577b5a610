"""Word files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hfsum.data.extras import import_extra
from hfsum.data.layout import Block, document_from_blocks
from hfsum.data.streams import open_bytes, parsing
from hfsum.text.document import Document

_HEADING_STYLE = re.compile(r"title|heading (\d)", re.IGNORECASE)
# Unlike Paragraph.text, this takes in tracked insertions and content controls.
_RUNS = ".//w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::w:txbxContent)]"


def read_docx(path: Path) -> Document:
    """The paragraphs and tables of a docx file, with a section per heading."""
    docx = import_extra("docx", path)
    with open_bytes(path) as stream, parsing(path, "a Word document"):
        file = docx.Document(stream)
        levels = {style.style_id: _heading_level(style.name or "") for style in file.styles}
        return document_from_blocks(_blocks(file.element.body, levels))


def _heading_level(style: str) -> int:
    """Title is the top level, so "Heading 1" is the second."""
    heading = _HEADING_STYLE.fullmatch(style)
    return 1 + int(heading[1] or 0) if heading else 0


def _blocks(body: Any, levels: dict[str, int]) -> Iterator[Block]:
    for element in body.iterchildren():
        kind = element.tag.rpartition("}")[2]
        if kind == "p":
            yield Block(_text(element), levels.get(element.style, 0))
        elif kind == "tr":
            yield Block(" ".join(filter(None, (b.text for b in _blocks(element, levels)))))
        else:
            yield from _blocks(element, levels)


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS))
