import pytest
import torch
from torch.nn import functional

from hfsum.training.dropout import PooledDropout


def masks(seed, size, count=2):
    torch.manual_seed(seed)
    with PooledDropout():
        return torch.stack([torch.nn.Dropout(0.1)(torch.ones(size)) for _ in range(count)])


@pytest.mark.parametrize("size", [200_000, 9_000_000])
def test_masks_have_the_rate_and_scale_of_dropout_and_are_unrelated(size):
    first, second = masks(0, size)
    assert (first.min(), first.max()) == (0, pytest.approx(1 / 0.9))
    assert (first == 0).float().mean() == pytest.approx(0.1, abs=0.003)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.001)


def test_masks_follow_torchs_seed():
    assert torch.equal(masks(1, 500), masks(1, 500))
    assert not torch.equal(masks(1, 500), masks(2, 500))


@pytest.mark.parametrize(
    "settings",
    [
        {"is_causal": True},
        {"attn_mask": torch.arange(5).expand(5, 5) < 3, "scale": 1.0},
        {"attn_mask": torch.arange(25.0).view(5, 5) / 9},
    ],
)
def test_attention_with_dropout_averages_to_attention_without(settings):
    torch.manual_seed(0)
    parts = torch.randn(3, 1, 2, 5, 4)
    with PooledDropout():
        many = parts.expand(-1, 20_000, -1, -1, -1)
        dropped = functional.scaled_dot_product_attention(*many, dropout_p=0.2, **settings)
    exact = functional.scaled_dot_product_attention(*parts, **settings)
    torch.testing.assert_close(dropped.mean(0), exact[0], atol=0.03, rtol=0)
    assert dropped.std(0).mean() > 0.1
