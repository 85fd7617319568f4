"""The examples of generative models, with scikit-learn as the oracle of the lasso."""

import json

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file
from sklearn.decomposition import sparse_encode
from test_nonlinear_examples import claims


def report_of(out):
    return json.loads((out / "report.json").read_text())


@pytest.mark.parametrize("dtype", ["<f4", ">f8"])
def test_an_array_is_coded_as_it_is(example, tmp_path, dtype):
    rng = np.random.default_rng(0)
    atoms = rng.normal(size=(24, 16))
    atoms /= np.linalg.norm(atoms, axis=1, keepdims=True)
    codes = rng.exponential(3, size=(3000, 24)) * (rng.random((3000, 24)) < 0.1)
    x = codes @ atoms  # its mean is far from zero
    np.save(tmp_path / "x.npy", np.asfortranarray(x.astype(dtype)))
    out = example("sparse_coding", tmp_path / "x.npy", "--components", 24, "--lambda", 0.3)
    report, found = report_of(out), np.load(out / "basis.npy")
    assert report["converged"]
    assert not (out / "filters.npy").exists()
    np.testing.assert_array_equal(load_file(out / "model.safetensors")["basis"], found.T)
    np.testing.assert_allclose(np.linalg.norm(found, axis=1), 1, atol=1e-5)
    assert np.abs(atoms @ found.T).max(axis=1).min() > 0.98
    a = sparse_encode(x, found.astype(float), algorithm="lasso_cd", alpha=0.3, max_iter=100_000)
    cost = ((x - a @ found) ** 2).sum() / 2 + 0.3 * np.abs(a).sum()
    assert report["objective"] == pytest.approx(cost / len(x), rel=1e-5)
    np.testing.assert_allclose(report["uses"], np.count_nonzero(a, axis=0), atol=5)


def test_bad_requests_name_their_cause(example, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((50, 4)))
    np.save(tmp_path / "row.npy", np.ones(50))
    Image.new("L", (64, 64)).save(tmp_path / "one.png")
    assert "lambda must be" in example(
        "sparse_coding", tmp_path / "x.npy", "--lambda", -1, status=1
    )
    assert "has 2 axes" in example("sparse_coding", tmp_path / "row.npy", status=1)
    assert "all zero" in example("sparse_coding", tmp_path / "one.png", status=1)
    assert "at least 2 images" in example("bilinear", tmp_path / "one.png", status=1)
    assert "duration is 30" in example("space_time_coding", "--duration", 30, status=1)
    report = report_of(example("sparse_coding", tmp_path / "x.npy", "--lambda", 9, "--epochs", 1))
    assert report["iterations"] == 1
    assert any("no sample uses" in note for note in report["notes"])


@pytest.mark.parametrize("penalty", [[], ["--cauchy"]])
def test_sparse_coding_sparsifies_and_denoises(example, penalty):
    out = example("sparse_coding", "--patch", 8, "--samples", 10_000, "--tolerance", 1e-3, *penalty)
    assert all(claims(out).values())
    assert np.load(out / "basis.npy").shape == (88, 8, 8)
    report = report_of(out)
    psnr = {name: row["PSNR, dB"]["value"] for name, row in report["denoising"].items()}
    assert psnr["with learned atoms"] > psnr["noisy"] + 4
    assert report["medians"]["gabor_explained"]["basis functions"]["value"] > 0.8


@pytest.mark.parametrize(
    ("name", "options", "shape"),
    [
        ("space_time_coding", ["--patch", 6, "--duration", 4, "--samples", 1000], (50, 4, 6, 6)),
        ("variance_components", ["--patch", 8, "--samples", 10_000], (16, 64)),
        ("bilinear", ["--patch", 8, "--reach", 2, "--samples", 4000], (88, 25, 8, 8)),
    ],
)
def test_the_claims_hold_on_the_built_in_scenes(example, name, options, shape):
    out = example(name, *options)
    assert all(claims(out).values())
    assert np.load(out / "basis.npy").shape == shape
