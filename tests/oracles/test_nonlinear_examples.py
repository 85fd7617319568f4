"""The examples of quadratic, pooled and temporal models, on their built-in scenes."""

import json
import re

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file
from scipy.linalg import eigh
from sklearn.preprocessing import PolynomialFeatures


def claims(out):
    """Whether each claim holds, once the page is seen to be whole."""
    page = (out / "index.html").read_text()
    pictures = re.findall(r'src="([^"]+)"', page)
    assert len(pictures) >= 3
    assert all((out / name).stat().st_size > 0 for name in pictures)
    report = json.loads((out / "report.json").read_text())
    assert not (out / "model.safetensors").exists() or report["converged"]
    assert all(words in page for words in report["claims"])
    return {words: claim["holds"] for words, claim in report["claims"].items()}


def test_quadratic_forms_are_the_filters_on_scikit_learns_expansion(example):
    out = example("quadratic_ica", "--patch", 6, "--samples", 30_000, "--components", 40)
    assert claims(out)["two eigenvalues dominate each form"]
    forms, filters = np.load(out / "forms.npy"), np.load(out / "filters.npy")
    assert forms.shape == (40, 36, 36)
    np.testing.assert_array_equal(forms, forms.transpose(0, 2, 1))
    x = np.random.default_rng(0).normal(size=(20, 36))
    expected = PolynomialFeatures(2, include_bias=False).fit_transform(x) @ filters.T
    found = np.einsum("ni,kij,nj->nk", x, forms, x) + x @ filters[:, :36].T
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "claim"),
    [
        ("paired_energies", [], "pairs do not share an orientation"),
        ("paired_energies", ["--maximise"], "pairs oppose different orientations"),
        ("independent_subspaces", [], "a subspace has one orientation"),
        ("topographic_ica", ["--rows", 6, "--columns", 10], "neighbours share orientation"),
        ("bubbles", ["--samples", 4000], "neighbours share orientation"),
        ("temporal_coherence", [], "fields are oriented and localised"),
    ],
)
def test_a_linear_model_bears_out_its_source(example, name, options, claim):
    few = [] if "--samples" in options else ["--samples", 20_000]
    out = example(name, "--patch", 10, *few, *options)
    assert claims(out)[claim]
    filters, basis = (np.load(out / f"{part}.npy") for part in ("filters", "basis"))
    assert filters.shape[1:] == (10, 10)
    products = np.einsum("iyx,jyx->ij", filters, basis)
    np.testing.assert_allclose(products, np.eye(len(filters)), atol=1e-3)


def test_colour_components_divide_into_channels(example):
    out = example("colour_ica", "--patch", 6, "--samples", 20_000)
    assert all(claims(out).values())
    assert np.load(out / "basis.npy").shape == (40, 6, 6, 3)
    assert Image.open(out / "basis.png").mode == "RGB"


def test_grey_images_are_no_input_for_colour(example, tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (40, 40), "u1")).save(
        tmp_path / "a.png"
    )
    assert "are grey" in example("colour_ica", tmp_path / "a.png", status=1)


def test_slow_units_ignore_phase(example):
    out = example("slow_features", "--patch", 10, "--samples", 10_000, "--reduced", 20)
    assert claims(out)["slow units are phase-invariant"]


def test_slow_features_are_those_of_scipy(example, tmp_path):
    rng = np.random.default_rng(0)
    clip = np.cumsum(rng.normal(size=(3000, 2, 2)), axis=0) % 7 + rng.normal(size=(3000, 2, 2))
    np.save(tmp_path / "clip.npy", clip)
    options = ["--patch", 2, "--frames", 3, "--reduced", 5, "--keep-contrast"]
    out = example("slow_features", tmp_path / "clip.npy", "--intensity", "linear", *options)

    pairs = np.hstack([clip[:-1].reshape(-1, 4), clip[1:].reshape(-1, 4)])
    model = load_file(out / "model.safetensors")
    z = pairs - pairs.mean(axis=1, keepdims=True) - model["whitening_mean"]
    terms = PolynomialFeatures(2, include_bias=False).fit_transform(
        z @ model["whitening_filters"].T
    )
    steps = np.diff(terms, axis=0)
    items = np.vstack([terms[:-1], terms[1:]])
    expected = eigh(steps.T @ steps / len(steps), np.cov(items.T, bias=True))[0][:5]
    found = json.loads((out / "report.json").read_text())["slowness"]
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("independent_subspaces", ["--components", 10], "subspaces of 4 do not divide 10"),
        ("paired_energies", ["--components", 7], "there are 7"),
        ("topographic_ica", ["--rows", 3, "--columns", 4, "--components", 10], "holds 12 units"),
        ("quadratic_ica", ["--patch", 64], "8394752 terms"),
    ],
)
def test_sizes_that_do_not_fit_are_refused(example, name, options, words):
    assert words in example(name, *options, status=1)
