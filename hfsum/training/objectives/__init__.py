"""What the trainer can optimize, by name."""

from transformers import TrainingArguments

from hfsum.errors import UserError, suggestion
from hfsum.training.objectives.base import Objective
from hfsum.training.objectives.likelihood import Likelihood

OBJECTIVES = {"likelihood": lambda args: Likelihood(args.label_smoothing_factor)}


def find_objective(objective: str | Objective, args: TrainingArguments) -> Objective:
    if isinstance(objective, Objective):
        return objective
    if objective not in OBJECTIVES:
        raise UserError(f"There is no objective {objective!r}. {suggestion(objective, OBJECTIVES)}")
    return OBJECTIVES[objective](args)
