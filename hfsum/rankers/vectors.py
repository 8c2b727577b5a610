"""The base of the methods that compare sentences by their vectors."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from hfsum.options import option
from hfsum.rankers.base import Ranker
from hfsum.rankers.selection import USUAL_FRAGMENTS
from hfsum.rankers.similarity import Vectors, tfidf
from hfsum.text.document import Document


@dataclass(frozen=True)
class VectorRanker(Ranker):
    """Here `encoder` is a function from texts to an array; summarizers load one by its name."""

    fragments: ClassVar[float] = USUAL_FRAGMENTS

    _: KW_ONLY
    encoder: Any = option(None, "A Hub encoder or folder to compare sentences by, not tf-idf.")

    def vectors(self, document: Document, texts: Sequence[str] | None = None) -> Vectors:
        """Of its sentences, or of other `texts` that are to be compared with them."""
        if self.encoder is None:
            return tfidf(document, texts)
        return self.encoder([s.text for s in document.sentences] if texts is None else texts)
