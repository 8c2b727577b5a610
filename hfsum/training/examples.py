"""The training documents as tokens. They are tokenized once, and a large set is kept on disk."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from huggingface_hub import cached_assets_path

import hfsum
from hfsum.models.processor import Processor, Source
from hfsum.summarize.progress import progress_bar
from hfsum.text.chunks import chunks
from hfsum.text.document import Document
from hfsum.training.corpus import Corpus


class Table:
    """A row for each document. A subclass says what is in it."""

    schema: ClassVar[pa.Schema]
    worth_caching: ClassVar[int]
    """From this many documents on."""

    def __init__(self, corpus: Corpus, processor: Any, cached: bool = True) -> None:
        self.corpus, self.processor = corpus, processor
        if not cached or len(corpus) < self.worth_caching:
            self.table = pa.Table.from_batches(self._batches(), self.schema)
        else:
            self.table = pa.ipc.open_file(pa.memory_map(str(self._cached()))).read_all()

    def __len__(self) -> int:
        return len(self.table)

    def columns(self, documents: Sequence[Document]) -> list[list[Any]]:
        raise NotImplementedError

    def lengths(self, side: str) -> np.ndarray:
        """The tokens in each "source" or "target"."""
        return pc.list_value_length(self.table[side]).to_numpy().astype(np.int64)

    def _batches(self) -> Iterator[pa.RecordBatch]:
        with progress_bar("Tokenizing", len(self.corpus), delay=5, leave=False) as bar:
            for documents in chunks(self.corpus):
                yield pa.record_batch(self.columns(documents), self.schema)
                bar.update(len(documents))

    def _cached(self) -> Path:
        vocabulary = sorted(self.processor.tokenizer.get_vocab().items())
        behaviour = (self.processor.record, vocabulary, self.columns(self.corpus.sample[:20]))
        data = (self.corpus.digest, self.corpus.titles_digest)
        selector = getattr(self.processor, "selector", None)
        chooser = getattr(selector, "identity", getattr(selector, "__qualname__", None))
        identity = (hfsum.__version__, data, chooser, behaviour, self.schema.names)
        name = hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
        path = cached_assets_path("hfsum", "training", "tokens") / f"{name}.arrow"
        if not path.exists():
            partial = path.with_suffix(f".{os.getpid()}.partial")
            try:
                with pa.ipc.new_file(str(partial), self.schema) as writer:
                    for batch in self._batches():
                        writer.write_batch(batch)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        return path


class Example(NamedTuple):
    source: np.ndarray
    target: np.ndarray


class Examples(Table):
    """For a generator."""

    schema: ClassVar = pa.schema(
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
    worth_caching = 5000
    processor: Processor

    def __getitem__(self, index: int) -> Example:
        return Example(*(self.table[side][index].values.to_numpy() for side in Example._fields))

    def texts(self, index: int) -> tuple[Source, str]:
        """What the model reads of an example, and its whole summary."""
        names = ("text", "source", "whole_source", "unknown", "summary")
        *source, summary = (self.table[name][index].as_py() for name in names)
        return Source(*source), summary

    def overflow(self, side: str) -> tuple[int, float]:
        """How many sources or targets were shortened, and the share of all tokens left out."""
        whole = self.table[f"whole_{side}"].to_numpy()
        lost = np.maximum(0, whole - self.lengths(side))
        return int(np.count_nonzero(lost)), float(lost.sum() / whole.sum())

    def columns(self, documents: Sequence[Document]) -> list[list[Any]]:
        sources = self.processor.encode(documents)
        targets = self.processor.encode_targets(documents, sources)
        return [
            [source.tokens for source in sources],
            [target[: self.processor.max_target_length] for target in targets],
            [source.whole_length for source in sources],
            [len(target) for target in targets],
            [source.text for source in sources],
            [source.unknown for source in sources],
            [document.summary.strip() for document in documents],
        ]
