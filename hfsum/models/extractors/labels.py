"""The processors of the extractors that do not learn from the greedy oracle."""

from dataclasses import dataclass
from typing import ClassVar

from hfsum.metrics.alignment import proxy_pairs, recalls
from hfsum.models.extractors.pointer import STOP
from hfsum.models.extractors.processor import SentenceProcessor
from hfsum.text.document import Document

_LONGEST_SUMMARY = 200


@dataclass(frozen=True)
class PointerProcessor(SentenceProcessor):
    def labels(self, document: Document) -> list[int]:
        return [*(1 + index for index, _ in proxy_pairs(document)), STOP]


@dataclass(frozen=True)
class McsProcessor(SentenceProcessor):
    longest_sentence: ClassVar = 60

    def labels(self, document: Document) -> list[int]:
        """The file's own, or 1 for each sentence that shares a pair of words with the summary."""
        if document.labels is not None:
            return list(document.labels)
        return (recalls(document, [document.summary], "rouge2")[0] > 0).astype(int).tolist()

    def summary_tokens(self, document: Document) -> list[int]:
        return self.tokenize([document.summary.strip()])[0][:_LONGEST_SUMMARY]
