"""`hfsum.train`: from a recipe and settings to a finished checkpoint."""

import logging
import os
from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from transformers import set_seed

from hfsum.checkpoint.hub import check_can_push, push
from hfsum.data import dataset_splits, read_dataset, read_documents
from hfsum.errors import UserError, log
from hfsum.methods import DEFAULT_METHOD, find_method
from hfsum.options import build, names, reject_unknown, typed
from hfsum.summarize.settings import Decoding, Reading
from hfsum.text.document import Document
from hfsum.training import arguments
from hfsum.training.corpus import Corpus
from hfsum.training.folder import RunFolder
from hfsum.training.job import Job
from hfsum.training.objectives import find_objective
from hfsum.training.recipe import read_recipe
from hfsum.training.settings import Training

_NO_EFFECT_ON_WEIGHTS = (
    *("output_dir", "train_file", "validation_file", "resume_from", "overwrite", "push", "public"),
    *("hub_", "log", "report_to", "run_name", "disable_tqdm"),
)


def train(recipe: str | PathLike[str] | None = None, **options: Any) -> Path:
    """Train a summarizer and return its folder.

    `options` are the flags of `hfsum train`, and beat the same keys in the YAML `recipe`. Calling
    this again after a run was stopped resumes it.
    """
    values = _merge(read_recipe(Path(recipe)) if recipe else {}, options)
    settings = build(Training, values)
    method = find_method(settings.method or DEFAULT_METHOD)
    if not method.needs_training:
        raise UserError(f"{method.name} needs no training. Use it as --model {method.name}.")
    valid = names(Training, Reading, Decoding, method.implementation) - {"num_return_sequences"}
    reject_unknown(values, valid | arguments.NAMES, f"training {method.name}")
    plan, given = build(method.implementation, values), arguments.given_arguments(values)
    if not settings.output_dir:
        raise UserError("Training needs a folder for its result. Give --output_dir.")
    if settings.batch_tokens and "per_device_train_batch_size" in given:
        raise UserError("Give batch_tokens or per_device_train_batch_size, not both.")
    output = Path(settings.output_dir)
    repository = given.get("hub_model_id") or output.resolve().name
    if settings.push_to_hub:
        check_can_push(repository, given.get("hub_token"))
    if int(os.environ.get("RANK", 0)):
        log.setLevel(logging.ERROR)

    training, validation = _corpora(settings, typed(Reading, values))
    identity = {k: str(v) for k, v in values.items() if not k.startswith(_NO_EFFECT_ON_WEIGHTS)}
    identity["the data"] = training.digest + (validation.digest if validation else "")
    identity["the process count"] = os.environ.get("WORLD_SIZE", "1")
    resume = bool(settings.resume_from_checkpoint)
    folder = RunFolder(output, identity, settings.overwrite_output_dir, resume)
    job = Job(method.name, settings, given, typed(Decoding, values), training, validation, folder)
    args = job.training_arguments(output)
    find_objective(settings.objective, args)

    set_seed(args.seed)
    plan.run(job)
    if args.should_save:
        folder.release(arguments.keeps_checkpoints(given))
        log.info(f"The model is in {output}.")
    if settings.push_to_hub and args.process_index == 0:
        public = settings.public or args.hub_private_repo is False
        url = push(
            output, repository, public=public, token=args.hub_token, revision=args.hub_revision
        )
        log.info(f"Pushed to {url}.")
    return output


def _merge(recipe: dict[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Options win, also over a recipe's other way to say the same thing."""
    given = {name: value for name, value in options.items() if value is not None}
    for name, replaced in (
        ("train_file", ("dataset", "dataset_config")),
        ("dataset", ("train_file", "validation_file")),
        ("per_device_train_batch_size", ("batch_tokens",)),
        ("batch_tokens", ("per_device_train_batch_size",)),
        ("num_train_epochs", ("max_steps",)),
    ):
        if name in given:
            recipe = {key: value for key, value in recipe.items() if key not in replaced}
    return {name: value for name, value in recipe.items() if value is not None} | given


def _corpora(settings: Training, reading: Mapping[str, Any]) -> tuple[Corpus, Corpus | None]:
    if bool(settings.train_file) == bool(settings.dataset):
        raise UserError("Give the training data as either --train_file or --dataset.")

    def corpus(file: str | None, split: str, **size: int) -> Corpus:
        def read() -> Iterable[Document]:
            if file:
                return read_documents(file, split=split, **reading)
            return read_dataset(str(settings.dataset), settings.dataset_config, split, **reading)

        once = file is not None and not (Path(file).is_file() or Path(file).is_dir())  # a pipe
        source = partial(iter, list(read())) if once else read
        return Corpus(source, file or f"the {split} split of {settings.dataset}", **size)

    training = corpus(settings.train_file, settings.train_split)
    split = settings.validation_split
    if not settings.validation_file and not (
        settings.dataset
        and (
            split != "validation"
            or split in dataset_splits(settings.dataset, settings.dataset_config)
        )
    ):
        return training, None
    whole = corpus(settings.validation_file, split, sample_size=settings.max_eval_samples)
    if len(whole) > len(whole.sample):
        log.info(
            f"Validating on {len(whole.sample):,} of {len(whole):,} documents (max_eval_samples)."
        )
    return training, Corpus.of(whole.sample, "the validation data")
