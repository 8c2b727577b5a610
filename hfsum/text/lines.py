"""Which line breaks end a sentence, and which only wrap one."""

import re
from collections.abc import Iterator
from itertools import pairwise

Span = tuple[int, int]
"""Start and end offsets, in characters."""

LIST_MARKER = re.compile(r"(?:[-*+•·▪◦]|\(?\d{1,2}[.)]|\(?[a-z]\))\s|[•▪◦]|\d{1,2}、")

_LINE = re.compile(r"\S(?:[^\n\r]*\S)?")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r\r")
_CLOSED = re.compile(r"[.!?…。！？؟।](?:[\s\"'”’»)\]）」』]|-rrb-)*$")
_SPEAKER = re.compile(r"[\d\W]{0,24}(?:[^\s:：，。]{1,20} ?){1,4}+(?::(?:\s|$)|：)")
_WRAP_WIDTHS = range(20, 200)


def line_spans(text: str) -> list[Span]:
    """The non-empty lines, without the space around them."""
    return [line.span() for line in _LINE.finditer(text)]


def block_spans(text: str) -> Iterator[Span]:
    """Stretches that no sentence leaves: paragraphs, list items, chat turns, unwrapped lines."""
    for paragraph in _paragraphs(text):
        start = paragraph[0][0]
        wraps = _wraps([text[a:b] for a, b in paragraph])
        for (line, following), is_wrap in zip(pairwise(paragraph), wraps, strict=True):
            if not is_wrap:
                yield start, line[1]
                start = following[0]
        yield start, paragraph[-1][1]


def _paragraphs(text: str) -> Iterator[list[Span]]:
    paragraph: list[Span] = []
    for start, end in line_spans(text):
        if paragraph and _BLANK_LINE.search(text, paragraph[-1][1], start):
            yield paragraph
            paragraph = []
        paragraph.append((start, end))
    if paragraph:
        yield paragraph


def _wraps(lines: list[str]) -> Iterator[bool]:
    """For each break between the lines of a paragraph, whether the text runs on over it."""
    if len(lines) == 1:
        return
    closed = [bool(_CLOSED.search(line[-16:])) for line in lines]
    turns = [bool(_SPEAKER.match(line)) for line in lines]
    is_chat = sum(turns) >= max(2, len(lines) / 4)
    is_cased = not all(line.islower() for line in lines)
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    runs_on = [
        is_cased and following[0].islower() and not is_closed and len(line) >= _WRAP_WIDTHS.start
        for (line, following), is_closed in zip(pairwise(lines), closed, strict=False)
    ]
    is_wrapped = (
        width in _WRAP_WIDTHS
        and 2 * sum(closed[:-1]) <= len(lines) - 1
        and (closed[-1] or any(runs_on))
    )
    for index, (line, following) in enumerate(pairwise(lines)):
        if LIST_MARKER.match(following) or (is_chat and turns[index + 1]):
            yield False
        else:
            next_word = following[:30].split()[0] if " " in following else ""
            is_full = len(line) + 1 + len(next_word) > 0.8 * width
            yield runs_on[index] or (is_wrapped and is_full)
