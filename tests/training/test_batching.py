import numpy as np
import pytest

from hfsum.training.batching import StepSampler

CHANCE = np.random.default_rng(0)
SOURCES, TARGETS = CHANCE.lognormal(5.3, 0.4, 3000).astype(int), CHANCE.integers(10, 60, 3000)


def sampler(budget=2100, accumulation=1, processes=1, rank=0, step=0, **settings):
    costs = SOURCES + TARGETS
    return StepSampler(
        SOURCES, TARGETS, costs, budget, accumulation, processes, rank, 7, lambda: step, **settings
    )


@pytest.mark.parametrize("order", ["by_length", "random", "sequential"])
def test_every_epoch_holds_each_example_once_in_the_promised_number_of_batches(order):
    steps = sampler().steps
    epochs = [list(sampler(accumulation=3, step=n * steps, order=order)) for n in range(6)]
    for batches in epochs:
        assert len(batches) == 3 * steps
        assert sorted(index for batch in batches for index in batch) == list(range(3000))
    assert (epochs[0] == epochs[1]) == (order == "sequential")


def test_a_step_holds_the_same_examples_however_it_is_divided():
    ranks = [list(sampler(accumulation=3, processes=2, rank=rank)) for rank in range(2)]
    for number, whole in enumerate(sampler()):
        shares = [batch for rank in ranks for batch in rank[3 * number : 3 * number + 3]]
        assert sorted(index for share in shares for index in share) == sorted(whole)


def test_batches_are_near_their_budget_with_little_padding():
    batches, costs = list(sampler()), SOURCES + TARGETS
    assert max(costs[batch].sum() for batch in batches) < 2100 + costs.max()
    padded = sum(len(batch) * (SOURCES[batch].max() + TARGETS[batch].max()) for batch in batches)
    assert padded < 1.08 * costs.sum()


def test_no_batch_pads_the_shortest_documents_to_the_longest():
    sources = np.random.default_rng(1).lognormal(5.5, 0.7, 50_000).astype(int).clip(10, 1024)
    many = StepSampler(sources, sources * 0, sources, 4096, 1, 1, 0, 7, lambda: 0)
    assert max(len(batch) * sources[batch].max() for batch in many) < 1.5 * 4096


def test_drop_last_drops_one_short_step():
    assert (
        len(list(sampler(drop_last=True))) == sampler(drop_last=True).steps == sampler().steps - 1
    )
