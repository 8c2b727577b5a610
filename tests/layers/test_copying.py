import torch

from hfsum.layers.copying import Pointer, Quoting, first_places, verbatim_runs

SOURCE = torch.tensor([[3, 4, 5, 3, 4, 6]])


def runs(*tokens):
    return verbatim_runs(SOURCE, torch.tensor([[tokens]]), None)


def test_a_run_counts_the_tokens_lifted_in_a_row():
    assert runs(5, 3, 4, 9)[0, 0].tolist() == [
        [0, 0, 1, 0, 0, 0],
        [1, 0, 0, 2, 0, 0],
        [0, 2, 0, 0, 3, 0],
        [0, 0, 0, 0, 0, 0],
    ]


def test_only_a_position_that_would_pass_the_length_loses_weight():
    factors = Quoting(0.5, length=3).factors(SOURCE, runs(5, 3, 4))[0, 0]
    assert factors.tolist() == [[1] * 6, [1] * 6, [1, 1, 1, 1, 1, 0.5]]


def test_positions_between_quotation_marks_lose_weight():
    factors = Quoting(0.5, marks=(4,)).factors(SOURCE, runs(9))
    assert factors.flatten().tolist() == [1, 1, 0.5, 0.5, 1, 1]


def test_damping_scales_the_copy_probability_and_normalizes_again():
    source = torch.tensor([[1, 2]])
    pointer = Pointer(source, torch.tensor([[[[0.2, 0.8]]]]), torch.zeros(1, 1, 1, 1))
    generated = torch.tensor([[[[0.6, 0.4]]]]).log()
    scores = pointer.damped(torch.tensor([1, 0.5])).everywhere(generated, first_places(source), 4)
    # Half of each: 0.3 and 0.2 generated; 0.1 copied, and 0.4 halved.
    torch.testing.assert_close(scores.exp().flatten(), torch.tensor([0.3, 0.3, 0.2, 0]) / 0.8)
