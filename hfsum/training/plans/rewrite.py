"""Trains the two parts of `rewrite` on proxy labels, and then the pointer by its rewards."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import mode
from typing import Any, ClassVar

import torch

from hfsum.errors import UserError
from hfsum.methods import find_method
from hfsum.models.extractors.pointer import PointerConfig, PointerExtractor
from hfsum.models.extractors.proxies import PointerProcessor, proxy_pairs, summary_sentences
from hfsum.models.loading import load_config, load_model, load_processor, method_of, token_ids
from hfsum.models.recurrent.tokenizing import UNSPACED_LANGUAGES
from hfsum.models.recurrent.vocabulary import build_vocabulary
from hfsum.options import names
from hfsum.summarize.loading import load
from hfsum.summarize.rewrite import Rewriter, by_itself
from hfsum.summarize.settings import Decoding, Rewriting
from hfsum.text.document import Document
from hfsum.training.corpus import Corpus
from hfsum.training.folder import STAGES
from hfsum.training.job import Job
from hfsum.training.objectives.actor_critic import ActorCritic
from hfsum.training.plan import Plan, Stage, refining
from hfsum.training.settings import Pretrained
from hfsum.training.validation import scores_of

_BEAMS = {"num_beams": 5, "sibling_penalty": 1.0}
_VALIDATED = 200  # documents for the model card's scores, and a quarter of the rewriter's pairs


@dataclass(frozen=True)
class RewritePlan(Pretrained, Plan):
    """`model` is the rewriter to start from, or a whole `rewrite` checkpoint."""

    objectives: ClassVar = ("likelihood", "actor-critic")
    summarizing: ClassVar = (Decoding, Rewriting)
    unused: ClassVar = (
        "label_smoothing_factor",
        "gradient_checkpointing",
        "activation_checkpointing",
    )

    def stages_with_jobs(self, job: Job) -> list[tuple[Stage, Job]]:
        parts = {"generator": self.model, "selector": None}
        if self.model and method_of(config := load_config(self.model)) == job.method:
            parts = {k: str(v) for k, v in load_model(self.model, config).parts.items()}
        stages, places = [], job.folder.path / STAGES
        if likelihood := self.pretraining(job, bool(parts["selector"])) if job.refines else job:
            stages += self._rewriter_stages(likelihood, parts["generator"])
            parts["generator"] = str(places / stages[-1][0].name)
            stages.append((Stage("selector", partial(_point, parts["selector"])), likelihood))
            parts["selector"] = str(places / "selector")
        elif not parts["selector"]:
            raise UserError("With no pretraining, name a rewrite checkpoint as --model.")
        if job.refines:
            stages.append((Stage("actor-critic", partial(_criticize, dict(parts))), refining(job)))
            parts["selector"] = str(places / "actor-critic")
        return [*stages, (Stage("assembly", partial(_assemble, parts)), job)]

    def _rewriter_stages(self, job: Job, model: str | None) -> list[tuple[Stage, Job]]:
        config = load_config(model) if model else None
        method = find_method(method_of(config) if config else "pgn")
        if config and not config.is_encoder_decoder:
            raise UserError(f"{model} cannot rewrite sentences. Name a generator, such as T5.")
        given = {name: value for name in names(Pretrained) if (value := getattr(self, name))}
        if unusable := given.keys() - names(method.plan):
            raise UserError(f"{min(unusable)} needs a pretrained rewriter. Name one as --model.")
        own = {}
        if "coverage_steps" in names(method.plan) and not getattr(config, "coverage", False):
            own["coverage_steps"] = 0  # one sentence has little to repeat
        plan = method.plan(model=model, **given, **own)

        @cache
        def on_pairs() -> Job:
            decoding = {k: v for k, v in job.generation.items() if k in names(Decoding)}
            validation = job.validation and _pairs(job.validation).sample[: 4 * _VALIDATED]
            return replace(
                job,
                method=method.name,
                generation=decoding,
                train=_pairs(job.train),
                validation=Corpus.of(validation, "the validation data") if validation else None,
            )

        def run(stage: Stage, own: Job, previous: Path | None, folder: Path) -> None:
            stage.run(replace(on_pairs(), settings=own.settings), previous, folder)

        return [(Stage(f"rewriter-{each.name}", partial(run, each)), job) for each in plan.stages()]


def _pairs(corpus: Corpus) -> Corpus:
    """Each summary sentence, as the summary of its source sentence."""
    matches = list(map(proxy_pairs, corpus))

    def read() -> Iterator[Document]:
        for document, pairs in zip(corpus, matches, strict=True):
            yield from (by_itself(document, document.sentences[i], target) for i, target in pairs)

    return Corpus(read, "the sentence pairs")


def _point(start: str | None, job: Job, previous: Path | None, folder: Path) -> None:
    if start:
        config = load_config(start)
        config.critic = False
        model, processor = _reshaped(start, config), load_processor(start, config)
    else:
        model, processor = _new_pointer(job.train)
    count = len(job.train)
    replace(job, generation={}).fit(
        model,
        job.labelled(processor),
        folder,
        batch_size=16 if count < 50_000 else 32,
        learning_rate=2e-4 if start else 1e-3,
        num_train_epochs=8 if count < 1000 else 4,
        max_grad_norm=2.0,
        metric_for_best_model="loss" if job.validation else None,  # extracts are not the goal
        eval_on_start=bool(start),
    )


def _new_pointer(corpus: Corpus) -> tuple[PointerExtractor, PointerProcessor]:
    language = mode(document.language for document in corpus.sample[:200])
    tokenizer, _ = build_vocabulary(
        corpus.sample,
        "characters" if language in UNSPACED_LANGUAGES else "words",
        language,
        PointerConfig.vocab_size,
        copying=True,
        casing=None,
        min_count=max(1, min(5, len(corpus) // 100)),
    )
    small = len(corpus) < 50_000
    config = PointerConfig(
        vocab_size=len(tokenizer),
        **token_ids(tokenizer),
        hidden_size=128 if small else 256,
        dropout=0.3 if small else 0.0,
        most_sentences=2 + 2 * max(len(summary_sentences(each)) for each in corpus.sample),
    )
    return PointerExtractor(config), PointerProcessor(tokenizer, config)


def _criticize(parts: dict[str, Any], job: Job, previous: Path | None, folder: Path) -> None:
    config = load_config(parts["selector"])
    config.critic = True
    rewriter = load(parts["generator"], device=str(job.training_arguments(folder).device))
    replace(job, generation={}).fit(
        _reshaped(parts["selector"], config),
        job.labelled(load_processor(parts["selector"], config)),
        folder,
        batch_size=32,
        objective=ActorCritic(rewriter, **job.objective_settings),
        learning_rate=3e-4,
        max_grad_norm=2.0,
    )


def _reshaped(name: str, config: PointerConfig) -> PointerExtractor:
    """The saved pointer, with a critic only if `config` has one."""
    saved, model = load_model(name, load_config(name), torch.float32), PointerExtractor(config)
    model.load_state_dict(saved.state_dict(), strict=False)
    return model


def _assemble(parts: dict[str, Any], job: Job, previous: Path | None, folder: Path) -> None:
    def make() -> tuple[dict[str, Path], dict[str, Any]]:
        options, saved = _BEAMS | dict(job.generation), load_config(parts["selector"]).hfsum
        record = {key: saved.get(key) for key in ("examples", "steps", "language", "objective")}
        record |= {
            "options": options,
            "base_model": load_config(parts["generator"]).hfsum["base_model"],
        }
        if job.validation:
            device = str(job.training_arguments(folder).device)
            selector, generator = (load(parts[p], device=device) for p in ("selector", "generator"))
            rewriter = Rewriter(selector, generator, options, {})
            record["scores"] = scores_of(rewriter, job.validation.sample[:_VALIDATED])
        return {name: Path(place) for name, place in parts.items()}, record

    job.assemble(folder, make)
