"""From a model and a batch to a loss."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

Batch = dict[str, Tensor]
"""input_ids, attention_mask, decoder_input_ids, and labels that are -100 where nothing counts."""


class Loss(NamedTuple):
    """Sums over the batch. The trainer divides them by the units in the whole step."""

    total: Tensor
    logs: dict[str, Tensor]


class Objective(ABC):
    """Losses are sums, so that neither accumulation nor the process count changes the gradient."""

    @abstractmethod
    def units(self, batch: Batch) -> Tensor:
        """How many things the loss sums over, such as target tokens."""

    @abstractmethod
    def loss(self, model: nn.Module, batch: Batch) -> Loss:
        """`model` may be wrapped for several processes; gradients must flow through its call."""
