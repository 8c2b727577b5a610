"""The documents that a command was pointed at."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hfsum.data import is_single_document, read_dataset, read_documents
from hfsum.data.sources import rereadable
from hfsum.errors import UserError
from hfsum.options import typed
from hfsum.summarize.base import Progress
from hfsum.summarize.progress import progress_bar
from hfsum.summarize.settings import Reading
from hfsum.text.document import Document


class Inputs:
    """Reads everything once to find bad rows, and again, as a stream, on each iteration."""

    def __init__(self, sources: Sequence[str], options: dict[str, Any]) -> None:
        """Takes `dataset`, `dataset_config` and `split` out of `options`."""
        self.sources = sources
        self.dataset = options.pop("dataset", None)
        self.config, self.split = options.pop("dataset_config", None), options.pop("split", "test")
        self.reading: Mapping[str, Any] = typed(Reading, options)
        if bool(sources) == bool(self.dataset):
            raise UserError("Name the input: a file, a folder or - for stdin, or else --dataset.")
        read = partial(read_documents, split=self.split, **self.reading)
        self._readers = {source: rereadable(source, partial(read, source)) for source in sources}
        self.count = sum(1 for _ in self)
        if not self.count:
            raise UserError(f"{self.dataset or ', '.join(sources)} has no rows.")

    @property
    def is_one_document(self) -> bool:
        if len(self.sources) != 1:
            return False
        if self.sources[0] == "-":
            return next(iter(self)).origin == "stdin"
        return is_single_document(self.sources[0])

    def __iter__(self) -> Iterator[Document]:
        if self.dataset:
            yield from read_dataset(self.dataset, self.config, self.split, **self.reading)
        namesakes = len({Path(source).name for source in self.sources}) < len(self.sources)
        for source in self.sources:
            for document in self._readers[source]():
                by_path = namesakes and is_single_document(source)
                yield replace(document, id=source) if by_path else document

    @contextmanager
    def progress(self, description: str) -> Iterator[Progress]:
        with progress_bar(description, self.count, unit="doc", delay=3, leave=False) as bar:
            yield bar.update


def refuse_overwriting_input(output: str | None, sources: Sequence[str]) -> None:
    if output and Path(output).is_file():
        for source in filter(Path.exists, map(Path, sources)):
            if source.samefile(output):
                raise UserError(f"{output} is also an input. Write the result to another file.")
            if source.resolve() in Path(output).resolve().parents:
                raise UserError(f"{output} is in the input folder {source}. Write it elsewhere.")
