"""Gap sentences (Zhang et al. 2020): a document's own main sentences stand in for its summary."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hfsum.metrics.scorer import Scorer
from hfsum.text.divisions import equal_parts, excerpt, running_text
from hfsum.text.document import Document, Sentence
from hfsum.text.words import word_spans
from hfsum.training.settings import Gapped


def with_gaps(
    documents: Iterable[Document], settings: Gapped, tokenizer: Any, window: int
) -> Iterator[Document]:
    """A training pair for each passage of about `window` tokens that has several sentences.

    Without a tokenizer, words count as tokens.
    """
    mask = _mask_of(tokenizer)
    for document in documents:
        tokens = (
            tokenizer(document.text, verbose=False).input_ids
            if tokenizer
            else word_spans(document.text)
        )
        for passage in equal_parts(document, math.ceil(len(tokens) / window)):
            if len(passage) > 1:
                gaps = gap_sentences(passage, document.language, settings)
                masked = [replace(s, text=mask) if i in gaps else s for i, s in enumerate(passage)]
                yield excerpt(document, masked, running_text(document, [passage[i] for i in gaps]))


def gap_sentences(passage: Sequence[Sentence], language: str, settings: Gapped) -> list[int]:
    """By ROUGE-1 F1 against the rest: of each sentence alone, or of the set as it grows."""
    count = min(len(passage) - 1, max(1, round(settings.gap_ratio * len(passage))))
    if settings.gap_selection == "lead":
        return list(range(count))
    if settings.gap_selection == "random":
        return sorted(random.Random(passage[0].text).sample(range(len(passage)), count))
    rows = [Scorer(language).tokenizer.tokenize(sentence.text) for sentence in passage]
    columns = {word: place for place, word in enumerate({w: 0 for row in rows for w in row})}
    counts = np.array(
        [np.bincount([columns[w] for w in row], minlength=len(columns)) for row in rows]
    )
    chosen: list[int] = []
    for _ in range(count):
        taken = counts + counts[chosen].sum(0) * (settings.gap_selection == "sequential")
        overlaps = np.minimum(taken, counts.sum(0) - taken).sum(1)  # F1's denominator is constant
        overlaps[chosen] = -1
        chosen.append(int(overlaps.argmax()))
    return sorted(chosen)


def _mask_of(tokenizer: Any) -> str:
    """Pegasus's sentence mask, BART's mask or T5's first sentinel; for others, plain text."""
    vocabulary = tokenizer.get_vocab() if tokenizer is not None else {}
    return next(
        (m for m in ("<mask_1>", "<mask>", "<extra_id_0>", "[MASK]") if m in vocabulary), "[…]"
    )
