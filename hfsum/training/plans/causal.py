"""Fine-tunes a decoder-only model."""

from dataclasses import dataclass
from typing import Any, ClassVar

from hfsum.training.job import Job
from hfsum.training.objectives.base import Objective
from hfsum.training.objectives.likelihood import WholeText
from hfsum.training.plans.seq2seq import Seq2SeqPlan
from hfsum.training.settings import Prompted


@dataclass(frozen=True)
class CausalPlan(Prompted, Seq2SeqPlan):
    """The loss is on the summary alone."""

    usual_base: ClassVar = "HuggingFaceTB/SmolLM2-135M-Instruct"

    def processing(self) -> dict[str, Any]:
        return super().processing() | {"prompt": self.prompt}


@dataclass(frozen=True)
class LanguageModelPlan(CausalPlan):
    """`tlm`'s generator, which learns the introduction and the extracts as well."""

    def processing(self) -> dict[str, Any]:
        return super().processing() | {"introduction": True}

    def objective(self, job: Job) -> Objective | None:
        return None if job.refines else WholeText(job.arguments.get("label_smoothing_factor", 0))
