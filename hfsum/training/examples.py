"""The training documents as tokens. They are tokenized once, and a large set is kept on disk."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from huggingface_hub import cached_assets_path

import hfsum
from hfsum.models.processor import Processor, Source
from hfsum.summarize.progress import progress_bar
from hfsum.text.chunks import chunks
from hfsum.training.corpus import Corpus

_WORTH_CACHING = 5000
_SCHEMA = pa.schema(
    {
        "source": pa.list_(pa.int32()),
        "target": pa.list_(pa.int32()),
        "whole_source": pa.int64(),
        "whole_target": pa.int64(),
        "text": pa.large_string(),
        "unknown": pa.list_(pa.string()),
        "summary": pa.large_string(),
    }
)


class Example(NamedTuple):
    source: np.ndarray
    target: np.ndarray


class Examples:
    def __init__(self, corpus: Corpus, processor: Processor) -> None:
        self.corpus, self.processor = corpus, processor
        if len(corpus) < _WORTH_CACHING:
            self.table = pa.Table.from_batches(_tokenized(corpus, processor), _SCHEMA)
        else:
            self.table = pa.ipc.open_file(pa.memory_map(str(_cached(corpus, processor)))).read_all()

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Example:
        return Example(*(self.table[side][index].values.to_numpy() for side in Example._fields))

    def texts(self, index: int) -> tuple[Source, str]:
        """What the model reads of an example, and its whole summary."""
        names = ("text", "source", "whole_source", "unknown", "summary")
        *source, summary = (self.table[name][index].as_py() for name in names)
        return Source(*source), summary

    def lengths(self, side: str) -> np.ndarray:
        """The tokens in each "source" or "target"."""
        return pc.list_value_length(self.table[side]).to_numpy().astype(np.int64)

    def overflow(self, side: str) -> tuple[int, float]:
        """How many sources or targets were shortened, and the share of all tokens left out."""
        whole = self.table[f"whole_{side}"].to_numpy()
        lost = np.maximum(0, whole - self.lengths(side))
        return int(np.count_nonzero(lost)), float(lost.sum() / whole.sum())


def _tokenized(corpus: Corpus, processor: Processor) -> Iterator[pa.RecordBatch]:
    with progress_bar("Tokenizing", len(corpus), delay=5, leave=False) as bar:
        for documents in chunks(corpus):
            sources = processor.encode(documents)
            targets = processor.encode_targets(documents, sources)
            columns = [
                [source.tokens for source in sources],
                [target[: processor.max_target_length] for target in targets],
                [source.whole_length for source in sources],
                [len(target) for target in targets],
                [source.text for source in sources],
                [source.unknown for source in sources],
                [document.summary.strip() for document in documents],
            ]
            yield pa.record_batch(columns, _SCHEMA)
            bar.update(len(documents))


def _cached(corpus: Corpus, processor: Processor) -> Path:
    vocabulary = sorted(processor.tokenizer.get_vocab().items())
    sample = corpus.sample[:20]
    behaviour = processor.read(sample)
    targets = processor.encode_targets(sample, processor.encode(sample))
    identity = (hfsum.__version__, corpus.digest, processor.record, vocabulary, behaviour, targets)
    name = hashlib.sha256(repr((identity, _SCHEMA.names)).encode()).hexdigest()[:32]
    path = cached_assets_path("hfsum", "training", "tokens") / f"{name}.arrow"
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}.partial")
        try:
            with pa.ipc.new_file(str(partial), _SCHEMA) as writer:
                for batch in _tokenized(corpus, processor):
                    writer.write_batch(batch)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    return path
