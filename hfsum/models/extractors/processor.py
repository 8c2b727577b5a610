"""The one object that turns Documents into an extractor's tensors and labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from hfsum.decoding.batches import pad
from hfsum.metrics.oracle import GreedyOracle
from hfsum.rankers.features import SURFACE_FEATURES, surface_features
from hfsum.text.document import Document


class Sentences(NamedTuple):
    """What an extractor reads of one document, which has at least one sentence."""

    tokens: Sequence[Sequence[int]]
    features: np.ndarray
    """Flat, and empty for a model that reads none."""
    summary: Sequence[int] = ()
    """In training, for a model that also learns to write it."""

    @property
    def size(self) -> int:
        return sum(map(len, self.tokens))


@dataclass(frozen=True)
class SentenceProcessor:
    longest_sentence: ClassVar = 100
    """The tokens that are read of each; the whole sentence is what gets extracted."""

    tokenizer: PreTrainedTokenizerBase
    config: Any

    @classmethod
    def of(cls, config: Any, tokenizer: PreTrainedTokenizerBase) -> Self:
        return cls(tokenizer, config)

    @property
    def record(self) -> dict[str, Any]:
        """The settings to save, which `of` reads back."""
        return {}

    def encode(self, documents: Sequence[Document]) -> list[Sentences]:
        texts = [sentence.text for document in documents for sentence in document.sentences]
        rows, encoded = iter(self.tokenize(texts) if texts else []), []
        for document in documents:
            tokens = list(islice(rows, len(document.sentences)))
            self.check(document, list(chain(*tokens)))
            features = np.zeros(0, np.float32)
            if getattr(self.config, "surface_features", False):
                features = surface_features(document).ravel()
            encoded.append(Sentences([row[: self.longest_sentence] for row in tokens], features))
        return encoded

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        return self.tokenizer(texts, return_attention_mask=False, verbose=False).input_ids

    def check(self, document: Document, tokens: Sequence[int]) -> None:
        """Raise if the tokens do not carry the document."""

    def labels(self, document: Document) -> list[int]:
        """The file's own 0 or 1 for each sentence, or else the greedy oracle's."""
        if document.labels is not None:
            return list(document.labels)
        texts = [sentence.text for sentence in document.sentences]
        chosen = GreedyOracle(texts, [document.summary], document.declared_language).search()
        return [int(index in chosen) for index in range(len(texts))]

    def summary_tokens(self, document: Document) -> list[int]:
        return []

    def collate(self, documents: Sequence[Sentences]) -> dict[str, Tensor]:
        counts = torch.tensor([len(document.tokens) for document in documents])
        present = torch.arange(int(counts.max())) < counts[:, None]
        rows, owners = self.rows(documents)
        tokens, filled = pad(rows, self.tokenizer.pad_token_id)
        inputs = {"input_ids": tokens, "attention_mask": filled.long(), "present": present}
        inputs["owners"] = torch.tensor(owners)
        if len(documents[0].features):
            features = np.concatenate([document.features for document in documents])
            inputs["features"] = torch.from_numpy(features).view(-1, SURFACE_FEATURES)
        if len(documents[0].summary):
            inputs["summaries"] = pad([document.summary for document in documents], -100)[0]
        return inputs

    def rows(self, documents: Sequence[Sentences]) -> tuple[list[Sequence[int]], list[int]]:
        """The rows of `input_ids`, here one for each sentence, and whose each is."""
        rows = [row for document in documents for row in document.tokens]
        return rows, [place for place, each in enumerate(documents) for _ in each.tokens]
