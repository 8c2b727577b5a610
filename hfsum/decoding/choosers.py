"""Ways to pick each hypothesis's next token when a search keeps no beams."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

Chooser = Callable[[Tensor], Tensor]
"""From logits (documents, width, vocabulary), which it may overwrite, to (documents, width)."""

_BLOCK = 128


def draw(logits: Tensor) -> Tensor:
    """Sample from the model's own distribution: first a block of tokens, and then one within it.

    `multinomial` draws a random number for every entry, which would cost more than the model.
    """
    rows, size = logits.flatten(0, -2), logits.shape[-1]
    chances = torch.softmax(rows, -1, out=rows)
    whole = size // _BLOCK
    sums = chances[:, : whole * _BLOCK].unflatten(1, (whole, _BLOCK)).sum(-1)
    block = pick(torch.cat([sums, chances[:, whole * _BLOCK :].sum(-1, keepdim=True)], 1))
    columns = block * _BLOCK + torch.arange(min(_BLOCK, size), device=logits.device)
    inside = chances.gather(1, columns.clamp_max(size - 1)) * (columns < size)
    return columns.gather(1, pick(inside)).view(logits.shape[:-1])


def pick(weights: Tensor) -> Tensor:
    """An index (..., 1) into each row, drawn in proportion to its weights."""
    totals = weights.cumsum(-1)
    points = torch.rand_like(totals[..., -1:]) * totals[..., -1:]
    return torch.searchsorted(totals, points, right=True).clamp_max_(weights.shape[-1] - 1)


def greedy_then_drawn(logits: Tensor) -> Tensor:
    """Each document's first hypothesis takes the likeliest token, and the others sample."""
    likeliest = logits[:, 0].argmax(-1)
    chosen = draw(logits)
    chosen[:, 0] = likeliest
    return chosen


@dataclass(frozen=True)
class Diverse:
    """Diverse beam search with one beam per group (Vijayakumar et al. 2018).

    Each hypothesis is greedy, less `penalty` for every earlier one that took the token just now.
    """

    penalty: float

    def __call__(self, logits: Tensor) -> Tensor:
        scores, tokens = logits.topk(min(logits.shape[1:]))
        chosen = tokens.new_empty(tokens.shape[:2])
        for row in range(chosen.shape[1]):
            taken = (tokens[:, row, :, None] == chosen[:, None, :row]).sum(-1)
            best = (scores[:, row] - self.penalty * taken).argmax(-1, keepdim=True)
            chosen[:, row] = tokens[:, row].gather(1, best)[:, 0]
        return chosen
