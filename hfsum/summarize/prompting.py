"""Few-shot prompts for a causal model."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from hfsum.data import read_documents
from hfsum.errors import UserError
from hfsum.models.causal import CausalProcessor
from hfsum.models.processor import Processor
from hfsum.options import typed
from hfsum.summarize.settings import Reading, Running

_SHOTS = 2
_LEAST_TOKENS = 16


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
    found = read_documents(running.examples_file, **typed(Reading, options))
    rows = (row for row in found if row.text.strip() and row.summary)
    if len(examples := list(islice(rows, count))) < (running.shots or 1):
        raise UserError(f"{running.examples_file} has only {len(examples)} rows with a summary.")
    frame = processor.max_source_length - processor.window
    room = processor.window // 2 - sum(
        frame + len(row) for row in processor.encode_summaries(examples)
    )
    if room < _LEAST_TOKENS * len(examples):
        raise UserError(
            f"{len(examples)} examples do not fit in half of the window of "
            f"{processor.max_source_length} tokens. Give fewer shots, or shorter summaries."
        )
    narrow = replace(
        processor, max_source_length=frame + room // len(examples), long_input="select"
    )
    texts = map(narrow.text_read, narrow.encode(examples))
    shots = [replace(row, text=text) for row, text in zip(examples, texts, strict=True)]
    return replace(processor, shots=shots)
