"""Shortens a long document by summarizing its parts."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate, groupby

from hfsum.models.processor import Processor
from hfsum.text.document import Document


def condense(
    document: Document, processor: Processor, summarize: Callable[[Sequence[Document]], list[str]]
) -> Document:
    """The document if it fits the window, or else its parts' summaries, condensed in their turn."""
    costs = processor.sentence_costs(document)
    if sum(costs) <= processor.window:
        return document
    summaries = summarize(_parts(document, costs, processor.window))
    shorter = Document("\n".join(summaries), origin=document.origin)
    if not shorter.text.strip():
        return document
    if len(shorter.text) > len(document.text) / 2:  # more rounds might never end; selection will
        return shorter
    return condense(shorter, processor, summarize)


def _parts(document: Document, costs: Sequence[int], window: int) -> list[Document]:
    """Runs of whole sentences, of nearly equal length, that each fit the window."""
    room = max(window - max(costs), window // 2)
    size = sum(costs) / math.ceil(sum(costs) / room)
    numbered = zip(accumulate(costs, initial=0), document.sentences, strict=False)
    parts = []
    for _, group in groupby(numbered, key=lambda pair: pair[0] // size):
        run = [sentence for _, sentence in group]
        parts.append(Document(document.text[run[0].start : run[-1].end], origin=document.origin))
    return parts
