"""The output folder: what may be written there, and what a stopped run left to resume."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hfsum.checkpoint.format import CONFIG, PARTS, model_files, parts_of
from hfsum.checkpoint.saving import STAGING
from hfsum.errors import UserError, log
from hfsum.files import atomic_text
from hfsum.training.checkpoints import PARTIAL

RUN = "hfsum_run.json"
"""The settings of the run in progress. It is removed when the run ends."""
STAGES = "stages"

_CHECKPOINT = re.compile(r"checkpoint-(\d+)")
_WAYS_OUT = "Choose another output_dir, or set --overwrite_output_dir."


def checkpoints(folder: Path) -> list[Path]:
    """The checkpoint-N folders, oldest first."""
    found = [(_CHECKPOINT.fullmatch(path.name), path) for path in folder.glob("checkpoint-*/")]
    return [path for _, path in sorted((int(match[1]), path) for match, path in found if match)]


class RunFolder:
    """Checks the folder at once, and touches it only from `claim` on."""

    def __init__(
        self, path: Path, settings: Mapping[str, Any], overwrite: bool, told_to_resume: bool
    ) -> None:
        self.path, self.claimed = path, False
        self.settings = json.loads(json.dumps(settings, default=str))
        existing = next(parent for parent in (path, *path.absolute().parents) if parent.exists())
        if not existing.is_dir():
            raise UserError(f"{existing} is a file. output_dir must be a folder.")

        marker = json.loads((path / RUN).read_bytes()) if (path / RUN).is_file() else {}
        stopped, has_work = marker.get("settings"), checkpoints(path) or (path / STAGES).exists()
        self.resumes = told_to_resume or stopped == self.settings
        """Whether the checkpoints and finished stages found here are this run's."""
        self.inherited: bool = self.resumes and marker.get("inherited", bool(has_work))
        """Whether it began with checkpoints that hfsum did not write, and so must delete none."""
        if overwrite or (has_work and stopped == self.settings):
            return
        if (path / CONFIG).exists():
            raise UserError(f"{path} already holds a finished model. {_WAYS_OUT}")
        if stopped is None or not has_work:
            self._refuse_other_files(told_to_resume)
            return
        keys = stopped.keys() | self.settings.keys()
        changed = ", ".join(sorted(k for k in keys if stopped.get(k) != self.settings.get(k)))
        if not told_to_resume:
            raise UserError(
                f"{path} holds a stopped run that differs in {changed}. "
                f"Run its own command to resume it. Or: {_WAYS_OUT}"
            )
        log.warning(f"Resuming a run that differed in {changed}.")

    def _refuse_other_files(self, told_to_resume: bool) -> None:
        expected = [self.path / RUN, *(checkpoints(self.path) if told_to_resume else [])]
        if others := sorted(set(self.path.glob("[!.]*")).difference(expected)):
            raise UserError(f"{self.path} holds other files, such as {others[0].name}. {_WAYS_OUT}")

    def refuse_foreign_parts(self) -> None:
        """A checkpoint's parts would replace models that the user keeps under the same names."""
        for name in set(PARTS) - parts_of(self.path).keys():
            if model_files(self.path / name) and not self.resumes:
                raise UserError(
                    f"{self.path / name} holds another model. Choose another output_dir."
                )

    def claim(self) -> None:
        if self.claimed:
            return
        self.claimed = True
        if not self.resumes:
            self._remove_work(self.path / STAGES, *checkpoints(self.path))
        with atomic_text(self.path / RUN) as stream:
            json.dump({"settings": self.settings, "inherited": self.inherited}, stream, indent=2)

    def release(self, keep_checkpoints: bool) -> None:
        if not keep_checkpoints:
            self._remove_work(self.path / STAGES, *checkpoints(self.path))
        self._remove_work(self.path / STAGING)
        (self.path / RUN).unlink()

    def _remove_work(self, *folders: Path) -> None:
        """Each folder leaves its name in one move, so that none is ever found half deleted."""
        trash = self.path / PARTIAL
        for folder in filter(Path.exists, folders):
            shutil.rmtree(trash, ignore_errors=True)
            folder.rename(trash)
        shutil.rmtree(trash, ignore_errors=True)
