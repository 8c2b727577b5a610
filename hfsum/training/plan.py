"""Training a method is a list of stages."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hfsum.checkpoint.format import CONFIG
from hfsum.errors import log
from hfsum.training.folder import STAGES
from hfsum.training.job import Job


class Stage(NamedTuple):
    name: str
    run: Callable[[Job, Path | None, Path], None]
    """Given the job and the folder of the stage before, it leaves a checkpoint in its own."""


@dataclass(frozen=True)
class Plan(ABC):
    """A subclass lists its stages, and its fields are the method's own settings."""

    @abstractmethod
    def stages(self) -> Sequence[Stage]: ...

    def run(self, job: Job) -> None:
        """Run the stages that a stopped run did not finish. The last one fills output_dir."""
        *earlier, last = self.stages()
        previous = None
        for stage in earlier:
            folder = job.folder.path / STAGES / stage.name
            if job.folder.resumes and (folder / CONFIG).exists():
                log.info(f"The {stage.name} stage is already done.")
            else:
                stage.run(job, previous, folder)
            previous = folder
        last.run(job, previous, job.folder.path)
