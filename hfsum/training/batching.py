"""Batches with little padding, and steps that do not depend on how they are divided."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from torch import Tensor
from transformers import PreTrainedModel
from transformers.models.bart.modeling_bart import shift_tokens_right

from hfsum.decoding.batches import pad
from hfsum.models.processor import Processor, Source
from hfsum.training.corpus import Corpus
from hfsum.training.examples import Examples
from hfsum.training.labelled import Labelled

Batch = dict[str, Any]
"""The tensors input_ids, attention_mask, decoder_input_ids, and labels that are -100 where nothing
counts; for some objectives also `texts`."""

IGNORED = -100
_POOL_STEPS = 256
_LENGTH_STEP = 1.06  # sources this close in length count as equal, and their targets decide


@dataclass(frozen=True)
class StepSampler:
    """Yields one process's batches, as lists of example indices.

    An optimizer step's examples follow from the seed, the epoch and `budget` alone. Only then is
    the step divided among processes and accumulation, so neither changes its gradient. A share
    that gets no example is an empty list.
    """

    source_lengths: np.ndarray
    target_lengths: np.ndarray
    costs: np.ndarray
    """What each example takes from the budget: 1, or its tokens. None exceeds the budget."""
    budget: int
    """The mean cost of a step. Every epoch has the same number of steps."""
    accumulation: int
    processes: int
    rank: int
    seed: int
    finished_steps: Callable[[], int]
    order: Literal["by_length", "random", "sequential"] = "by_length"
    drop_last: bool = False

    @property
    def steps(self) -> int:
        """Optimizer steps per epoch."""
        whole, rest = divmod(int(self.costs.sum()), self.budget)
        return max(1, whole + bool(rest and not self.drop_last))

    def __len__(self) -> int:
        return self.steps * self.accumulation

    def __iter__(self) -> Iterator[list[int]]:
        for step in self.epoch(self.finished_steps() // self.steps):
            step = step[np.argsort(self.source_lengths[step], kind="stable")]
            shares = np.array_split(step, self.accumulation * self.processes)
            yield from (share.tolist() for share in shares[self.rank :: self.processes])

    def epoch(self, number: int) -> list[np.ndarray]:
        """The examples of each step."""
        chance = np.random.default_rng([self.seed, number])
        count = len(self.costs)
        order = np.arange(count) if self.order == "sequential" else chance.permutation(count)
        if self.order == "by_length":
            order = order[self._by_length(order, chance)]
        step_of = (np.cumsum(self.costs[order]) - 1) // self.budget
        steps = np.split(order, np.flatnonzero(np.diff(step_of)) + 1)
        if self.order != "sequential":
            steps = [steps[index] for index in chance.permutation(len(steps))]
        if len(steps) > self.steps:
            del steps[int(np.argmin([self.costs[step].sum() for step in steps]))]
        return steps

    def _by_length(self, order: np.ndarray, chance: np.random.Generator) -> np.ndarray:
        """Sorts within pools, by classes of source length whose bounds move every epoch."""
        pools = np.cumsum(self.costs[order]) // (self.budget * _POOL_STEPS)
        scale = np.log(np.maximum(1, self.source_lengths[order])) / np.log(_LENGTH_STEP)
        classes = (scale + chance.random()).astype(int)
        # Up, then down, so that a step across a boundary does not pad the shortest to the longest.
        targets = self.target_lengths[order] * (-1) ** classes
        return np.lexsort((targets, classes * (-1) ** pools, pools))


@dataclass(frozen=True)
class Texts:
    """A batch's examples before padding."""

    indices: Sequence[int]
    sources: Sequence[Source]
    references: Sequence[str]


def real_rows(batch: Batch) -> Tensor:
    """Which rows count: all but the one that stands in for an empty share."""
    return (batch["labels"] != IGNORED).any(1)


class Batches:
    """Turns lists of indices into the padded tensors that `model` takes."""

    def __init__(
        self, examples: Examples, model: PreTrainedModel, with_texts: bool = False
    ) -> None:
        self.with_texts = with_texts
        self.examples, self.pad_token_id = examples, model.config.pad_token_id
        start = model.generation_config.decoder_start_token_id
        usual = partial(
            shift_tokens_right, pad_token_id=self.pad_token_id, decoder_start_token_id=start
        )
        self.decoder_inputs = getattr(model, "prepare_decoder_input_ids_from_labels", usual)

    def __len__(self) -> int:
        return len(self.examples)

    def __getitems__(self, indices: Sequence[int]) -> Batch:
        # Every process must take every step, so an empty share is one example with no labels.
        rows = indices or [0]
        sources, targets = zip(*(self.examples[index] for index in rows), strict=True)
        tokens, present = pad(sources, self.pad_token_id)
        labels, _ = pad(targets, IGNORED)
        batch: Batch = {
            "input_ids": tokens,
            "attention_mask": present.long(),
            "decoder_input_ids": self.decoder_inputs(labels),
            "labels": labels if indices else labels.fill_(IGNORED),
        }
        if self.with_texts:
            batch["texts"] = Texts(rows, *zip(*map(self.examples.texts, rows), strict=True))
        return batch


@dataclass(frozen=True)
class LabelledBatches:
    """As `Batches`, for an extractor: its processor's tensors, and labels."""

    examples: Labelled
    with_texts: bool

    def __len__(self) -> int:
        return len(self.examples)

    def __getitems__(self, indices: Sequence[int]) -> Batch:
        rows = indices or [0]
        documents, targets = zip(*(self.examples[index] for index in rows), strict=True)
        labels, _ = pad(targets, IGNORED)
        batch: Batch = self.examples.processor.collate(documents)
        batch["labels"] = labels if indices else labels.fill_(IGNORED)
        if self.with_texts:
            batch["texts"] = list(map(self.examples.texts, rows))
        return batch


def examples_of(corpus: Corpus, processor: Any, cached: bool = True) -> Any:
    return (Examples if isinstance(processor, Processor) else Labelled)(corpus, processor, cached)


def batches_of(examples: Any, model: PreTrainedModel, with_texts: bool = False) -> Any:
    if isinstance(examples, Labelled):
        return LabelledBatches(examples, with_texts)
    return Batches(examples, model, with_texts)
