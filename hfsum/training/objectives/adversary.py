"""Trains a discriminator beside the generator, with an optimizer of its own."""

import copy
import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate.utils import send_to_device
from torch import Tensor
from torch.nn.functional import softplus

from hfsum.errors import UserError, first_line, log
from hfsum.models.discriminator import Discriminator
from hfsum.summarize.progress import progress_bar
from hfsum.training.batching import Batch, Batches, real_rows
from hfsum.training.objectives.base import Run
from hfsum.training.objectives.judge import human_logits
from hfsum.training.objectives.negatives import Contrasts
from hfsum.training.objectives.policy import Policy

_BATCH = 32
_HELD_OUT_EVERY = 10


def load_discriminator(folder: Path, vocabulary: int) -> Discriminator:
    try:
        model = Discriminator.from_pretrained(folder, use_safetensors=True, local_files_only=True)
    except Exception as error:  # safetensors and torch raise their own types for a damaged file
        raise UserError(f"The discriminator in {folder} is damaged: {first_line(error)}") from error
    if model.config.vocab_size != vocabulary:
        raise UserError(f"The discriminator in {folder} was made for another vocabulary.")
    return model.requires_grad_(False)


class Adversary:
    """Outside `learn`, the discriminator has no dropout and takes no gradient."""

    def __init__(self, discriminator: Discriminator, run: Run, learning_rate: float) -> None:
        self.model, self.run = discriminator.eval().requires_grad_(False), run
        self.optimizer = torch.optim.Adam(self.model.parameters(), learning_rate, fused=True)
        self.documents = torch.zeros((), device=self.model.device)

    def measure(self, batch: Batch, summaries: Tensor) -> Tensor:
        """The sums over the batch of the loss and the accuracy, and its number of documents.

        Each document's first summary is a person's. It weighs as much as all the others.
        """
        count, width, _ = summaries.shape
        owners = torch.arange(count, device=summaries.device).repeat_interleave(width)
        logits = human_logits(self.model, batch, summaries.flatten(0, 1), owners).view(count, width)
        margins = torch.cat([logits[:, :1], -logits[:, 1:]], 1)
        real = real_rows(batch)[:, None]
        weights = real * margins.new_tensor([0.5] + [0.5 / (width - 1)] * (width - 1))
        terms = (softplus(-margins), margins > 0, torch.ones_like(margins))
        return torch.stack([(term * weights).sum() for term in terms])

    def learn(self, batch: Batch, summaries: Tensor) -> None:
        """Add this batch to the gradient that `step` will take."""
        self.model.train().requires_grad_(True)
        with torch.enable_grad():
            loss, _, documents = self.measure(batch, summaries)
            loss.backward()
        self.model.eval().requires_grad_(False)
        self.documents += documents.detach()

    def step(self) -> None:
        """One update, from the mean gradient of all that every process has learned from."""
        total = self.run.accelerator.reduce
        documents = total(self.documents, "sum").clamp_min(1)
        for weight in self.model.parameters():
            weight.grad = total(weight.grad, "sum").div_(documents)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.documents.zero_()

    def pretrain(self, contrasts: Contrasts, steps: int) -> None:
        """Train for up to `steps` batches, while the loss on a held-out tenth still falls."""
        batches = self._contrasted(contrasts, steps)
        held = math.ceil(len(batches) / _HELD_OUT_EVERY)
        held_out, training = batches[:held], batches[held:] or batches
        best: tuple[float, float, Any] | None = None
        for done in range(0, steps, len(training)):
            for index in torch.randperm(len(training))[: steps - done].tolist():
                self.learn(*training[index])
                self.step()
            sums = torch.stack([self.measure(*each) for each in held_out]).sum(0)
            loss, right, documents = self.run.accelerator.reduce(sums, "sum").tolist()
            if best and loss >= best[0]:
                break
            best = loss, right / documents, copy.deepcopy(self.model.state_dict())
        if best:
            self.model.load_state_dict(best[2])
            self.model.config.held_out_accuracy = round(best[1], 4)
            log.info(
                f"The discriminator is right on {best[1]:.1%} of the summaries of "
                f"{documents:,.0f} held-out documents. Chance is 50%."
            )

    def _contrasted(self, contrasts: Contrasts, steps: int) -> list[tuple[Batch, Tensor]]:
        """This process's share of enough random batches, with their summaries to tell apart."""
        args, examples = self.run.args, self.run.examples
        policy = Policy(self.run.model(), self.run.longest)
        size = min(_BATCH, math.ceil(len(examples) / _HELD_OUT_EVERY))
        wanted = size * math.ceil(steps * _HELD_OUT_EVERY / (_HELD_OUT_EVERY - 1))
        chosen = np.random.default_rng(args.seed).permutation(len(examples))[:wanted]
        maker, results = Batches(examples, policy.engine.model, with_texts=True), []
        quiet = args.disable_tqdm or args.process_index > 0
        with progress_bar("Writing negatives", len(chosen), leave=False, disable=quiet) as bar:
            for group in np.split(chosen, range(size, len(chosen), size)):
                share = group[args.process_index :: args.world_size].tolist()
                batch = send_to_device(maker.__getitems__(share), self.model.device)
                results.append((batch, contrasts(policy, batch)))
                bar.update(len(group))
        return results
