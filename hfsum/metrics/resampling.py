"""Seeded intervals and significance tests for means of per-example scores."""

from collections.abc import Iterator

import numpy as np

_BOOTSTRAP_ROUNDS = 1_000
_PERMUTATION_ROUNDS = 9_999
_BLOCK_SIZE = 250_000
"""Random draws held at once, so that memory does not grow with rounds x examples."""


def bootstrap_intervals(values: np.ndarray, seed: int) -> np.ndarray:
    """The 95% percentile interval of each column's mean: (examples, columns) to (columns, 2)."""
    random = np.random.default_rng(seed)
    count = len(values)
    values = np.ascontiguousarray(values)
    means = [
        np.bincount(random.integers(count, size=count), minlength=count) @ values / count
        for _ in range(_BOOTSTRAP_ROUNDS)
    ]
    return np.percentile(means, [2.5, 97.5], axis=0).T


def paired_p_values(differences: np.ndarray, seed: int) -> np.ndarray:
    """Two-sided p-values that each column of (examples, columns) differences has mean zero.

    This is approximate randomization: if two systems are alike, swapping their outputs on an
    example, which flips the sign of its difference, changes nothing. Unlike the paired bootstrap,
    it stays valid on a handful of examples.
    """
    total = differences.sum(axis=0)
    observed = np.abs(total) - 1e-9  # so that rounding cannot break an exact tie
    as_extreme = sum(
        (np.abs(total - 2 * (swaps @ differences)) >= observed).sum(axis=0)
        for swaps in _coin_flips(len(differences), seed)
    )
    return (np.asarray(as_extreme) + 1) / (_PERMUTATION_ROUNDS + 1)


def _coin_flips(count: int, seed: int) -> Iterator[np.ndarray]:
    """Blocks of shape (rounds, count) holding zeros and ones."""
    random = np.random.default_rng(seed)
    step = max(1, _BLOCK_SIZE // count)
    for start in range(0, _PERMUTATION_ROUNDS, step):
        rounds = min(step, _PERMUTATION_ROUNDS - start)
        yield random.integers(2, size=(rounds, count), dtype=bool).astype(float)
