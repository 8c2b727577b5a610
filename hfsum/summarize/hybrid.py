"""Generators that read what a selector chose, or one part of the document at a time."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any, Self

from hfsum.checkpoint.format import recorded
from hfsum.options import reject_unknown
from hfsum.summarize.base import Progress, Summarizer, Summary
from hfsum.summarize.generation import overlay
from hfsum.summarize.generative import OPTIONS, Generator
from hfsum.summarize.loading import load
from hfsum.summarize.selecting import ExtractingSelector
from hfsum.text.chunks import chunks
from hfsum.text.divisions import divisions, excerpt
from hfsum.text.document import Document
from hfsum.text.sentences import split_sentences


class Hybrid(Generator):
    @classmethod
    def of(cls, model: Any, tokenizer: Any, options: Mapping[str, Any]) -> Self:
        """A training-free selector is saved by its name, and any other as a part."""
        generator: Any = load(model.parts["generator"], device=str(model.device))
        name = model.parts.get("selector") or recorded(model.config)["selector"]
        selector = ExtractingSelector(name, str(model.device))
        return cls(generator.model, replace(generator.processor, selector=selector), options)


class Dancer(Summarizer):
    """Summarizes each main part by itself, and leaves out a sentence that it has written before."""

    python_options = Generator.python_options

    def __init__(self, generator: Any, options: Mapping[str, Any]) -> None:
        super().__init__(options)
        self.generator = generator
        self._options({})

    @classmethod
    def of(cls, model: Any, tokenizer: Any, options: Mapping[str, Any]) -> Self:
        return cls(load(model.parts["generator"], device=str(model.device)), options)

    @classmethod
    def option_names(cls, record: Mapping[str, Any], given: Iterable[str]) -> set[str]:
        return OPTIONS - {"num_return_sequences"}

    def check(self, documents: Iterable[Document]) -> None:
        self.generator.check(documents)

    def _options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        reject_unknown(
            [*self.options, *given], self.option_names({}, ()) | self.python_options, "dancer"
        )
        self.generator.generation(options := overlay(self.options, given))
        return options

    def _summarize(
        self, documents: Iterable[Document], options: Mapping[str, Any], progress: Progress
    ) -> Iterator[tuple[Document, list[Summary]]]:
        options = self._options(options)
        for chunk in chunks(documents):
            divided = [[excerpt(each, part) for part in divisions(each)] for each in chunk]
            written = iter(self.generator.pieces(chunk, divided, options))
            for document, parts in zip(chunk, divided, strict=True):
                texts = (summaries[0].text for summaries in islice(written, len(parts)))
                lines = (
                    line for text in texts for line in split_sentences(text, document.language)
                )
                progress(1)
                yield document, [Summary("\n".join(dict.fromkeys(lines)))]
