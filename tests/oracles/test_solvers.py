"""From the same start, the fixed-point solvers follow scikit-learn's."""

import numpy as np
import pytest
from sklearn.decomposition import FastICA

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def both(probe, tmp_path, solver, algorithm, seed, iterations):
    """Correlations of our responses, down, with scikit-learn's, across."""
    rng = np.random.default_rng(seed)
    sources = np.hstack([rng.laplace(size=(5000, 4)), rng.uniform(-1, 1, (5000, 2))])
    x = sources @ rng.normal(size=(6, 6)) + 3
    w = rng.normal(size=(6, 6))
    ica = FastICA(algorithm=algorithm, w_init=w, max_iter=iterations, tol=1e-16).fit(x)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "start.npy", w @ ica.whitening_)
    # A start is taken by the directions of its filters, so scikit-learn's gets unit rows too.
    ica.set_params(w_init=w / np.linalg.norm(w, axis=1, keepdims=True)).fit(x)
    filters = probe(solver, tmp_path / "x.npy", tmp_path / "start.npy", iterations)
    return np.abs(((x - x.mean(axis=0)) @ filters.T).T @ ica.transform(x)) / len(x)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("iterations", [1, 3, 200])
def test_fixed_point_takes_the_same_steps(probe, tmp_path, seed, iterations):
    match = both(probe, tmp_path, "fixed_point", "parallel", seed, iterations)
    np.testing.assert_allclose(match[match.argmax(axis=0)], np.eye(6), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_deflation_finds_the_same_units_in_the_same_order(probe, tmp_path, seed):
    match = both(probe, tmp_path, "deflation", "deflation", seed, 200)
    np.testing.assert_allclose(match, np.eye(6), atol=1e-6)
