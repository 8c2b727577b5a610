"""Sentence boundaries, as offsets into the text."""

import re
from collections.abc import Iterator

import sentencex

from hfsum.text.lines import LIST_MARKER, Span, block_spans

MAX_SENTENCE_CHARACTERS = 1000
"""Longer stretches with no sentence end are cut at a clause or a word."""

# Past this length a "sentence" is more likely a quotation or aside that holds several.
_SUSPECT_CHARACTERS = 200
# sentencex compares each boundary with each quotation, so it is given a bounded text at a time.
_WINDOW_CHARACTERS = 20 * MAX_SENTENCE_CHARACTERS

_ENCLOSING = re.compile(r"[\"`“”„‘«»‹›()\[\]{}（）「」『』《》•▪◦]|(?<!\w)['’]|['’](?!\w)|--|—")
_CLOSERS = re.compile(r"(?:[\"'”’»)\]}）」』》]|\s(?:''|-rrb-|[)\]”])(?!\S))*")
_CUT_POINTS = (re.compile(r"(?s).*(?:[,;:]\s|[，；、])"), re.compile(r"(?s).*\s"))
_WORD_CHARACTER = re.compile(r"[^\W_]")
_ITEM_NUMBER = re.compile(r"\d{1,2} ?\.")
# Without capitals to go by, sentencex misses these ends of lower-cased text.
_LOWER_CASE_END = re.compile(r" \.(?: '')?(?=\s)|[?!](?=\s+(?:\w|``))")
# sentencex has its own view of line breaks, and panics on a no-break space before a full stop.
_OTHER_SPACE = re.compile(r"[^\S ]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def sentence_spans(text: str, language: str) -> list[Span]:
    """The (start, end) character offsets of each sentence, in order, without outer space.

    Lines without a letter or digit, such as rules, are left out unless there is nothing else.
    """
    blocks = list(block_spans(text))
    worded = [block for block in blocks if _WORD_CHARACTER.search(text, *block)]
    plain = _SURROGATE.sub("\ufffd", _OTHER_SPACE.sub(" ", text))
    return [
        piece
        for block in worded or blocks
        for sentence in _sentences(plain, block, language)
        for piece in _between(plain, sentence, _forced_ends(plain, sentence))
    ]


def split_sentences(text: str, language: str) -> list[str]:
    """The sentences of `text`, each as it is written there."""
    return [text[start:end] for start, end in sentence_spans(text, language)]


def _sentences(text: str, block: Span, language: str) -> list[Span]:
    """The sentences of one block. Stray punctuation and item numbers join a neighbour."""
    sentences: list[Span] = []
    follows_words = False
    for start, end in _between(text, block, _sentence_ends(text, block, language)):
        has_words = bool(_WORD_CHARACTER.search(text, start, end))
        if sentences and not (has_words and follows_words):
            start = sentences.pop()[0]
        sentences.append((start, end))
        if has_words:
            follows_words = not _ITEM_NUMBER.fullmatch(text, start, end)
    return sentences


def _sentence_ends(text: str, block: Span, language: str) -> Iterator[int]:
    start, stop = block
    if marker := LIST_MARKER.match(text, start, stop):
        start = marker.end()
    ends = {*_inner_ends(text[start:stop], start, language), stop}
    if text[start:stop].islower():
        ends.update(mark.end() for mark in _LOWER_CASE_END.finditer(text, start, stop))
    for end in sorted(ends):
        if end - start > _SUSPECT_CHARACTERS:
            yield from _ends_within_quotations(text, (start, end), language)
        yield end
        start = end


def _inner_ends(text: str, offset: int, language: str) -> Iterator[int]:
    """Where sentencex ends each sentence but the last, in a text that begins at `offset`."""
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW_CHARACTERS]
        found = sentencex.get_sentence_boundaries(language, window)
        ends = [start + sentence["end_index"] for sentence in found[:-1]]
        yield from (offset + end for end in ends)
        if start + len(window) == len(text):
            return
        start = max([*ends[-1:], start + _WINDOW_CHARACTERS // 2])


def _ends_within_quotations(text: str, span: Span, language: str) -> Iterator[int]:
    """sentencex never splits inside quotes, brackets or bullets, so show it a copy without them."""
    start, stop = span
    masked = _ENCLOSING.sub(lambda mark: " " * len(mark[0]), text[start:stop])
    for end in _inner_ends(masked, start, language):
        last_mark = end
        while last_mark > start and masked[last_mark - start - 1].isspace():
            last_mark -= 1
        closers = _CLOSERS.match(text, last_mark, stop)
        # '"Why?" she asked.' is one sentence.
        is_attribution = (
            text[last_mark : last_mark + 1] in "\"”’'" and text[end : end + 1].islower()
        )
        if closers and not is_attribution:
            yield closers.end()


def _forced_ends(text: str, span: Span) -> Iterator[int]:
    start, stop = span
    while stop - start > MAX_SENTENCE_CHARACTERS:
        limit = start + MAX_SENTENCE_CHARACTERS
        cuts = (cut.match(text, (start + limit) // 2, limit) for cut in _CUT_POINTS)
        start = next((cut.end() for cut in cuts if cut), limit)
        yield start


def _between(text: str, span: Span, ends: Iterator[int]) -> Iterator[Span]:
    """`span` cut at `ends`, each piece without outer space."""
    start, stop = span
    for end in [*ends, stop]:
        piece = text[start:end]
        if piece.strip():
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = max(start, end)
