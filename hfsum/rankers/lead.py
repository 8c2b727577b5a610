"""The lead baseline."""

from dataclasses import dataclass

from hfsum.rankers.base import Ranker
from hfsum.text.document import Document


@dataclass(frozen=True)
class Lead(Ranker):
    """The first sentences of the document or, under a word budget, its first words."""

    blocks_trigrams = False
    whole_sentences = False

    def scores(self, document: Document) -> list[float]:
        return [1 / position for position in range(1, len(document.sentences) + 1)]
