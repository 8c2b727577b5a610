"""Samples completions of a summary's prefixes, all of them in one pass over its length.

A *trunk* is fed the summary. At each prefix it forks a branch, which shares all that the trunk has
computed and samples from there on. Branches step together, and leave the batch when they end.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from hfsum.decoding.choosers import draw
from hfsum.decoding.stepper import Stepper


class Rollout(NamedTuple):
    document: int
    prefix: int
    """How many tokens of the summary were given."""
    tokens: Tensor
    """(width, length): the prefix and its completions, with -100 after the end of each."""


def roll_out(
    stepper: Stepper,
    summaries: Sequence[Sequence[int]],
    start: Tensor,
    ends: Tensor,
    stride: int,
    longest: int,
) -> list[Rollout]:
    """Complete every `stride`-th proper prefix of each document's summary, the empty one too.

    `start` (documents, width) holds the start token. The stepper must be able to fork, and may
    have a `sample` that steps and draws more cheaply than through logits.
    """
    branches = [(document, -1) for document in range(len(summaries))]  # the trunks
    tokens, ended = start[..., None], torch.zeros_like(start, dtype=torch.bool)
    results = []
    sample = getattr(stepper, "sample", lambda newest: draw(stepper.step(newest).float()))
    for length in range(longest):
        drawn = sample(tokens[..., -1].clamp_min(0)).view_as(ended)
        parents, forced, grown = [], [], []
        for row, (document, prefix) in enumerate(branches):
            if prefix >= 0 or length % stride == 0:
                parents.append(row)
                forced.append(-1)
                grown.append((document, length if prefix < 0 else prefix))
            if prefix < 0 and (length // stride + 1) * stride < len(summaries[document]):
                parents.append(row)
                forced.append(summaries[document][length])
                grown.append((document, -1))

        rows, given = start.new_tensor(parents), start.new_tensor(forced)[:, None]
        newest = torch.where(given < 0, drawn[rows], given).masked_fill(ended[rows], -100)
        tokens = torch.cat([tokens[rows], newest[..., None]], 2)
        ended = ended[rows] | torch.isin(newest, ends) | (length + 1 == longest)
        done = ended.all(1)
        for row in done.nonzero()[:, 0].tolist():
            document, prefix = grown[row]
            results.append(Rollout(document, prefix, tokens[row, :, 1:]))
        branches = [branch for branch, over in zip(grown, done.tolist(), strict=True) if not over]
        if not branches:
            break
        tokens, ended = tokens[~done], ended[~done]
        stepper.keep(rows[~done])
    return results
