"""A model's loss and ROUGE on held-out documents, which the processes share out."""

from collections.abc import Sequence

import numpy as np
import torch
from accelerate.utils import gather_object, send_to_device
from transformers import TrainingArguments

from hfsum.metrics.rouge import rouge
from hfsum.metrics.scorer import METRICS
from hfsum.summarize.generative import Generator
from hfsum.summarize.progress import progress_bar
from hfsum.text.document import Document
from hfsum.training.batching import Batches
from hfsum.training.corpus import Corpus
from hfsum.training.examples import Examples
from hfsum.training.objectives.base import Objective


def validate(
    generator: Generator,
    objective: Objective,
    documents: Sequence[Document],
    args: TrainingArguments,
) -> dict[str, float]:
    """The same scores on every process. Training's random numbers are left as they were."""
    own, device = documents[args.process_index :: args.world_size], generator.model.device
    quiet = args.disable_tqdm or args.process_index > 0
    with (
        torch.random.fork_rng(devices=[device] if device.type == "cuda" else []),
        progress_bar("Validating", len(own), leave=False, delay=5, disable=quiet) as bar,
    ):
        texts = [summaries[0].text for _, summaries in generator.stream(own, progress=bar.update)]
        loss = _summed_loss(generator, objective, own, args.per_device_eval_batch_size)

    shares, losses = zip(*gather_object([(texts, loss)]), strict=True)
    texts = [shares[index % len(shares)][index // len(shares)] for index in range(len(documents))]
    references = [document.references for document in documents]
    result = rouge(texts, references, language=documents[0].declared_language)
    total, units = np.sum(losses, axis=0)
    return {"loss": float(total / units), **{name: result[name] for name in (*METRICS, "count")}}


@torch.no_grad()
def _summed_loss(
    generator: Generator, objective: Objective, documents: Sequence[Document], size: int
) -> tuple[float, int]:
    if not documents:
        return 0.0, 0
    examples = Examples(Corpus.of(documents, "eval_dataset"), generator.processor)
    batches, order = (
        Batches(examples, generator.model),
        examples.lengths("source").argsort().tolist(),
    )
    total, units = 0.0, 0
    for start in range(0, len(order), size):
        batch = send_to_device(
            batches.__getitems__(order[start : start + size]), generator.model.device
        )
        total += float(objective.loss(generator.model, batch).total)
        units += int(objective.units(batch))
    return total, units
