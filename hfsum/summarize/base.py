"""What every summarizer can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any, ClassVar, NamedTuple

from hfsum.data import as_documents
from hfsum.errors import UserError, log
from hfsum.options import typed
from hfsum.summarize.settings import Reading
from hfsum.text.document import Document, Sentence

Progress = Callable[[int], object]
"""Told how many more documents are done."""


class Summary(NamedTuple):
    text: str
    tokens: Sequence[int] = ()
    """A generator's output, from its start token on."""
    log_probability: float = 0.0
    """Of a beam."""
    sentences: Sequence[Sentence] | None = None
    """The source's sentences that were extracted, if the method extracts."""

    def record(self, with_sentences: bool) -> dict[str, Any]:
        record: dict[str, Any] = {"summary_text": self.text}
        if with_sentences and self.sentences is not None:
            keys = ("text", "start", "end", "score")
            record["sentences"] = [{k: getattr(s, k) for k in keys} for s in self.sentences]
        return record


class Summarizer(ABC):
    """Call it on text, as you would the pipeline. Options given in a call beat those given here.

    One that runs checkpoints also has the class methods `of(model, tokenizer, options)`, and
    `option_names(record, given)` for the flags that it takes.
    """

    python_options: ClassVar[Set[str]] = frozenset({"return_sentences"})
    """The options that are not flags."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = dict(options)
        self.return_sentences = self.options.pop("return_sentences", False)

    def __call__(self, inputs: Any, return_sentences: bool = False, **options: Any) -> list[Any]:
        """A `{"summary_text": ...}` record for a string or row, or for each one of many.

        With `num_return_sequences` above 1, each of many inputs gets a list of records. With
        `return_sentences`, a method that extracts adds each sentence's offsets and score.
        """
        detailed = self.wants_sentences(return_sentences)
        return self.records(inputs, options, lambda summary: summary.record(detailed))

    def wants_sentences(self, asked: bool) -> bool:
        if asked and "return_sentences" not in self.python_options:
            raise UserError("return_sentences applies only to a method that extracts sentences.")
        return asked or self.return_sentences

    def records(
        self, inputs: Any, options: Mapping[str, Any], record: Callable[[Summary], dict[str, Any]]
    ) -> list[Any]:
        documents = as_documents(inputs, **typed(Reading, {**self.options, **options}))
        groups = [list(map(record, group)) for _, group in self.stream(documents, options)]
        if isinstance(inputs, str | Mapping | Document) or all(len(g) == 1 for g in groups):
            return [item for group in groups for item in group]
        return groups

    def stream(
        self,
        documents: Iterable[Document],
        options: Mapping[str, Any] | None = None,
        progress: Progress = lambda count: None,
    ) -> Iterator[tuple[Document, list[Summary]]]:
        """Each document with its summaries, in order, holding few documents in memory at a time."""
        for document, summaries in self._summarize(documents, options or {}, progress):
            if not document.text.strip():
                log.warning(f"{document.origin or 'The text'} is empty, and so is its summary.")
            yield document, summaries

    def check(self, documents: Iterable[Document]) -> None:  # noqa: B027
        """Raise now for a document that would be refused after hours of work on the others."""

    @abstractmethod
    def _summarize(
        self, documents: Iterable[Document], options: Mapping[str, Any], progress: Progress
    ) -> Iterator[tuple[Document, list[Summary]]]: ...
