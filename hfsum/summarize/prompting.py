"""Few-shot prompts for a causal model."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from hfsum.data import read_documents
from hfsum.errors import UserError
from hfsum.models.causal import CausalProcessor
from hfsum.models.processor import Processor
from hfsum.summarize.settings import Running

_SHOTS = 2


def with_examples(processor: Processor, running: Running, options: Mapping[str, Any]) -> Processor:
    """The first rows of `examples_file` go into the prompt, fitted to half the window in all."""
    given = options.keys() & {"prompt", "examples_file", "shots"}
    if not isinstance(processor, CausalProcessor):
        if given:
            raise UserError(f"{min(given)} applies only to a causal model. See prefix.")
        return processor
    if running.examples_file is None:
        if running.shots:
            raise UserError("shots needs an examples_file, with documents and their summaries.")
        return processor
    count = running.shots or _SHOTS
    rows = (
        row for row in read_documents(running.examples_file) if row.text.strip() and row.summary
    )
    if len(examples := list(islice(rows, count))) < (running.shots or 1):
        raise UserError(f"{running.examples_file} has only {len(examples)} rows with a summary.")
    length = processor.max_source_length - processor.window + processor.window // (2 * count)
    sources = replace(processor, max_source_length=length, long_input="select").encode(examples)
    shots = [replace(row, text=source.text) for row, source in zip(examples, sources, strict=True)]
    return replace(processor, shots=shots)
