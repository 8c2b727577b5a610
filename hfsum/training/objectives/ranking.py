"""BRIO (Liu et al. 2022): give the better of two candidates the higher probability."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from hfsum.decoding.choosers import Diverse
from hfsum.training.batching import IGNORED, Batch
from hfsum.training.objectives.policy import Policy, score, side_by_side
from hfsum.training.objectives.reinforce import ROUGE
from hfsum.training.objectives.rewarded import Rewarded
from hfsum.training.settings import Ranked


class Ranking(Rewarded):
    """(1 − w)·ranking loss + w·the reference's NLL per token, where w is `likelihood_weight`."""

    Settings: ClassVar = Ranked
    defaults: ClassVar = {"rewards": ROUGE, "likelihood_weight": 0.5}

    def losses(
        self, model: nn.Module, policy: Policy, batch: Batch
    ) -> tuple[Tensor, dict[str, Tensor], Tensor]:
        settings = self.settings
        candidates = policy.write(batch, settings.candidates, Diverse(settings.diversity), True)
        rewards = self.judge(batch, candidates)
        summaries = side_by_side(candidates, batch["labels"][:, None])
        scored = score(model, batch, summaries, self.run.args.label_smoothing_factor)
        totals, lengths = scored.log_probs.sum(2), (summaries != IGNORED).sum(2).clamp_min(1)
        scores = (totals / lengths**settings.length_exponent)[:, :-1]
        likelihood = (scored.penalties.sum(2) - totals)[:, -1] / lengths[:, -1]
        logs = {
            "reward": rewards.gather(1, scores.argmax(1, keepdim=True))[:, 0],
            "baseline": rewards.mean(1),
        }
        own = ranking_loss(scores, rewards, settings.margin)
        return self.mixed(own, likelihood), logs, candidates


def ranking_loss(scores: Tensor, rewards: Tensor, margin: float) -> Tensor:
    """Σ max(0, f_j − f_i + (j − i)·margin) over ranks i < j, averaged within each gap j − i.

    Both tensors are (documents, candidates). Candidates with equal rewards are not compared.
    """
    rewards, order = rewards.sort(descending=True, stable=True)
    scores, count = scores.gather(1, order), scores.shape[1]
    ranks = torch.arange(count, device=scores.device)
    gaps = ranks - ranks[:, None]
    hinges = (scores[:, None] - scores[:, :, None] + gaps * margin).relu()
    return (hinges * (rewards[:, :, None] > rewards[:, None]) / (count - gaps)).sum((1, 2))
