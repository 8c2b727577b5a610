"""Fits a long document into a generator's window by choosing its sentences."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from hfsum.rankers.pacsum import PacSum
from hfsum.rankers.selection import by_rank, fill
from hfsum.text.document import Document

_MOST_STRETCHES = 6


def fitting(
    document: Document, costs: Sequence[int], window: int, order: Sequence[int] | None = None
) -> list[int]:
    """The sentences whose token `costs` fit, in source order, taken in `order` if it is given."""
    blocks = order is None and sum(costs) > 2 * window
    order = _spread(document, costs, window) if order is None else order
    return sorted(fill(document, order, costs, window, block_trigrams=blocks, top_up=True))


def _spread(document: Document, costs: Sequence[int], window: int) -> list[int]:
    """The most central sentences of each stretch of the text, in turn.

    The stretches share the window equally, so that the end is heard however strong the opening.
    """
    total = sum(costs)
    stretches = min(_MOST_STRETCHES, math.ceil(total / window / 2))
    stretch_of = [start * stretches // max(1, total) for start in accumulate(costs, initial=0)]

    spent: Counter[int] = Counter()
    turn = {}
    for index in by_rank(PacSum().scores(document)):
        turn[index] = spent[stretch_of[index]]
        spent[stretch_of[index]] += costs[index]
    return sorted(turn, key=turn.__getitem__)
