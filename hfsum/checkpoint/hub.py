"""Uploads a checkpoint to the Hugging Face Hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import CommitOperationAdd, HfApi, get_token
from huggingface_hub.errors import HFValidationError
from huggingface_hub.utils import validate_repo_id

from hfsum.checkpoint.card import UNPUSHED, render_card
from hfsum.checkpoint.format import CARD, CONFIG, model_files, read_config
from hfsum.errors import UserError, first_line


def check_can_push(repo_id: str, token: str | None = None) -> None:
    """Refuse a push that is sure to fail, before any work goes into it."""
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise UserError(f"{repo_id!r} cannot name a Hub repository. Use user/name.") from error
    if not (token or get_token()):
        raise UserError("Pushing needs a Hub token. Run `hf auth login`, or set HF_TOKEN.")


def push(
    folder: str | Path,
    repo_id: str,
    *,
    public: bool = False,
    token: str | None = None,
    revision: str | None = None,
    commit_message: str | None = None,
) -> str:
    """Upload the model in `folder` with its card, in one commit, and return the repository's URL.

    Nothing else in the folder is sent. A new repository is private unless `public`; one that
    exists keeps its visibility.
    """
    folder = Path(folder)
    files = model_files(folder)
    if not (folder / CONFIG).is_file() or not any(f.suffix == ".safetensors" for f in files):
        raise UserError(
            f"{folder} holds no finished model ({CONFIG} and safetensors weights). "
            "Name the output_dir of a training run that has ended."
        )
    check_can_push(repo_id, token)
    api = HfApi(token=token)
    with _hub_errors(folder, repo_id):
        repository = api.create_repo(repo_id, private=not public, exist_ok=True)
        if revision:
            api.create_branch(repository.repo_id, branch=revision, exist_ok=True)
        card = _card(folder).replace(UNPUSHED, repository.repo_id)
        uploads = [CommitOperationAdd(path.relative_to(folder).as_posix(), path) for path in files]
        uploads.append(CommitOperationAdd(CARD, card.encode()))
        api.create_commit(
            repository.repo_id,
            uploads,
            commit_message=commit_message or "Upload the summarizer",
            revision=revision,
        )
    return str(repository)


def repository_name(folder: Path, hub_model_id: str | None) -> str:
    return hub_model_id or folder.resolve().name


def push_as_told(folder: Path, args: Any, **settings: Any) -> str:
    """Push by the `hub_` fields of TrainingArguments, and by `settings` over those."""
    told = {"token": args.hub_token, "revision": args.hub_revision}
    told["public"] = args.hub_private_repo is False
    return push(folder, repository_name(folder, args.hub_model_id), **told | settings)


def _card(folder: Path) -> str:
    """The folder's model card with the user's edits. A README without metadata is not a card."""
    path = folder / CARD
    if path.is_file() and (text := path.read_text(encoding="utf-8-sig")).startswith("---"):
        return text
    return render_card(read_config(folder).get("hfsum", {}))


@contextmanager
def _hub_errors(folder: Path, repo_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The client's connection errors share no base class across its releases.
        if not isinstance(error, OSError | ValueError) and "httpx" not in type(error).__module__:
            raise
        raise UserError(
            f"The push to {repo_id} failed: {first_line(error)} The model is safe in {folder}. "
            "Check the connection and that your token can write there, then run `hfsum push`."
        ) from error
