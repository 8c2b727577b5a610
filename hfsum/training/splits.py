"""The training and validation data that the settings name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

from hfsum.data import dataset_splits, read_dataset, read_documents
from hfsum.data.sources import rereadable
from hfsum.errors import UserError, log
from hfsum.text.document import Document
from hfsum.training.corpus import Corpus
from hfsum.training.settings import Training


def read_corpora(
    settings: Training,
    reading: Mapping[str, Any],
    prepare: Callable[[Iterable[Document]], Iterable[Document]],
) -> tuple[Corpus, Corpus | None]:
    dataset, config = settings.dataset, settings.dataset_config
    if bool(settings.train_file) == bool(dataset):
        raise UserError("Give the training data as either --train_file or --dataset.")

    def corpus(file: str | None, split: str, **size: int) -> Corpus:
        if file:
            read = rereadable(file, partial(read_documents, file, split=split, **reading))
        else:
            read = partial(read_dataset, str(dataset), config, split, **reading)
        name = file or f"the {split} split of {dataset}"
        return Corpus(lambda: prepare(read()), name, **size)

    split = settings.validation_split or "validation"
    if settings.validation_split and not (dataset or settings.validation_file):
        raise UserError("validation_split needs --dataset or --validation_file to take it from.")
    training = corpus(settings.train_file, settings.train_split)
    named = settings.validation_file or settings.validation_split
    if not (named or (dataset and split in dataset_splits(dataset, config))):
        return training, None

    whole = corpus(settings.validation_file, split, sample_size=settings.max_eval_samples)
    if (used := len(whole.sample)) < len(whole):
        log.info(f"Validating on {used:,} of {len(whole):,} documents (max_eval_samples).")
    return training, Corpus.of(whole.sample, "the validation data")


def summarized_by_labels(document: Document) -> Document:
    """A row's labelled sentences stand in for a summary that it lacks."""
    if document.summary.strip() or not any(document.labels or ()):
        return document
    summary = "\n".join(each.text for each in compress(document.sentences, document.labels or ()))
    return replace(document, summary=summary, references=(summary,))
