"""What the trainer can optimize, by name."""

from collections.abc import Mapping
from typing import Any

from transformers import TrainingArguments

from hfsum.errors import UserError, suggestion
from hfsum.options import names
from hfsum.training.objectives.actor_critic import ActorCritic
from hfsum.training.objectives.adversarial import Adversarial
from hfsum.training.objectives.base import Objective
from hfsum.training.objectives.likelihood import GapSentences, Likelihood
from hfsum.training.objectives.ranking import Ranking
from hfsum.training.objectives.reinforce import Rloo, SelfCritical

__all__ = ["Adversarial", "Likelihood", "Objective", "Ranking", "Rloo", "SelfCritical"]

OBJECTIVES: dict[str, type[Objective]] = {
    "likelihood": Likelihood,
    "self-critical": SelfCritical,
    "rloo": Rloo,
    "adversarial": Adversarial,
    "ranking": Ranking,
    "actor-critic": ActorCritic,
    "gap-sentences": GapSentences,
}


def objective_settings(name: str) -> set[str]:
    """The flags that this objective adds."""
    if name not in OBJECTIVES:
        raise UserError(f"There is no objective {name!r}. {suggestion(name, OBJECTIVES)}")
    kind = OBJECTIVES[name]
    return names(kind.Settings) if kind.Settings else set()


def find_objective(
    objective: str | Objective, args: TrainingArguments, values: Mapping[str, Any] | None = None
) -> Objective:
    """The named objective, with those of `values` that are its own."""
    if isinstance(objective, Objective):
        return objective
    own = objective_settings(objective)
    if not OBJECTIVES[objective].refines:
        return Likelihood(args.label_smoothing_factor)
    return OBJECTIVES[objective](**{k: v for k, v in (values or {}).items() if k in own})
