"""What the search needs from a model."""

from collections.abc import Callable, Sequence
from typing import Protocol

from torch import Tensor
from transformers import GenerationConfig

Scorer = Callable[[Tensor, Tensor], Tensor]
"""From the tokens so far (rows, length) and the next token's scores (rows, vocabulary) to new
scores. It may change them in place. Any transformers `LogitsProcessor` is one."""


class Stepper(Protocol):
    """A batch of encoded documents, each with `width` hypotheses that grow a token at a time."""

    def step(self, tokens: Tensor) -> Tensor:
        """Feed the newest tokens (documents, width); get logits (documents * width, vocabulary)."""

    def reorder(self, parents: Tensor) -> None:
        """Make hypothesis `j` of document `i` continue that document's `parents[i, j]`."""

    def keep(self, documents: Tensor) -> None:
        """Forget all but these documents, given as ascending indices into the current ones.

        In a stepper that was started with `forks`, an index may repeat, which copies its document.
        """


class Stepped(Protocol):
    """A model made ready for the search. A custom model returns one from `stepped(precision)`."""

    def cache_bytes(self, source_tokens: int, summary_tokens: int, width: int) -> int:
        """The memory that one document takes during its search."""

    def start(
        self,
        sources: Sequence[Sequence[int]],
        config: GenerationConfig,
        steps: int,
        forks: bool = False,
    ) -> Stepper:
        """Encode the sources, longest first, for a search of up to `steps` steps."""
