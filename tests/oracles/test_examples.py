"""The examples, as their users see them."""

import json
import zlib

import numpy as np
import pytest
from PIL import Image
from safetensors import safe_open


def report(out):
    return json.loads((out / "report.json").read_text())


def test_ica_writes_arrays_pictures_and_a_model_that_others_open(example):
    out = example("ica", "--patch", 6, "--samples", 8000, "--components", 20)
    assert report(out)["converged"]
    filters, basis = (np.load(out / f"{name}.npy") for name in ("filters", "basis"))
    assert filters.shape == basis.shape == (20, 6, 6)
    np.testing.assert_allclose(np.einsum("iyx,jyx->ij", filters, basis), np.eye(20), atol=1e-4)
    for name in ("basis.png", "filters.png"):
        assert Image.open(out / name).size == (102, 82)
        assert f'src="{name}"' in (out / "index.html").read_text()
    assert not list(out.glob(".*"))

    with safe_open(out / "model.safetensors", "np") as model:
        strings = model.metadata()
        arrays = {name: model.get_tensor(name) for name in sorted(model.keys())}
    np.testing.assert_array_equal(arrays["filters"], filters.reshape(20, 36))
    checksum = int(strings.pop("checksum"))
    content = "".join(f"{name}={strings[name]}\n" for name in sorted(strings)).encode()
    for name, array in arrays.items():
        content += f"{name}=F32,{','.join(map(str, array.shape))}\n".encode() + array.tobytes()
    assert zlib.crc32(content) == checksum


@pytest.mark.parametrize(("dtype", "offset"), [("f4", 0), ("f8", 1e9), ("i2", 0)])
def test_separate_recovers_planted_sources(example, tmp_path, dtype, offset):
    rng = np.random.default_rng(0)
    sources = np.hstack([rng.laplace(size=(9000, 2)), rng.uniform(-2, 2, (9000, 2))])
    x = np.asfortranarray(100 * sources @ rng.normal(size=(4, 4)) + offset, dtype)
    np.save(tmp_path / "x.npy", x)
    out = example("separate", tmp_path / "x.npy")
    found = np.load(out / "sources.npy")
    assert np.abs(np.corrcoef(sources.T, found.T)[:4, 4:]).max(axis=1).min() > 0.998
    np.testing.assert_allclose(found @ np.load(out / "basis.npy"), x - x.mean(axis=0), atol=0.01)


def test_a_fit_that_stops_early_says_so(example):
    assert report(example("separate"))["converged"]
    for iterations in (0, 1):
        assert not report(example("separate", "--max-iterations", iterations))["converged"]


def test_one_channel_is_its_own_source(example, tmp_path):
    np.save(tmp_path / "x.npy", np.random.default_rng(0).laplace(size=(500, 1)))
    assert np.load(example("separate", tmp_path / "x.npy") / "sources.npy").std() == pytest.approx(
        1
    )


def test_file_names_stay_text(example, tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (40, 40), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "<b>'$(x)\udcff.png")
    out = example("ica", tmp_path, "--patch", 3)
    assert "<b>" not in (out / "index.html").read_text()
    assert "<b>'$(x)" in report(out)["files"][0]["name"]
    assert report(out)["samples"] == 38 * 38
    # The results now lie among the inputs, and are not taken for more of them.
    assert len(report(example("ica", tmp_path, "--patch", 3))["files"]) == 1


def test_bad_input_names_its_cause_and_leaves_results_alone(example, tmp_path):
    out = example("separate")
    before = {file.name: file.read_bytes() for file in out.iterdir()}
    x = np.random.default_rng(0).normal(size=(50, 3))
    x[7, 2] = np.nan
    for name, array in {"nan": x, "wide": x.T, "vector": x[:, 0], "flat": np.ones((9, 2))}.items():
        np.save(tmp_path / name, array)
    (tmp_path / "broken.png").write_bytes(b"\x89PNG")
    for cause, *line in [
        ("row 7, column 2", "separate", tmp_path / "nan.npy"),
        ("Transpose", "separate", tmp_path / "wide.npy"),
        ("2 axes", "separate", tmp_path / "vector.npy"),
        ("all the same", "separate", tmp_path / "flat.npy"),
        ("missing.npy", "separate", tmp_path / "missing.npy"),
        ("--seed", "separate", "--seed", -1),
        ("--colour", "ica", "--colour"),
        ("broken.png", "ica", tmp_path),
        ("rank 15", "ica", "--patch", 4, "--components", 16),
        ("'gamma'", "ica", "--intensity", "gamma"),
    ]:
        assert cause in example(*line, status=1)
    assert {file.name: file.read_bytes() for file in out.iterdir()} == before


def test_hundreds_of_sources_survive_the_passes_in_8_bits(example, tmp_path):
    rng = np.random.default_rng(0)
    sources = np.hstack([rng.laplace(size=(120_000, 380)), rng.uniform(-2, 2, (120_000, 10))])
    sources[77, 5] = 300  # it sets the step of a whole tile
    np.save(tmp_path / "x.npy", (sources @ rng.normal(size=(390, 390))).astype("f4"))
    out = example("separate", tmp_path / "x.npy")
    assert report(out)["converged"]
    match = sources.T @ np.load(out / "sources.npy") / len(sources) / sources.std(axis=0)[:, None]
    assert np.abs(match).max(axis=1).min() > 0.98
