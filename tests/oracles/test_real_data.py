"""Real files, against Pillow, NumPy and scikit-learn."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from sklearn.decomposition import FastICA
from test_recognition_examples import f_measure
from test_video import decode

DATA = Path(os.environ["STRIATE_DATA"])


def test_files_read_as_pillow_reads_them(probe):
    patterns = ["formats/pngsuite/*.png", "formats/tiff/*", "formats/pgm/*", "images/hyvarinen/*"]
    files = [file for pattern in patterns for file in DATA.glob(pattern)]
    assert len(files) > 180
    for file in files:
        image = Image.open(file)
        if image.mode.startswith("I"):
            expected, tolerance = np.asarray(image) / 65535, 1e-5
        else:
            expected = np.asarray(image.convert("RGBA"))[..., :3] @ [0.299, 0.587, 0.114] / 255
            tolerance = 1 / 255 if "16" in file.name else 1e-6  # Pillow keeps 8 bits of colour
        np.testing.assert_allclose(
            probe("image", file), expected, atol=tolerance, err_msg=file.name
        )


@pytest.mark.filterwarnings("ignore:There are some small singular values")
def test_the_main_job_does_as_well_as_scikit_learn_on_held_out_patches(example):
    folder = DATA / "images/vanhateren"
    out = example("ica", folder, "--patch", 16, "--samples", 100_000, "--components", 160)
    report = json.loads((out / "report.json").read_text())
    assert report["converged"]
    assert (report["intensity"], report["border"], report["downsample"]) == ("log", 2, 2)

    rng = np.random.default_rng(0)
    drawn = []
    for file in sorted(folder.iterdir()):
        raw = np.fromfile(file, ">u2").reshape(1024, 1536)[2:-2, 2:-2]
        reduced = raw.reshape(510, 2, 766, 2).mean(axis=(1, 3))
        windows = sliding_window_view(np.log(reduced / reduced.mean() + 0.01), (16, 16))
        y, x = (rng.integers(0, side, 15_000) for side in windows.shape[:2])
        drawn.append(windows[y, x].reshape(-1, 256))
    patches = rng.permutation(np.vstack(drawn))
    patches = (patches - patches.mean(axis=1, keepdims=True)).astype("f4")
    train, held_out = patches[:100_000], patches[100_000:]

    def objective(filters):
        y = (held_out @ filters.T).astype(float)
        return np.log(np.cosh((y - y.mean(axis=0)) / y.std(axis=0))).mean()

    ours = np.load(out / "filters.npy").reshape(160, 256)
    theirs = FastICA(160, whiten_solver="eigh", random_state=0).fit(train).components_
    assert objective(ours) <= objective(theirs) + 1e-3
    np.testing.assert_allclose((held_out @ ours.T).std(axis=0), 1, atol=0.06)


def test_a_large_jpeg_gives_no_block_artefacts(example, tmp_path):
    """The blocks of the compression give corners and horizontal or vertical lines."""
    raw = np.fromfile(min((DATA / "images/vanhateren").iterdir()), ">u2").reshape(1024, 1536)
    coded = 255 * np.clip(raw[:, 2:1367] / np.percentile(raw, 99.5), 0, 1) ** (1 / 2.2)
    photo = Image.fromarray(coded.astype("u1")).resize((4032, 3024))
    photo.save(tmp_path / "a.jpg", quality=50)
    photo.save(tmp_path / "a.png", compress_level=1)

    def obliqueness(name, *options):
        out = example("ica", tmp_path / name, "--patch", 12, "--samples", 40_000, *options)
        power = np.abs(np.fft.fft2(np.load(out / "filters.npy"), (25, 25))) ** 2
        angle = np.arctan2(*np.meshgrid(np.fft.fftfreq(25), np.fft.fftfreq(25)))
        return np.abs((power * np.sin(2 * angle)).sum(axis=(1, 2)) / power.sum(axis=(1, 2)))

    lossless = obliqueness("a.png").mean()
    assert lossless > 0.3
    assert obliqueness("a.jpg").mean() == pytest.approx(lossless, rel=0.1)
    assert np.mean(obliqueness("a.jpg", "--downsample", 1) > 0.4) < 0.1


def test_real_videos_read_as_ffmpeg_reads_them(probe):
    files = [*DATA.glob("formats/video/*"), *DATA.glob("formats/y4m/*"), DATA / "video/bikes.mkv"]
    assert len(files) == 6
    for file in files:
        clip = probe("video", file, 1, 0)
        assert np.abs(clip - decode(file, clip.shape)).max() < 1.01 / 255, file.name


def test_filters_of_real_video_move_faster_at_coarser_scales(example):
    clips = [DATA / "video/bikes.mkv", *sorted(DATA.glob("video/davis_b*"))]
    out = example(
        "spatiotemporal_ica",
        *clips,
        "--cuts",
        DATA / "video/index.tsv",
        "--block",
        6,
        "--samples",
        40_000,
    )
    report = json.loads((out / "report.json").read_text())
    assert report["converged"]
    assert report["files"][0]["cuts"] == [30, 76, 137, 187, 242]
    here = {name: row["here"]["value"] for name, row in report["statistics"].items()}
    assert here["log spatial frequency against log velocity, r: filters"] < -0.3
    assert here["median filter ÷ basis frequency: spatial"] > 1.3


@pytest.mark.parametrize(
    ("name", "folder", "options", "words"),
    [
        ("colour_ica", "images/kyoto", ["--patch", 8], ["blue", "red", "light"]),
        (
            "quadratic_ica",
            "images/vanhateren",
            ["--patch", 7, "--components", 200],
            ["dominate", "opposite", "corners"],
        ),
        ("paired_energies", "images/vanhateren", ["--patch", 10], ["orientation", "conjunctions"]),
        ("topographic_ica", "images/vanhateren", ["--patch", 12], ["orientation", "phase"]),
        ("slow_features", "video", ["--patch", 10, "--reduced", 30], ["phase-invariant"]),
    ],
)
def test_real_data_bears_out_the_sources(example, name, folder, options, words):
    out = example(name, DATA / folder, "--samples", 30_000, *options)
    claims = json.loads((out / "report.json").read_text())["claims"]
    for word in words:
        assert [claim["holds"] for text, claim in claims.items() if word in text] == [True], word


def test_photographs_have_the_known_statistics(example):
    report = json.loads(
        (example("statistics", DATA / "images/vanhateren") / "report.json").read_text()
    )
    assert report["spectrum_exponent"] == pytest.approx(2, abs=0.2)
    assert all(claim["holds"] for claim in report["claims"].values())


def test_words_emerge_from_alice(example):
    report = json.loads(
        (example("words", DATA / "signals/alice29.txt") / "report.json").read_text()
    )
    assert report["bits_per_letter"] < 2.5
    assert min(report["precision"], report["recall"]) > 0.7


def test_cars_are_found_in_the_test_scenes(example):
    cars = DATA / "objects/uiuc_cars"
    out = example("detect", "--train", cars / "TrainImages", "--test", cars / "TestImages")
    assert f_measure(out / "foundLocations.txt", cars / "trueLocations.txt", 40, 100) >= 0.95
