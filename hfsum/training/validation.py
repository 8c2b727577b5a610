"""A model's loss and ROUGE on held-out documents, which the processes share out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate.utils import gather_object, send_to_device
from transformers import TrainingArguments

from hfsum.metrics.rouge import rouge
from hfsum.metrics.scorer import METRICS
from hfsum.models.extractors.base import SentenceScorer
from hfsum.rankers.selection import join
from hfsum.summarize.base import Summarizer
from hfsum.summarize.progress import progress_bar
from hfsum.summarize.trained import TrainedExtractor
from hfsum.text.document import Document
from hfsum.training.batching import batches_of, examples_of
from hfsum.training.corpus import Corpus
from hfsum.training.objectives.base import Objective
from hfsum.training.objectives.likelihood import Likelihood


def scores_of(summarizer: Summarizer, documents: Sequence[Document]) -> dict[str, float]:
    """What a model card says of a summarizer."""
    texts = [summaries[0].text for _, summaries in summarizer.stream(documents)]
    return {name: round(value, 2) for name, value in _rouge(texts, documents).items()}


def validate(
    summarizer: Any,
    objective: Objective,
    documents: Sequence[Document],
    args: TrainingArguments,
) -> dict[str, float]:
    """The same scores on every process. Training's random numbers are left as they were."""
    own, device = documents[args.process_index :: args.world_size], summarizer.model.device
    quiet = args.disable_tqdm or args.process_index > 0
    with (
        torch.random.fork_rng(devices=[device] if device.type == "cuda" else []),
        progress_bar("Validating", len(own), leave=False, delay=5, disable=quiet) as bar,
    ):
        if isinstance(summarizer.model, SentenceScorer) and isinstance(objective, Likelihood):
            texts, loss = _extracts_and_loss(summarizer, own)
        else:
            stream = objective.completed(summarizer).stream(own, progress=bar.update)
            texts = [summaries[0].text for _, summaries in stream]
            loss = _summed_loss(
                summarizer, objective.for_validation(), own, args.per_device_eval_batch_size
            )

    shares, losses = zip(*gather_object([(texts, loss)]), strict=True)
    texts = [shares[index % len(shares)][index // len(shares)] for index in range(len(documents))]
    total, units = np.sum(losses, axis=0)
    return {"loss": float(total / units), **_rouge(texts, documents)}


def _rouge(texts: Sequence[str], documents: Sequence[Document]) -> dict[str, float]:
    references = [document.references for document in documents]
    result = rouge(texts, references, language=documents[0].declared_language)
    return {name: result[name] for name in (*METRICS, "count")}


def _extracts_and_loss(
    extractor: TrainedExtractor, documents: Sequence[Document]
) -> tuple[list[str], tuple[float, int]]:
    """Both follow from the sentences' probabilities, so the model reads each document once."""
    ranker, selection = extractor.settings({})
    texts, total, units = [], 0.0, 0
    for document, scores in zip(documents, ranker.batch_scores(documents), strict=True):
        texts.append(join(ranker.extract(document, selection, scores), document.language))
        chances = np.where(extractor.processor.labels(document), scores, 1 - np.array(scores))
        total, units = total - np.log(chances.clip(1e-12)).sum(), units + len(scores)
    return texts, (total, units)


@torch.no_grad()
def _summed_loss(
    summarizer: Any, objective: Objective, documents: Sequence[Document], size: int
) -> tuple[float, int]:
    if not documents:
        return 0.0, 0
    model, corpus = summarizer.model, Corpus.of(documents, "eval_dataset")
    examples = examples_of(corpus, summarizer.processor, cached=False)
    batches, order = batches_of(examples, model), examples.lengths("source").argsort().tolist()
    total, units = 0.0, 0
    for start in range(0, len(order), size):
        batch = send_to_device(batches.__getitems__(order[start : start + size]), model.device)
        total += float(objective.loss(model, batch).total)
        units += int(objective.units(batch))
    return total, units
