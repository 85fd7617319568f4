"""The examples that measure images, video and text, with NumPy and SciPy as the oracles."""

import csv

import numpy as np
import pytest
from PIL import Image
from scipy import stats
from test_nonlinear_examples import claims
from test_sparse_examples import report_of


def noise(shape, exponent, seed=0):
    white = np.random.default_rng(seed).normal(size=shape)
    f = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1]))
    f[0, 0] = np.inf
    x = np.fft.ifft2(np.fft.fft2(white) * f ** (-exponent / 2)).real
    return x / x.std()


def rows(file):
    with file.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def test_an_array_gives_its_planted_exponent(example, tmp_path):
    x = noise((509, 641), 2.4)
    np.save(tmp_path / "x.npy", np.asfortranarray(x.astype(">f8")))
    out = example("statistics", tmp_path / "x.npy")
    report = report_of(out)
    assert report["spectrum_exponent"] == pytest.approx(2.4, abs=0.05)
    measured = report["first_order"]["intensity"]
    assert measured["kurtosis"]["value"] == pytest.approx(stats.kurtosis(x, None, False), rel=1e-5)
    assert measured["spread"]["value"] == pytest.approx(2 * stats.iqr(x) / np.ptp(x), rel=1e-5)
    entropy = stats.entropy(np.histogram(x, 256)[0], base=2)
    assert measured["entropy (bits)"]["value"] == pytest.approx(entropy, rel=1e-4)
    assert claims(out)["band-pass responses are sparse"] is False


def test_a_folder_of_odd_images_gives_no_nan(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "=photos"
    folder.mkdir()
    for name, shape in {'a,"b".png': (131, 97), "b.png": (70, 211), "c.png": (1, 5)}.items():
        Image.fromarray((128 + 25 * noise(shape, 2)).astype(np.uint8)).save(folder / name)
    Image.new("L", (90, 80)).save(folder / "black.png")
    Image.new("L", (80, 90), 77).save(folder / "grey.png")
    out = example("statistics", "=photos", "--intensity", "log")
    table = rows(out / "images.csv")
    assert table[0]["image"] == '\'=photos/a,"b".png'
    assert [bool(row["exponent"]) for row in table] == [True, True, False, False, False]
    assert report_of(out)["spectrum_exponent"] == pytest.approx(2, abs=0.2)
    example("luminance_contrast", "=photos", "--radius", 4, "--patch", 8, "--samples", 5000)
    for file in out.glob("*.csv"):
        assert not {"nan", "-nan", "inf"} & {cell for row in rows(file) for cell in row.values()}
    for name in ("black.png", "c.png"):
        assert "flat, or too small" in example("statistics", folder / name, status=1)
    np.save("cube.npy", np.ones((3, 4, 5)))
    assert "cube.npy: a grey image has 2 axes" in example("statistics", "cube.npy", status=1)


def test_dead_leaves_are_sparse_and_dependent(example):
    out = example("statistics")
    assert all(claims(out).values())
    for chart in out.glob("*.svg"):
        assert rows(chart.with_suffix(".csv"))


def test_luminances_predict_contrast_except_in_noise(example):
    report = report_of(example("luminance_contrast", "--patch", 8, "--samples", 20000))
    r2 = {k: {c: v["value"] for c, v in row.items()} for k, row in report["prediction"].items()}
    assert r2["images"]["nine sites"] > r2["images"]["one site"] + 0.2
    assert r2["white noise"]["nine sites"] == pytest.approx(r2["white noise"]["one site"], abs=0.02)
    assert all(abs(row["shuffled"]) < 0.02 for row in r2.values())


def test_gaussian_noise_supports_no_claim(example, tmp_path):
    (tmp_path / "in").mkdir()
    for i in range(5):
        x = np.clip(128 + 30 * noise((300, 300), 2, i), 0, 255)
        Image.fromarray(x.astype(np.uint8)).save(tmp_path / f"in/{i}.png")
    Image.new("L", (300, 300)).save(tmp_path / "in/last.png")
    report = report_of(example("luminance_contrast", tmp_path / "in", "--samples", 10000))
    assert (
        report["claims"]["contrast is predictable from neighbouring luminances"]["holds"] is False
    )
    assert report["claims"]["ICA joins luminance and contrast"]["holds"] is False


def test_moving_leaves_are_not_separable(example, tmp_path):
    out = example("video_spectrum", "--samples", 200)
    assert all(claims(out).values())
    np.save(tmp_path / "one.npy", np.ones((1, 70, 70)))
    np.save(tmp_path / "black.npy", np.zeros((40, 70, 70)))
    assert "no shot holds" in example("video_spectrum", tmp_path / "one.npy", status=1)
    assert "it is flat" in example("video_spectrum", tmp_path / "black.npy", status=1)


def test_two_equally_likely_words_cost_half_a_bit_a_letter(example, tmp_path):
    words = np.random.default_rng(0).choice(["aB", "çd"], 4000)
    (tmp_path / "t.txt").write_text("\ufeff" + ",\r\n".join(words), encoding="utf-8")
    out = example("words", tmp_path / "t.txt")
    report = report_of(out)
    assert (out / "words.txt").read_text(encoding="utf-8").split() == [w.lower() for w in words]
    assert float(rows(out / "stages.csv")[0]["y"]) == pytest.approx(2, abs=0.01)
    assert report["bits_per_letter"] == pytest.approx(0.5, abs=0.01)
    assert report["precision"] == report["recall"] == 1
    for encoding in ("latin-1", "utf-16"):
        (tmp_path / "t.txt").write_text("façade " * 9, encoding=encoding)
        assert "t.txt: it is not UTF-8" in example("words", tmp_path / "t.txt", status=1)


def test_the_built_in_words_come_back(example):
    report = report_of(example("words"))
    assert min(report["precision"], report["recall"]) > 0.95
