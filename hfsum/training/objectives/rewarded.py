"""What the objectives that learn from rewards share."""

from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

from torch import Tensor, nn

from hfsum.checkpoint.format import CONFIG, DISCRIMINATOR_FOLDER
from hfsum.errors import UserError
from hfsum.models.discriminator import Discriminator
from hfsum.options import build, names, reject_unknown
from hfsum.training.batching import IGNORED, Batch, real_rows
from hfsum.training.objectives.adversary import load_discriminator
from hfsum.training.objectives.base import Loss, Objective, Run
from hfsum.training.objectives.judge import Judge
from hfsum.training.objectives.likelihood import Likelihood
from hfsum.training.objectives.policy import Policy
from hfsum.training.objectives.rewards import DISCRIMINATOR, weighted_rewards

NO_DISCRIMINATOR = (
    "The discriminator reward needs a --model folder that was trained with --objective "
    "adversarial. To train a discriminator now, use that objective."
)

_SHOWN = 2


class Rewarded(Objective):
    """The loss is per document. Keyword arguments are the objective's flags."""

    refines = True
    Settings: ClassVar[type]
    defaults: ClassVar[dict[str, Any]]
    """For the settings whose default depends on the objective."""

    def __init__(self, **options: Any) -> None:
        reject_unknown(options, names(self.Settings), type(self).__name__)
        self.settings: Any = build(self.Settings, self.defaults | options)
        self.weights = weighted_rewards(self.settings.rewards)
        self._latest: tuple[Batch, Tensor] | None = None

    @property
    def needs_saved_discriminator(self) -> bool:
        return DISCRIMINATOR in self.weights

    def start(self, run: Run) -> None:
        self.run = run
        self.judge = Judge(self.weights, run.examples, self.find_discriminator())

    def find_discriminator(self) -> Discriminator | None:
        """The one to take rewards from, on the training's device."""
        if not self.needs_saved_discriminator:
            return None
        if found := self.saved_discriminator():
            return found
        raise UserError(NO_DISCRIMINATOR)

    def saved_discriminator(self) -> Discriminator | None:
        model = self.run.model()
        folder = Path(model.name_or_path, DISCRIMINATOR_FOLDER)
        if not model.name_or_path or not (folder / CONFIG).is_file():
            return None
        return load_discriminator(folder, model.config.vocab_size).to(self.run.args.device)

    def units(self, batch: Batch) -> Tensor:
        return real_rows(batch).sum()

    def loss(self, model: nn.Module, batch: Batch) -> Loss:
        policy = Policy(self.run.model(), self.run.longest)
        losses, logs, summaries = self.losses(model, policy, batch)
        self._latest = batch, summaries[:_SHOWN, 0]
        real = real_rows(batch)
        logs["length"] = (summaries != IGNORED).sum(-1).float().mean(1)
        return Loss((losses * real).sum(), {k: (v.detach() * real).sum() for k, v in logs.items()})

    @abstractmethod
    def losses(
        self, model: nn.Module, policy: Policy, batch: Batch
    ) -> tuple[Tensor, dict[str, Tensor], Tensor]:
        """Each document's loss and logged values, and the summaries that were written."""

    def mixed(self, own: Tensor, likelihood: Tensor) -> Tensor:
        share = self.settings.likelihood_weight
        return (1 - share) * own + share * likelihood

    def for_validation(self) -> Objective:
        return Likelihood()

    def shown(self) -> list[str]:
        if self._latest is None:
            return []
        batch, rows = self._latest
        lines = []
        for row, text in enumerate(self.judge.texts(batch, rows, range(len(rows)))):
            lines += [f"wrote:     {text}", f"reference: {batch['texts'].references[row]}"]
        return lines
