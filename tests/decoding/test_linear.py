import pytest
import torch

from hfsum.decoding.linear import PackedLinear


def relative_error(linear, precision, rows, streamed=True):
    inputs = torch.randn(2, rows, linear.in_features)
    with torch.inference_mode():
        exact = inputs.double() @ linear.weight.double().T + linear.bias
        packed = PackedLinear(linear, precision, streamed)(inputs)
    assert packed.dtype == torch.float32
    return ((packed - exact).norm() / exact.norm()).item()


@pytest.fixture
def linear():
    torch.manual_seed(0)
    return torch.nn.Linear(96, 130)


@pytest.mark.parametrize("rows", [1, 7, 300])
@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(("precision", "bound"), [("fp32", 1e-6), ("bf16", 1e-2), ("int8", 4e-2)])
def test_each_precision_keeps_to_its_error(linear, precision, bound, rows, streamed):
    assert relative_error(linear, precision, rows, streamed) < bound


def test_weights_that_were_trained_in_half_precision_lose_nothing(linear):
    linear.weight.data = linear.weight.data.half().float()
    assert relative_error(linear, "fp32", 4) < 1e-6


def test_weights_too_large_for_half_precision_are_not_stored_in_it(linear):
    linear.weight.data = (linear.weight.data * 1e7).bfloat16().float()
    assert relative_error(linear, "fp32", 4) < 1e-6


def test_an_int8_row_does_not_depend_on_the_others(linear):
    rows = torch.randn(5, 96) * torch.tensor([[1.0], [1000.0], [1.0], [0.0], [1.0]])
    with torch.inference_mode():
        packed = PackedLinear(linear, "int8", streamed=True)
        assert torch.equal(packed(rows)[:1], packed(rows[:1]))
