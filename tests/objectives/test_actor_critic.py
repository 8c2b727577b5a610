import math
import random
from itertools import pairwise, product
from types import SimpleNamespace

import pytest
import torch
from transformers import GenerationConfig

from hfsum.decoding.engine import with_defaults
from hfsum.decoding.search import Limits, search
from hfsum.metrics.alignment import proxy_pairs
from hfsum.models.extractors.labels import PointerProcessor
from hfsum.models.extractors.pointer import PointerConfig, PointerExtractor
from hfsum.summarize.base import Summary
from hfsum.summarize.rewrite import least_repetitive
from hfsum.text.document import Document
from hfsum.training.batching import LabelledBatches
from hfsum.training.corpus import Corpus
from hfsum.training.labelled import Labelled
from hfsum.training.objectives.actor_critic import ActorCritic, discounted
from tests import tiny


class FirstTwoWords:
    def pieces(self, documents, pieces, options):
        return [[Summary(" ".join(each.text.split()[:2]))] for each in pieces[0]]


def started(documents):
    config = PointerConfig(
        vocab_size=len(tiny.VOCABULARY), embedding_size=8, filters=4, hidden_size=8, critic=True
    )
    torch.manual_seed(0)
    model, objective = PointerExtractor(config), ActorCritic(FirstTwoWords())
    examples = Labelled(Corpus.of(documents, "rows"), PointerProcessor(tiny.tokenizer(), config))
    objective.start(SimpleNamespace(model=lambda: model, examples=examples))
    return model, objective, LabelledBatches(examples, True).__getitems__(range(len(examples)))


def test_proxy_labels_go_by_recall_and_use_each_sentence_once():
    document = Document("Cats purr. Big cats purr very loudly at dogs. Dogs bark.")
    summary = "Cats purr loudly.\nBig dogs.\nOwls.\nMore."
    pairs = proxy_pairs(Document(document.text, summary=summary))
    assert pairs == [(1, "Cats purr loudly."), (2, "Big dogs."), (0, "Owls.")]


def test_rewards_and_returns_by_hand():
    row = {"document": "Ban ben bin. Dan den din. Fan fen fin.", "summary": "dan den\nban kon"}
    _, objective, batch = started([row])
    rewards, whole = objective.rewards(batch["texts"], [[2, 1, 3, 0, -100]])
    # Three of six written words are among the reference's four: F1 is 0.6.
    assert rewards.tolist() == [pytest.approx([1, 0.5, 0, 0.6, 0])] and whole == pytest.approx(0.6)
    assert discounted(rewards, 0.5).tolist() == [pytest.approx([1.325, 0.65, 0.3, 0.6, 0])]


def test_pointing_step_by_step_agrees_with_one_pass_whatever_the_padding():
    model, _, batch = started(tiny.rows(8))
    inputs = {name: value for name, value in batch.items() if name not in ("labels", "texts")}
    choices, scores = model.eval().point(sample=True, **inputs)
    chances = model(**inputs, labels=choices).log_likelihoods.exp()
    for row, picked in enumerate(choices.tolist()):
        sentences = [choice - 1 for choice in picked if choice > 0]
        assert len(set(sentences)) == len(sentences) > 0
        torch.testing.assert_close(chances[row, : len(sentences)], scores[row, sentences])
        own = inputs["owners"] == row
        alone = model(
            inputs["present"][[row], : own.sum()],
            choices[[row]],
            input_ids=inputs["input_ids"][own],
            attention_mask=inputs["attention_mask"][own],
        )
        torch.testing.assert_close(alone.log_likelihoods.exp()[0], chances[row])


def test_rewards_alone_teach_it_which_sentences_to_take_and_when_to_stop():
    stories = [tiny.story(random.Random(seed), 4).replace(".", "!") for seed in range(32)]
    openings = [[" ".join(each.split()[:2]) for each in story.split("! ")] for story in stories]
    rows = [
        {"document": story, "summary": f"{own[2]}\n{own[0]}"}
        for story, own in zip(stories, openings, strict=True)
    ]
    model, objective, batch = started(rows)
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(120):
        objective.loss(model, batch).total.backward()
        optimizer.step()
        optimizer.zero_grad()
    choices, _ = model.point(**{k: v for k, v in batch.items() if k not in ("labels", "texts")})
    assert sum(row[:3] == [3, 1, 0] for row in choices.tolist()) > 24


@pytest.mark.parametrize("seed", range(5))
def test_the_rerank_finds_the_best_of_all_combinations(seed):
    chance = random.Random(seed)
    candidates = [
        [Summary(" ".join(chance.choices("abc", k=4)), [0] * 5, -chance.random()) for _ in range(4)]
        for _ in range(3)
    ]

    def badness(summaries):
        bigrams = [pair for each in summaries for pair in pairwise(each.text.split())]
        return len(bigrams) - len(set(bigrams)), -sum(each.log_probability for each in summaries)

    best = min(product(*candidates), key=badness)
    assert least_repetitive(candidates, "en") == [each.text for each in best]


@pytest.mark.parametrize(("penalty", "second", "chance"), [(0, [2, 3], 0.25), (1, [3, 2], 0.2)])
def test_the_sibling_penalty_spreads_beams_over_parents(penalty, second, chance):
    # 2 3 is likelier than 3 2, but it is a third sibling, and 3 only a second.
    chances = {0: [0, 0, 0.8, 0.2, 0], 2: [0, 0, 0.35, 0.3125, 0.3375], 3: [0, 0, 1, 0, 0]}
    stepper = SimpleNamespace(
        step=lambda tokens: torch.tensor(
            [chances.get(t, chances[3]) for t in tokens.flatten().tolist()]
        ).log(),
        reorder=lambda parents: None,
    )
    config = GenerationConfig(
        num_beams=3, num_return_sequences=3, decoder_start_token_id=0, sibling_penalty=penalty
    )
    (beams,) = search(stepper, with_defaults(config), [Limits(0, 2)], torch.device("cpu"))
    assert beams == [[2, 2], [2, 4], second]
    assert beams[2].total == pytest.approx(math.log(chance) - penalty)
