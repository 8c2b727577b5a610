"""A GAN for summaries: the reward is a discriminator's belief that a person wrote the sample."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor
from transformers import PreTrainedModel

from hfsum.checkpoint.format import DISCRIMINATOR_FOLDER
from hfsum.decoding.choosers import draw, greedy_then_drawn
from hfsum.errors import UserError, log, suggestion
from hfsum.models.discriminator import Discriminator, DiscriminatorConfig
from hfsum.training.batching import IGNORED, Batch
from hfsum.training.objectives.adversary import Adversary
from hfsum.training.objectives.base import Loss, Run
from hfsum.training.objectives.negatives import KINDS, Contrasts
from hfsum.training.objectives.policy import Policy, Scored, side_by_side
from hfsum.training.objectives.reinforce import (
    Explored,
    PolicyGradient,
    check_several,
    leave_one_out,
)
from hfsum.training.objectives.rewards import DISCRIMINATOR
from hfsum.training.settings import Opposed

_SHARPNESS = 10  # of the soft-argmax
_BANDWIDTHS = (0.5, 1.0, 2.0)


class Adversarial(PolicyGradient):
    """Each step updates the generator and then the discriminator, on the same documents."""

    Settings: ClassVar = Opposed
    defaults: ClassVar = {"rewards": DISCRIMINATOR, "likelihood_weight": 0.03}

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        settings = self.settings
        self.samples = settings.samples or (1 if settings.rollouts else 4)
        if not settings.rollouts:
            check_several(self.samples)
            if settings.rollout_stride > 1:
                raise UserError("rollout_stride applies only to rollouts. Set rollouts as well.")
        if DISCRIMINATOR not in self.weights:
            raise UserError("rewards must include discriminator. For others alone, use rloo.")
        given = settings.negatives
        parts = given.split(",") if isinstance(given, str) else given
        self.negatives = [str(part).strip().lower() for part in parts] or [""]
        for kind in set(self.negatives).difference(KINDS):
            raise UserError(f"negatives has {kind!r}. {suggestion(kind, KINDS)}")
        self.reads = settings.discriminator_reads
        if "mismatched" in self.negatives:
            if self.reads == "summary":
                raise UserError("Mismatched negatives need discriminator_reads to be both.")
            self.reads = "both"

    @property
    def needs_saved_discriminator(self) -> bool:
        return False

    def start(self, run: Run) -> None:
        self.contrasts = Contrasts(self.negatives, run.examples)
        super().start(run)

    def find_discriminator(self) -> Discriminator:
        """The one saved with the model if it is of the kind asked for, or a pretrained new one."""
        run, both = self.run, self.reads == "both"
        saved = self.saved_discriminator()
        if saved and (self.reads is None or saved.config.reads_document == both):
            log.info("The discriminator goes on from the one saved with the model.")
            model, steps = saved, 0
        else:
            config = DiscriminatorConfig(
                vocab_size=run.model().config.vocab_size, reads_document=both
            )
            model, steps = (
                Discriminator(config).to(run.args.device),
                self.settings.discriminator_steps,
            )
        self.adversary = Adversary(model, run, self.settings.discriminator_learning_rate)
        if steps and not run.resumed:
            most = run.args.max_steps
            self.adversary.pretrain(self.contrasts, min(steps, most) if most > 0 else steps)
        return model

    def explore(self, policy: Policy, batch: Batch) -> Explored:
        greedy = None
        if self.settings.feature_matching:
            written = policy.write(batch, 1 + self.samples, greedy_then_drawn)
            greedy, samples = written[:, :1], written[:, 1:]
        else:
            samples = policy.write(batch, self.samples, draw)
        rewards = self.judge(batch, samples)
        if not self.settings.rollouts:
            return Explored(samples, rewards, leave_one_out(rewards), greedy=greedy)
        values, stride = self.values(policy, batch, samples, rewards), self.settings.rollout_stride
        advantages = values.diff().repeat_interleave(stride, 2)[..., : samples.shape[2]]
        return Explored(samples, rewards, values[..., 0], advantages, greedy)

    def values(self, policy: Policy, batch: Batch, samples: Tensor, rewards: Tensor) -> Tensor:
        """The expected reward after 0, 1, 2... strides of each sample, and at last its own.

        A token's action value is the entry after it. The entry before it is its baseline.
        """
        stride, (_, count, steps) = self.settings.rollout_stride, samples.shape
        rollouts = policy.complete(batch, samples, self.settings.rollouts, stride)
        rows, prefixes = samples.new_tensor([rollout[:2] for rollout in rollouts]).T
        completed = side_by_side(*(rollout.tokens[None] for rollout in rollouts))
        completed = completed.view(len(rollouts), self.settings.rollouts, -1)
        values = rewards.flatten()[:, None].repeat(1, (steps - 1) // stride + 2)
        values[rows, prefixes // stride] = self.judge(batch, completed, rows // count).mean(1)
        return values.unflatten(0, rewards.shape)

    def more(self, policy: Policy, batch: Batch, samples: Tensor, scored: Scored) -> Loss:
        contrasted = self.contrasts(policy, batch, samples)
        _, right, documents = self.adversary.measure(batch, contrasted)
        logs = {"discriminator_accuracy": right / documents.clamp_min(1)}
        self.adversary.learn(batch, contrasted)
        if scored.logits is None:
            return Loss(right.new_zeros(()), logs)
        model, summaries = self.adversary.model, scored.summaries
        greedy = (summaries != IGNORED).nonzero()[:, 1] == summaries.shape[1] - 1
        written = model.soft_code(
            (_SHARPNESS * scored.logits[greedy]).softmax(-1), summaries[:, -1]
        )
        logs["feature_distance"] = squared_mmd(model.code(contrasted[:, 0]), written)
        return Loss(self.settings.feature_matching * logs["feature_distance"], logs)

    def end_step(self) -> None:
        self.adversary.step()

    def companions(self) -> Mapping[str, PreTrainedModel]:
        started = hasattr(self, "adversary")
        return {DISCRIMINATOR_FOLDER: self.adversary.model} if started else {}

    def state_dict(self) -> dict[str, Any]:
        model, optimizer = self.adversary.model, self.adversary.optimizer
        return {
            "weights": model.state_dict(),
            "optimizer": optimizer.state_dict(),
            "accuracy": model.config.held_out_accuracy,
        }

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.adversary.model.load_state_dict(state["weights"])
        self.adversary.optimizer.load_state_dict(state["optimizer"])
        self.adversary.model.config.held_out_accuracy = state["accuracy"]


def squared_mmd(real: Tensor, written: Tensor) -> Tensor:
    """The maximum mean discrepancy of two equally large sets of features (Zhang et al. 2017).

    The kernel is a mixture of Gaussians around the mean squared distance between all of them.
    """
    both = torch.cat([real, written]).float()
    norms = both.square().sum(1)
    distances = (norms + norms[:, None] - 2 * both @ both.T).clamp_min(0)
    scale = distances.detach().mean().clamp_min(1e-6)
    kernel = torch.stack([(-distances / (width * scale)).exp() for width in _BANDWIDTHS]).mean(0)
    signs = torch.cat([both.new_ones(len(real)), -both.new_ones(len(written))]) / len(real)
    return signs @ kernel @ signs
