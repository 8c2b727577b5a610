import itertools
import tracemalloc

import numpy as np
import pytest

from hfsum.metrics.resampling import bootstrap_intervals, paired_p_values


def test_intervals_agree_with_the_normal_approximation():
    values = np.random.default_rng(0).random((2000, 2)) * [1, 0.1]
    error = values.std(axis=0) / np.sqrt(len(values))
    standardised = (bootstrap_intervals(values, 0).T - values.mean(axis=0)) / error
    assert standardised == pytest.approx(np.array([[-1.96] * 2, [1.96] * 2]), abs=0.2)


def test_p_values_agree_with_enumerating_every_swap():
    differences = np.random.default_rng(0).normal(0.4, 1, (10, 5))
    signs = np.array(list(itertools.product([1, -1], repeat=10)))
    exact = (np.abs(signs @ differences) >= np.abs(differences.sum(axis=0)) - 1e-12).mean(axis=0)
    assert paired_p_values(differences, 0) == pytest.approx(exact, abs=0.015)


def test_equal_systems_differ_significantly_one_time_in_twenty():
    differences = np.random.default_rng(0).normal(size=(30, 600))
    assert (paired_p_values(differences, 0) < 0.05).mean() == pytest.approx(0.05, abs=0.025)


def test_memory_does_not_grow_with_the_rounds():
    values = np.random.default_rng(0).random((10_000, 4))
    tracemalloc.start()
    bootstrap_intervals(values, 0)
    paired_p_values(values, 0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000
