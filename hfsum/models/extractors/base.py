"""What a trained extractor gives the trainer and the selector."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import PreTrainedModel
from transformers.utils import ModelOutput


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

    def forward(self, present: Tensor, labels: Tensor | None = None, **inputs: Any) -> Any:
        logits = self.logits(present, **inputs).float()
        if labels is None:
            return ExtractorOutput(logits=logits)
        counted = labels >= 0
        losses = binary_cross_entropy_with_logits(logits, (labels > 0).float(), reduction="none")
        losses = losses * counted
        return ExtractorOutput(losses.sum() / counted.sum().clamp_min(1), logits, -losses)
