"""What an extractive method must provide, and what it gets in return."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from hfsum.rankers.selection import Selection, by_rank, select
from hfsum.text.document import Document, Sentence


@dataclass(frozen=True)
class Ranker(ABC):
    """An extractive method. A subclass defines `scores`, and its fields are the user's settings.

    Each field carries `metadata={"help": ...}` and is checked in `__post_init__`.
    """

    blocks_trigrams: ClassVar[bool] = True
    """Whether trigrams are blocked when the user does not say."""
    whole_sentences: ClassVar[bool] = True
    """Whether a sentence that overruns the word budget is passed over, rather than cut."""

    @abstractmethod
    def scores(self, document: Document) -> Sequence[float]:
        """One score per sentence of the document; higher is better."""

    def order(self, document: Document, selection: Selection) -> Sequence[int]:
        """The sentences to offer the selector, best first.

        A method whose next choice depends on its earlier ones, or on the budget, overrides this.
        Sentences that it leaves out are never selected.
        """
        return by_rank(self.scores(document))

    def extract(self, document: Document, selection: Selection) -> list[Sentence]:
        """The summary's sentences in source order; empty only if the document has none."""
        if not document.sentences:
            return []
        if selection.block_trigrams is None:
            selection = replace(selection, block_trigrams=self.blocks_trigrams)
        order = self.order(document, selection)
        return select(document, order, selection, whole_sentences=self.whole_sentences)
