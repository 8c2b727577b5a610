"""What a trained extractor gives the trainer and the selector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

_SENTENCES_AT_ONCE = 64


@dataclass
class ExtractorOutput(ModelOutput):
    loss: Tensor | None = None
    """The mean over the labels of `-log_likelihoods`."""
    logits: Tensor | None = None
    """(documents, sentences)"""
    log_likelihoods: Tensor | None = None
    """Of each label, and 0 where it is -100."""
    penalties: Tensor | None = None
    values: Tensor | None = None
    """A critic's estimate of the return from each step."""


class SentenceScorer(PreTrainedModel):
    """A subclass defines `logits`, on the tensors that its processor makes.

    Among those, `present` (documents, sentences) is false for padding.
    """

    scores_labels = True
    """Given labels, `forward` returns their log-likelihoods."""

    def logits(self, present: Tensor, **inputs: Any) -> Tensor:
        """The log-odds that each sentence belongs in the extract."""
        raise NotImplementedError

    def scores(self, **inputs: Any) -> Tensor:
        return self(**inputs).logits.sigmoid()

    def forward(self, present: Tensor, labels: Tensor | None = None, **inputs: Any) -> Any:
        logits = self.logits(present, **inputs).float()
        if labels is None:
            return ExtractorOutput(logits=logits)
        counted = labels >= 0
        losses = binary_cross_entropy_with_logits(logits, (labels > 0).float(), reduction="none")
        losses = losses * counted
        return ExtractorOutput(losses.sum() / counted.sum().clamp_min(1), logits, -losses)


def per_sentence(
    read: Callable[[Tensor, Tensor], Tensor], tokens: Tensor, filled: Tensor
) -> Tensor:
    """`read` of every row of tokens and their mask, in groups that need little padding."""
    lengths, order = filled.sum(1).sort(stable=True)
    groups = zip(order.split(_SENTENCES_AT_ONCE), lengths.split(_SENTENCES_AT_ONCE), strict=True)
    parts = [read(tokens[rows, : sizes[-1]], filled[rows, : sizes[-1]]) for rows, sizes in groups]
    return torch.cat(parts)[order.argsort()]


def spread(rows: Tensor, present: Tensor) -> Tensor:
    """One row for each true place of `present`, as a tensor that is 0 in the others."""
    return rows.new_zeros(*present.shape, *rows.shape[1:]).index_put((present,), rows)


def keep_signal_size(module: nn.Module) -> None:
    """Random weights under which signals keep their size from layer to layer."""
    for name, weight in module.named_parameters(recurse=False):
        if name.startswith("bias"):
            init.zeros_(weight)
        else:
            deviation = 0.1 if isinstance(module, nn.Embedding) else weight[0].numel() ** -0.5
            init.normal_(weight, std=deviation)
