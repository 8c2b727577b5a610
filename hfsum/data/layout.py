"""Pieces of text, put together as one Document with sections."""

from collections.abc import Iterable
from dataclasses import dataclass

from hfsum.text.document import Document, Section


@dataclass(frozen=True)
class Part:
    """A body of text and the heading above it; either may be empty."""

    body: str
    title: str = ""
    source: int = 0


@dataclass(frozen=True)
class Block:
    """A paragraph, or a heading of level 1 (the highest) or more."""

    text: str
    level: int = 0


def join_parts(parts: Iterable[Part], separator: str) -> tuple[str, tuple[Section, ...]]:
    """The whole text, headings included, and a section for each body that is not blank."""
    pieces, sections, length = [], [], 0
    for part in parts:
        if part.title.strip():
            pieces.append(part.title)
            length += len(part.title) + len(separator)
        if part.body.strip():
            pieces.append(part.body)
            sections.append(Section(length, length + len(part.body), part.title, part.source))
            length += len(part.body) + len(separator)
    return separator.join(pieces), tuple(sections)


def document_from_blocks(blocks: Iterable[Block], title: str = "") -> Document:
    """A Document with a section per heading. A sole top heading that opens it is its title."""
    kept = [block for block in blocks if block.text.strip()]
    groups: list[tuple[str, list[str]]] = [("", [])]
    for block in kept:
        if block.level:
            groups.append((" ".join(block.text.split()), []))
        else:
            groups[-1][1].append(block.text.strip())
    text, sections = join_parts((Part("\n\n".join(body), head) for head, body in groups), "\n\n")
    if [index for index, block in enumerate(kept) if block.level == 1] == [0]:
        title = groups[1][0]
    return Document(text, title=title, sections=sections if len(groups) > 1 else ())
