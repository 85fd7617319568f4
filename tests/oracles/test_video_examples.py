"""The examples that learn from video, and that measure filters."""

import csv
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from test_video import encode


def report(out):
    return json.loads((out / "report.json").read_text())


def pictures(out):
    """Opens every picture on the page, and returns their names."""
    names = re.findall(r'src="([^"]+)"', (out / "index.html").read_text())
    for name in names:
        if name.endswith(".svg"):
            assert len(list(ElementTree.parse(out / name).iter())) > 50
        else:
            assert np.ptp(Image.open(out / name).convert("L")) > 100
    return set(names)


@pytest.fixture
def clips(tmp_path):
    folder = tmp_path / "clips"
    folder.mkdir()
    noise = np.random.default_rng(0).laplace(128, 15, (2, 20, 12, 12)).clip(0, 255).astype(np.uint8)
    encode(folder / "one.mkv", noise[0], "-c:v", "ffv1")
    encode(
        folder / "two.mkv", noise[1], "-c:v", "ffv1", "-vf", "setpts=N/50/TB,settb=1/50", "-r", 50
    )
    return folder


def test_spatiotemporal_ica_draws_the_papers_figures(example):
    out = example("spatiotemporal_ica", "--block", 5, "--samples", 20_000)
    assert report(out)["converged"]
    filters, basis = (np.load(out / f"{name}.npy") for name in ("filters", "basis"))
    assert filters.shape == basis.shape == (125, 5, 5, 5)
    np.testing.assert_allclose(np.einsum("ityx,jtyx->ij", filters, basis), np.eye(125), atol=1e-3)
    assert pictures(out) >= {
        "basis.gif",
        "filters.gif",
        "figure_2a.png",
        "figure_2b-e.png",
        "figure_3ab.svg",
        "figure_3cd.svg",
        "figure_3ef.svg",
    }

    # A statistic in the report is that of the table, without its empty cells.
    table = np.genfromtxt(out / "filters.csv", delimiter=",", names=True)
    moving = table[table["velocity"] > 0]
    r = np.corrcoef(np.log(moving["spatial_frequency"]), np.log(moving["velocity"]))[0, 1]
    row = report(out)["statistics"]["log spatial frequency against log velocity, r: filters"]
    assert row["here"] == {"value": pytest.approx(r, abs=1e-4), "count": len(moving)}


def test_the_papers_recipe_searches_the_whole_space(example, clips):
    found = report(example("spatiotemporal_ica", clips, "--block", 3, "--paper", "--components", 4))
    assert (found["components"], found["dimensions"], found["intensity"]) == (4, 27, "log")
    assert found["frame_rates_differ"]
    assert "from 25 to 50" in found["notes"][-1]


@pytest.mark.parametrize(
    "text",
    [
        "clip\tframes\tlikely_cuts_first_frame\tnote\none\t20\t5,11\ta, b\ntwo\t20\t\t\n",
        '\ufeffMy cuts\r\n\r\nCuts,File\r\n"5, 11",one.mkv\r\n,\r\n',
        "clip;cuts\nclips/one;11 5",
        "clip,cuts\none,5,11\n",
        "filename,cuts\none,5.0;11\n",
        "one\t5\none\t11\n",
    ],
)
def test_cuts_as_people_write_them(example, clips, text):
    (clips / "cuts.txt").write_text(text)
    found = report(
        example(
            "spatiotemporal_ica",
            clips,
            "--block",
            3,
            "--cuts",
            clips / "cuts.txt",
            "--max-iterations",
            1,
        )
    )
    assert [file["blocks"] for file in found["files"]] == [14 * 100, 18 * 100]


def test_bad_video_input_names_its_cause(example, clips, tmp_path):
    for cause, text in [
        ("'5.5'", "one\t5.5"),
        ("none of the clips", "three\t5"),
        ("several headings", "clip,n_cuts,cuts\none,1,5"),
        ("20 frames", "one\t21"),
    ]:
        (tmp_path / "cuts.tsv").write_text(text)
        assert cause in example(
            "spatiotemporal_ica", clips, "--block", 3, "--cuts", tmp_path / "cuts.tsv", status=1
        )
    np.save(tmp_path / "flat.npy", np.ones((9, 9)))
    for cause, *line in [
        ("20 frames of 12 × 12", "spatiotemporal_ica", clips, "--block", 13),
        ("flat.npy: a clip has 3 axes", "spatiotemporal_ica", tmp_path / "flat.npy"),
        ("missing.mp4", "spatiotemporal_ica", tmp_path / "missing.mp4"),
        ("--shape", "measure_filters", tmp_path / "flat.npy"),
        ("has 8", "measure_filters", "--shape", "2,4", tmp_path / "flat.npy"),
        ("orivar", "measure_filters", "--macaque", tmp_path / "cuts.tsv"),
    ]:
        assert cause in example(*line, status=1)
    assert not (tmp_path / "out/report.json").exists()


def test_results_among_the_clips_are_not_taken_for_more(example, clips, tmp_path):
    for _ in range(2):
        found = report(example("spatiotemporal_ica", tmp_path, "--block", 3, "--max-iterations", 1))
        assert [file["name"] for file in found["files"]] == [
            str(clips / "one.mkv"),
            str(clips / "two.mkv"),
        ]


def test_the_controls_run_and_one_velocity_comes_back(example):
    out = example("video_controls", "--block", 4, "--samples", 8000, "--recover", 12)
    assert report(out)["one_velocity"]["filters"] == pytest.approx({"right": 1, "up": 0}, abs=0.01)
    counts = {name: cell["value"] for name, cell in report(out)["statistics"]["components"].items()}
    assert counts == {
        "video": 64,
        "resampled": 64,
        "averaged": 64,
        "frames": 16,
        "one_velocity": 28,
        "many_speeds": 64,
        "deflation": 12,
    }
    assert len(report(out)["leaves"]) == 4
    assert len(pictures(out)) == 14


def test_measure_filters_reads_flat_rows_and_compares_with_cells(example, tmp_path):
    y, x = np.mgrid[-10:11, -12:13]
    stripes = np.exp(-(x**2 + y**2) / 18) * np.cos(2 * np.pi * 0.25 * y)
    np.save(tmp_path / "bank.npy", np.asfortranarray([stripes.ravel(), 0 * stripes.ravel()]))
    (tmp_path / "cells.csv").write_text(
        "bw,orivar,maxdc,maxfirst\n20,.5,1,2\n180,.9,1,2\n70,.1,2,1\n"
    )
    out = example(
        "measure_filters",
        "--shape",
        "21,25",
        tmp_path / "bank.npy",
        "--macaque",
        tmp_path / "cells.csv",
    )
    first, second = csv.DictReader((out / "measures.csv").read_text().splitlines())
    assert float(first["orientation"]) == pytest.approx(90, abs=0.01)
    assert float(first["gabor_sigma_along"]) == pytest.approx(3, abs=0.01)
    assert (first["velocity"], second["spatial_frequency"]) == ("", "")
    assert report(out)["without_spatial_frequency"] == 1
    half_width = np.degrees(np.arccos(1 - np.log(2) / 2 / (2 * np.pi * 0.75) ** 2))
    assert report(out)["macaque"]["half-width at 1/√2, degrees"] == {
        "filters": {"value": pytest.approx(half_width, abs=0.02), "count": 1},
        "simple cells": {"value": 20, "count": 1},
    }
    assert pictures(out) >= {"tiling.svg", "bandwidths.svg", "macaque.svg"}
    medians = report(example("measure_filters"))["medians"]
    assert medians["orientation_bandwidth"]["units"]["value"] == pytest.approx(36.9, abs=0.3)
