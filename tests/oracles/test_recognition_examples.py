"""The examples of recognition, on their built-in objects and on folders as users have them."""

import re

import numpy as np
import pytest
from PIL import Image
from safetensors.numpy import load_file
from test_sparse_examples import report_of

FEW = ("--fragments", 30, "--candidates", 300)


def column(report, table, name):
    return {row: cells[name]["value"] for row, cells in report[table].items()}


def f_measure(found_file, truth_file, height, width):
    """The rule in the UIUC set's README."""

    def read(file):
        lines = file.read_text(encoding="utf-8-sig").strip().splitlines()
        return [[tuple(map(int, p)) for p in re.findall(r"(-?\d+),(-?\d+)", s)] for s in lines]

    found, truth = read(found_file), read(truth_file)
    total, right = sum(map(len, found + truth)), 0
    for windows, objects in zip(found, truth, strict=True):
        for y, x in windows:
            near = [o for o in objects if np.hypot((y - o[0]) / height, (x - o[1]) / width) <= 0.25]
            if near:
                objects.remove(near[0])
                right += 1
    return 2 * right / total


def test_fragments_beat_pixels_on_the_built_in_objects(example):
    out = example("fragments", *FEW)
    right = column(report_of(out), "accuracy", "accuracy")
    assert right["fragments, SVM"] > max(0.8, right["pixels, SVM"])
    assert load_file(out / "model.safetensors")["fragments"].shape == (60, 8)


def test_priming_saves_tests(example):
    report = report_of(example("priming", *FEW, "--folds", 2))
    right, saved = column(report, "priming", "accuracy"), column(report, "priming", "tests saved")
    assert saved["blur variance 1"] > 0.1
    assert right["blur variance 1"] > right["no priming"] - 0.03


def test_online_selection_nears_the_batch(example):
    right = column(report_of(example("online_selection", "--folds", 3)), "accuracy", "accuracy")
    assert min(right["Bayesian"], right["heuristic"]) > right["batch"] - 0.1


def test_gist_tells_kinds_of_leaves(example):
    report = report_of(example("gist", "--folds", 2))
    right, alike = column(report, "accuracy", "accuracy"), column(report, "agreement", "mean")
    assert right["histograms, SVM"] > right["pixels, SVM"] + 0.3
    assert alike["independent"] > alike["random"] + 0.1


def test_the_built_in_objects_are_detected(example):
    assert report_of(example("detect", "--candidates", 500))["f_measure"] > 0.7


def test_a_users_folders_are_learned_and_searched(example, tmp_path):
    rng = np.random.default_rng(0)
    thing = np.kron(rng.normal(size=(4, 6)), np.ones((4, 4)))

    def save(name, x):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.clip(128 + 30 * x, 0, 255).astype(np.uint8)).save(tmp_path / name)

    for i in range(30):
        save(f"crops/<thing>/{i // 3}-{i}.PNG", thing + rng.normal(size=thing.shape) / 2)
        save(f"crops/background/{i // 3}-{i}.png", rng.normal(size=(16 + i % 7 // 6, 24)))
    for n in range(12):
        scene = rng.normal(size=(40, 70)) / 2
        scene[n : n + 16, 3 * n : 3 * n + 24] += thing
        save(f"scenes/test-{n}.pgm", scene)
    truth = tmp_path / "trueLocations.txt"
    truth.write_text("".join(f"{n}: ({n},{3 * n})\r\n" for n in range(12)), encoding="utf-8-sig")
    search = ("--train", tmp_path / "crops", "--test", tmp_path / "scenes", *FEW)
    out = example("detect", *search)
    measured = f_measure(out / "foundLocations.txt", truth, 16, 24)
    assert report_of(out)["f_measure"] == pytest.approx(measured)
    assert measured > 0.9

    example("fragments", tmp_path / "crops", "--group-by", "-", *FEW)
    assert column(report_of(out), "accuracy", "accuracy")["fragments, SVM"] == 1
    assert "<thing>" not in (out / "index.html").read_text()
    assert "group nothing" in example("fragments", tmp_path / "crops", "--group-by", "_", status=1)
    for file in (tmp_path / "crops/background").iterdir():
        save(file, rng.normal(size=(60, 90)))
    assert report_of(example("detect", *search))["f_measure"] > 0.9
    save("scenes/overview.png", thing)
    assert "overview.png: it has no number" in example("detect", *search, status=1)
    (tmp_path / "scenes/overview.png").unlink()
    truth.write_text("0: (1;2)\n")
    assert "line 1 is not" in example("detect", *search, status=1)
    save("crops/rare/0.png", thing)
    assert "'rare' has 1 images" in example("fragments", tmp_path / "crops", status=1)
