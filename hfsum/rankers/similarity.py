"""Sentences as sparse tf-idf vectors, and the similarities between them."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from hfsum.text.document import Document
from hfsum.text.words import content_words

_BLOCK_PAIRS = 2_000_000
"""Sentence pairs held at once, so that memory does not grow with the square of the length."""


def tfidf(document: Document) -> sparse.csr_array:
    """A (sentences, terms) matrix over stemmed content words. Rows are not normalised.

    A term that occurs tf times in a sentence, and in df of the document's N sentences, weighs
    ln(1 + tf) * ln((N + 1) / df). A sentence without content words is a row of zeros.
    """
    vocabulary: dict[str, int] = {}
    terms: list[int] = []
    ends = [0]
    for sentence in document.sentences:
        stems = content_words(sentence.text, document.language)
        terms += (vocabulary.setdefault(stem, len(vocabulary)) for stem in stems)
        ends.append(len(terms))
    count = len(document.sentences)
    vectors = sparse.csr_array((np.ones(len(terms)), terms, ends), shape=(count, len(vocabulary)))
    vectors.sum_duplicates()
    idf = np.log((count + 1) / np.bincount(vectors.indices))
    vectors.data = np.log1p(vectors.data) * idf[vectors.indices]
    return vectors


def edges(vectors: sparse.csr_array) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Blocks of (earlier, later, dot product) arrays, covering each pair that shares a term."""
    count = vectors.shape[0]
    step = max(1, _BLOCK_PAIRS // max(1, count))
    for start in range(0, count, step):
        block = (vectors[start : start + step] @ vectors[start:].T).tocoo()
        forward = block.row < block.col
        yield block.row[forward] + start, block.col[forward] + start, block.data[forward]
