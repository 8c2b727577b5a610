"""Teacher-forced maximum likelihood."""

from dataclasses import dataclass

import torch
from accelerate.utils import extract_model_from_parallel
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from hfsum.decoding.causal import joined
from hfsum.errors import UserError
from hfsum.training.batching import IGNORED, real_rows
from hfsum.training.objectives.base import Batch, Loss, Objective
from hfsum.training.settings import Gapped


@dataclass(frozen=True)
class Likelihood(Objective):
    """Cross-entropy per target token or label, plus the coverage loss of a model that has one.

    Logs `coverage`, or for a transformer `accuracy`: how often the target is the likeliest.
    """

    label_smoothing: float = 0.0

    def units(self, batch: Batch) -> Tensor:
        return (batch["labels"] != IGNORED).sum()

    def loss(self, model: nn.Module, batch: Batch) -> Loss:
        if scores_labels(model, self.label_smoothing):
            return self._own_loss(model, batch)
        counted = batch["labels"] != IGNORED
        logits, targets = logits_at(counted, model, batch), batch["labels"][counted]
        total = cross_entropy(
            logits, targets, reduction="sum", label_smoothing=self.label_smoothing
        )
        scores = logits.detach()
        correct = scores.gather(1, targets[:, None])[:, 0] == scores.amax(1)
        return Loss(total, {"accuracy": correct.sum()})

    def _own_loss(self, model: nn.Module, batch: Batch) -> Loss:
        output = model(**batch)
        total = -output.log_likelihoods.sum()
        if output.penalties is None:
            return Loss(total, {})
        penalty = output.penalties.sum()
        name = getattr(extract_model_from_parallel(model), "penalty_name", "coverage")
        return Loss(total + penalty, {name: penalty.detach()})


@dataclass(frozen=True)
class WholeText(Likelihood):
    """For a causal model: the prompt's tokens count as well as the summary's."""

    def units(self, batch: Batch) -> Tensor:
        return super().units(batch) + batch["attention_mask"][real_rows(batch)].sum()

    def loss(self, model: nn.Module, batch: Batch) -> Loss:
        inputs = joined(batch["input_ids"], batch["attention_mask"], batch["decoder_input_ids"])
        size, tokens = batch["input_ids"].shape[1], inputs["input_ids"]
        read = inputs["attention_mask"][:, :size].bool() & real_rows(batch)[:, None]
        labels = torch.cat([tokens[:, 1 : size + 1].where(read, IGNORED), batch["labels"]], 1)
        return super().loss(model, batch | {"labels": labels})

    def for_validation(self) -> Objective:
        return Likelihood()


@dataclass(frozen=True)
class GapSentences(Likelihood):
    """Likelihood, on the pairs that `hfsum.train` makes of plain documents."""

    Settings = Gapped


def scores_labels(model: nn.Module, smoothing: float) -> bool:
    """Whether the model has a cheaper way to its labels' likelihood than through logits."""
    cheaper = getattr(extract_model_from_parallel(model), "scores_labels", False)
    if cheaper and smoothing:
        raise UserError("label_smoothing_factor does not apply to this method.")
    return cheaper


def logits_at(positions: Tensor, model: nn.Module, batch: Batch) -> Tensor:
    """(true positions, vocabulary). The others never reach the output layer, the widest of all."""
    plain = extract_model_from_parallel(model)
    head = plain.get_output_embeddings()
    inputs = {name: value for name, value in batch.items() if name != "labels"}
    if not plain.config.is_encoder_decoder:
        inputs = joined(batch["input_ids"], batch["attention_mask"], batch["decoder_input_ids"])
        positions = pad(positions, (inputs["input_ids"].shape[1] - positions.shape[1], 0))
    with head.register_forward_pre_hook(lambda _, states: (states[0][positions],)):
        return model(**inputs, use_cache=False).logits.float()
