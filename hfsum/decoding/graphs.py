"""CUDA graphs: launch a decoding step's hundreds of small kernels as one."""

from collections.abc import Callable
from typing import Protocol

import torch
from torch import Tensor

from hfsum.decoding.caches import SummaryCache

Recorder = Callable[[Callable[[], Tensor], torch.device], Callable[[], Tensor]]
"""Records the kernels that a function launches, and returns a function that replays them."""


class StaticStepper(Protocol):
    summaries: SummaryCache

    def forward(self, tokens: Tensor) -> Tensor: ...


def cuda_graph(function: Callable[[], Tensor], device: torch.device) -> Callable[[], Tensor]:
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.device(device):
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            function()  # libraries set themselves up on first use, which cannot be recorded
        torch.cuda.current_stream().wait_stream(stream)
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            output = function()

    def replay() -> Tensor:
        graph.replay()
        return output

    return replay


class GraphedStepper:
    """Replays one recorded step. Shapes are fixed, so finished documents idle in their rows."""

    def __init__(self, stepper: StaticStepper, record: Recorder) -> None:
        self.summaries = stepper.summaries
        count, width, _ = self.summaries.ancestors.shape
        self.tokens = self.summaries.beams.new_zeros(count, width)
        self.active = torch.arange(count, device=self.tokens.device)
        self.stepper = stepper  # owns the memory that the recording reads
        self.replay = record(lambda: stepper.forward(self.tokens), self.tokens.device)

    def step(self, tokens: Tensor) -> Tensor:
        self.tokens[self.active] = tokens
        logits = self.replay()
        self.summaries.end_step()
        return logits.view(*self.tokens.shape, -1)[self.active].flatten(0, 1)

    def reorder(self, parents: Tensor) -> None:
        everyone = self.summaries.beams.repeat(len(self.tokens), 1)
        everyone[self.active] = parents
        self.summaries.reorder(everyone)

    def keep(self, documents: Tensor) -> None:
        self.active = self.active[documents]
