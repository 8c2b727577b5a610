"""The training documents as an extractor reads them, with their labels."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pyarrow as pa

from hfsum.models.extractors.processor import Sentences
from hfsum.text.document import Document
from hfsum.training.examples import Table


class Labelled(Table):
    schema: ClassVar = pa.schema(
        {
            "tokens": pa.list_(pa.list_(pa.int32())),
            "features": pa.list_(pa.float32()),
            "target": pa.list_(pa.int32()),
            "summary_tokens": pa.list_(pa.int32()),
            "source_size": pa.int64(),
            "sentences": pa.list_(pa.large_string()),
            "summary": pa.large_string(),
            "language": pa.string(),
        }
    )
    worth_caching = 200

    def __getitem__(self, index: int) -> tuple[Sentences, np.ndarray]:
        features, labels = (self.table[n][index].values.to_numpy() for n in ("features", "target"))
        tokens, summary = (self.table[name][index].as_py() for name in ("tokens", "summary_tokens"))
        return Sentences(tokens, features, summary), labels

    def texts(self, index: int) -> tuple[list[str], Document]:
        """Its sentences, and a Document with its summary and language."""
        names = ("sentences", "summary", "language")
        sentences, summary, language = (self.table[name][index].as_py() for name in names)
        return sentences, Document("", summary=summary, declared_language=language)

    def lengths(self, side: str) -> np.ndarray:
        return self.table["source_size"].to_numpy() if side == "source" else super().lengths(side)

    def flat(self, column: str) -> np.ndarray:
        """All the "features" or "target" values, one document after another."""
        return self.table[column].combine_chunks().flatten().to_numpy()

    def columns(self, documents: Sequence[Document]) -> list[list[Any]]:
        encoded = self.processor.encode(documents)
        return [
            [each.tokens for each in encoded],
            [each.features.tolist() for each in encoded],
            [self.processor.labels(document) for document in documents],
            [self.processor.summary_tokens(document) for document in documents],
            [each.size for each in encoded],
            [[sentence.text for sentence in document.sentences] for document in documents],
            [document.summary.strip() for document in documents],
            [document.language for document in documents],
        ]
