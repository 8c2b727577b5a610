"""Seeded intervals and significance tests for means of per-example scores."""

import numpy as np

_BOOTSTRAP_ROUNDS = 1_000
_PERMUTATION_ROUNDS = 9_999
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(float)
"""Every way to swap eight examples, so that one random byte and a look-up settle all eight."""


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
    random = np.random.default_rng(seed)
    swapped = np.zeros((_PERMUTATION_ROUNDS, differences.shape[1]))
    for start in range(0, len(differences), 8):
        block = differences[start : start + 8]
        sums = _BITS[:, : len(block)] @ block
        swapped += sums.take(random.integers(256, size=_PERMUTATION_ROUNDS, dtype=np.uint8), axis=0)
    total = differences.sum(axis=0)
    observed = np.abs(total) - 1e-9  # so that rounding cannot break an exact tie
    as_extreme = (np.abs(total - 2 * swapped) >= observed).sum(axis=0)
    return (as_extreme + 1) / (_PERMUTATION_ROUNDS + 1)
