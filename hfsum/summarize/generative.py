"""Summaries written by an encoder-decoder."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import torch
from transformers import PreTrainedModel

from hfsum.decoding.engine import Engine
from hfsum.decoding.linear import Precision
from hfsum.decoding.scorers import end_tokens
from hfsum.decoding.search import Limits
from hfsum.errors import UserError, log
from hfsum.models.loading import load_config, load_model, load_processor
from hfsum.models.processor import Processor, Source
from hfsum.options import build, names, reject_unknown, typed
from hfsum.summarize.base import Progress, Summarizer, Summary
from hfsum.summarize.generation import SETTINGS, STOCK_ARGUMENTS, Generation, overlay
from hfsum.summarize.parts import condense
from hfsum.summarize.settings import Decoding, Reading, Running
from hfsum.text.chunks import chunks
from hfsum.text.document import Document
from hfsum.text.endings import finished_sentences

OPTIONS = names(Reading, Running) | SETTINGS
_PYTHON_OPTIONS = OPTIONS | STOCK_ARGUMENTS | {"generation_config", "logits_processor"}


class Generator(Summarizer):
    def __init__(
        self, model: PreTrainedModel, processor: Processor, options: Mapping[str, Any]
    ) -> None:
        super().__init__(options)
        self.model, self.processor = model, processor
        self._engine: tuple[object, Engine] | None = None
        self._job({})

    @classmethod
    def from_pretrained(cls, name: str, options: Mapping[str, Any]) -> Self:
        reject_unknown(options, _PYTHON_OPTIONS, "a generator")
        typed(Decoding, options)
        device = _device(build(Running, options).device)
        config = load_config(name)
        processor = load_processor(name, config)
        return cls(load_model(name, config).to(device), processor, options)

    def check(self, documents: Iterable[Document]) -> None:
        for chunk in chunks(documents):
            self.processor.read(chunk)

    def _summarize(
        self, documents: Iterable[Document], options: Mapping[str, Any], progress: Progress
    ) -> Iterator[tuple[Document, list[Summary]]]:
        job = self._job(options)
        if job.running.seed is not None:
            torch.manual_seed(job.running.seed)
        for chunk in chunks(documents):
            yield from zip(chunk, job.summarize(chunk, progress), strict=True)
        job.report()

    def _job(self, call_options: Mapping[str, Any]) -> "_Job":
        reject_unknown({**self.options, **call_options}, _PYTHON_OPTIONS, "a generator")
        options = overlay(self.options, call_options)
        running = build(Running, options)
        if running.device:
            self.model.to(_device(running.device))
        changes = {name: getattr(running, name) for name in self.processor.record.keys() & options}
        processor = replace(self.processor, **changes) if changes else self.processor
        generation = Generation.resolve(self.model, processor, options)
        arguments = {name: options[name] for name in STOCK_ARGUMENTS & options.keys()}
        if generation.config.stop_strings:
            arguments["tokenizer"] = processor.tokenizer
        generate = partial(
            self._engine_for(running.precision).generate,
            scorers=options.get("logits_processor", ()),
            batch_size=running.batch_size,
            **arguments,
        )
        return _Job(generate, processor, generation, running)

    def _engine_for(self, precision: Precision | None) -> Engine:
        """The last engine, unless the weights that it packed have since been moved or trained."""
        weights = [(weight.data_ptr(), _fingerprint(weight)) for weight in self.model.parameters()]
        if self._engine is None or self._engine[0] != (precision, weights):
            self._engine = (precision, weights), Engine(self.model, precision)
        return self._engine[1]


@dataclass
class _Job:
    """One call's settings, and its count of the text that did not fit."""

    generate: partial[list[list[list[int]]]]
    processor: Processor
    generation: Generation
    running: Running
    tally: Counter[str] = field(default_factory=Counter)

    def summarize(self, documents: Sequence[Document], progress: Progress) -> list[list[Summary]]:
        filled = [document for document in documents if document.text.strip()]
        progress(len(documents) - len(filled))
        if self.processor.long_input == "parts":
            filled = [condense(document, self.processor, self._first_texts) for document in filled]
        sources = self.processor.encode(filled)
        for source in sources:
            dropped = source.whole_length - len(source.tokens)
            self.tally.update(tokens=source.whole_length, dropped=dropped, long=int(dropped > 0))
        written = iter(self._write(sources, progress))
        empty = [Summary("")] * (self.generation.config.num_return_sequences or 1)
        return [next(written) if document.text.strip() else empty for document in documents]

    def report(self) -> None:
        if not (count := self.tally["long"]):
            return
        which = f"{count:,} documents are" if count > 1 else "A document is"
        start = f"{which} longer than the window of {self.processor.max_source_length:,} tokens"
        if self.processor.long_input == "truncate":
            dropped, total = self.tally["dropped"], self.tally["tokens"]
            log.warning(
                f"{start}. Truncation dropped {dropped:,} of {total:,} tokens "
                f"({dropped / total:.0%})."
            )
        else:
            log.info(f"{start}, so the model read sentences chosen from all through the text.")

    def _first_texts(self, documents: Sequence[Document]) -> list[str]:
        written = self._write(self.processor.encode(documents), lambda count: None)
        return [summaries[0].text for summaries in written]

    def _write(self, sources: Sequence[Source], progress: Progress) -> list[list[Summary]]:
        ratio = self.processor.max_length_ratio
        limits = [self.generation.limits_for(len(source.tokens), ratio) for source in sources]
        rows = [source.tokens for source in sources]
        outputs = self.generate(rows, self.generation.config, limits, progress=progress)
        return [
            [self._summary(tokens, source, limit) for tokens in hypotheses]
            for hypotheses, source, limit in zip(outputs, sources, limits, strict=True)
        ]

    def _summary(self, tokens: list[int], source: Source, limits: Limits) -> Summary:
        config, running = self.generation.config, self.running
        text = self.processor.decode(tokens, source, running.clean_up_tokenization_spaces)
        forced = config.forced_eos_token_id is not None
        cut_short = len(tokens) >= limits.longest and (
            forced or tokens[-1] not in end_tokens(config)
        )
        if cut_short and limits.longest < self.generation.limits.longest:
            text = finished_sentences(text) or source.text  # it was about to outgrow its source
        elif cut_short and running.whole_sentences:
            text = finished_sentences(text) or text
        if running.stop_sequence:
            text = "".join(text.partition(running.stop_sequence)[:2])
        start = config.decoder_start_token_id
        return Summary(text, [config.bos_token_id if start is None else start, *tokens])


def _device(name: str | None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise UserError(f"The device {name!r} is not available here. Use cpu.") from error


def _fingerprint(weight: torch.Tensor) -> bytes:
    """A few of a tensor's values, since fused optimizers do not count its version up."""
    if weight.is_meta:  # offloaded, and so never copied by the engine
        return b""
    flat = weight.detach().flatten()
    return flat[:: len(flat) // 16 + 1].float().cpu().numpy().tobytes()
