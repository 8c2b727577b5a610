"""A Transformer over a document's sentence vectors."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


def sinusoids(count: int, size: int, device: torch.device) -> Tensor:
    """(count, size) position vectors, for any count."""
    columns = torch.arange(size, device=device)
    angles = torch.arange(count, device=device)[:, None] / 10_000 ** (columns // 2 * 2 / size)
    return torch.where(columns % 2 == 0, angles.sin(), angles.cos())


class TransformerLayer(nn.Module):
    """h = LN(h + MHA(h)), then h = LN(h + FFN(h)).

    torch's own layer holds a matrix of attention per head, which a book would make gigabytes.
    """

    def __init__(self, size: int, heads: int, inner_size: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, nn.Dropout(dropout)
        self.projections, self.output = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.feed_forward = nn.Sequential(
            nn.Linear(size, inner_size), nn.GELU(), nn.Linear(inner_size, size)
        )
        self.attention_norm, self.final_norm = nn.LayerNorm(size), nn.LayerNorm(size)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        """`states` are (documents, positions, size), and padding where `present` is false."""
        parts = self.projections(states).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(
            parts[0], parts[1], parts[2], present[:, None, None]
        )
        mixed = self.output(attended.transpose(1, 2).flatten(2))
        states = self.attention_norm(states + self.dropout(mixed))
        return self.final_norm(states + self.dropout(self.feed_forward(states)))
