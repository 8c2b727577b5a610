"""Extract, then rewrite (Chen & Bansal 2018)."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from typing import Any, Self

from hfsum.checkpoint.format import recorded
from hfsum.decoding.engine import Engine
from hfsum.options import build, names, reject_unknown
from hfsum.summarize.base import Progress, Summarizer, Summary
from hfsum.summarize.generation import overlay
from hfsum.summarize.generative import OPTIONS
from hfsum.summarize.loading import load
from hfsum.summarize.settings import Batching, Reading, Rewriting
from hfsum.text.chunks import chunks
from hfsum.text.divisions import excerpt
from hfsum.text.document import Document
from hfsum.text.words import words

_MOST_COMBINATIONS = 3**8  # every combination of the paper's beams, for up to 12 sentences


class Rewriter(Summarizer):
    """The selector points at sentences, and the generator rewrites all of them at once."""

    def __init__(
        self, selector: Any, generator: Any, options: Mapping[str, Any], saved: Mapping[str, Any]
    ) -> None:
        super().__init__(options)
        self.saved = saved
        self.selector, self.generator = selector, generator
        self._settings({})

    @classmethod
    def of(cls, model: Any, tokenizer: Any, options: Mapping[str, Any]) -> Self:
        parts = (load(model.parts[p], device=str(model.device)) for p in ("selector", "generator"))
        return cls(next(parts), next(parts), options, recorded(model.config).get("options", {}))

    @classmethod
    def option_names(cls, record: Mapping[str, Any], given: Iterable[str]) -> set[str]:
        return OPTIONS - {"num_return_sequences"} | names(Rewriting)

    def check(self, documents: Iterable[Document]) -> None:
        self.generator.check(documents)

    def _settings(self, options: Mapping[str, Any]) -> tuple[Any, Rewriting, dict[str, Any]]:
        reject_unknown([*self.options, *options], self.option_names({}, ()), "rewrite")
        asked, options = {*self.options, *options}, overlay(self.saved, self.options, options)
        ranker = self.selector.ranker({k: options[k] for k in names(Batching) & options.keys()})
        settings = build(Rewriting, options)
        writing = {k: v for k, v in options.items() if k not in names(Rewriting, Reading)}
        config = self.generator.generation(writing).config
        if "sibling_penalty" not in asked and not Engine(self.generator.model).can_search(config):
            writing["sibling_penalty"] = 0
        beams = config.num_beams
        return ranker, settings, writing | {"num_return_sequences": beams if settings.rerank else 1}

    def _summarize(
        self, documents: Iterable[Document], options: Mapping[str, Any], progress: Progress
    ) -> Iterator[tuple[Document, list[Summary]]]:
        ranker, settings, writing = self._settings(options)
        for chunk in chunks(documents):
            pointed = zip(chunk, ranker.point(chunk, settings.sentences), strict=True)
            extracts = [
                [replace(document.sentences[index], score=scores[index]) for index in chosen]
                for document, (chosen, scores) in pointed
            ]
            pairs = list(zip(chunk, extracts, strict=True))
            alone = [[excerpt(document, [each]) for each in extract] for document, extract in pairs]
            written = iter(self.generator.pieces(chunk, alone, writing))
            for document, extract in pairs:
                lines = least_repetitive(list(islice(written, len(extract))), document.language)
                progress(1)
                yield document, [Summary("\n".join(filter(None, lines)), sentences=extract)]


def least_repetitive(candidates: Sequence[Sequence[Summary]], language: str) -> list[str]:
    """One rewrite of each sentence: those that repeat the fewest bigrams, then the likeliest."""
    kept = {6: 4, 7: 3, 8: 3}.get(len(candidates), 5 if len(candidates) < 6 else 2)
    bits: dict[tuple[str, str], int] = {}
    # The bigrams in all, a bit for each distinct one, the log-probability, the tokens, the texts.
    combinations: list[tuple[int, int, float, int, tuple[str, ...]]] = [(0, 0, 0.0, 0, ())]
    for summaries in candidates:
        grown = []
        for summary in summaries[:kept]:
            bigrams = list(pairwise(words(summary.text, language)))
            own = sum({bits.setdefault(bigram, 1 << len(bits)) for bigram in bigrams})
            count, size = len(bigrams), len(summary.tokens[1:])
            grown += [
                (
                    n + count,
                    seen | own,
                    p + summary.log_probability,
                    t + size,
                    (*texts, summary.text),
                )
                for n, seen, p, t, texts in combinations
            ]
        grown.sort(key=lambda each: (each[0] - each[1].bit_count(), -each[2] / max(1, each[3])))
        combinations = grown[:_MOST_COMBINATIONS]
    return list(combinations[0][4])
