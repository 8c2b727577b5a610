"""Fits a long document into a generator's window by choosing its sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from hfsum.rankers.pacsum import PacSum
from hfsum.rankers.selection import by_rank, fill
from hfsum.text.document import Document

_MOST_STRETCHES = 6


def fit_to_window(document: Document, costs: Sequence[int], window: int) -> str:
    """The most central sentences whose token `costs` fit, in source order.

    The text is divided into stretches that share the window equally, so that its end is heard
    however strong its opening. If no sentence fits, the text is returned whole, to be cut.
    """
    total = sum(costs)
    stretches = min(_MOST_STRETCHES, math.ceil(total / window / 2))
    stretch_of = [start * stretches // max(1, total) for start in accumulate(costs, initial=0)]

    spent: Counter[int] = Counter()
    turn = {}
    for index in by_rank(PacSum().scores(document)):
        turn[index] = spent[stretch_of[index]]
        spent[stretch_of[index]] += costs[index]

    order = sorted(turn, key=turn.__getitem__)
    chosen = fill(document, order, costs, window, block_trigrams=stretches > 1, top_up=True)
    sentences = [document.sentences[index] for index in sorted(chosen)]
    spaced = (s.text + document.text[s.end : s.end + 1].isspace() * " " for s in sentences)
    return "".join(spaced).strip() or document.text.strip()
