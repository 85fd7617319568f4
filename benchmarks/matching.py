"""Times the matching of fragments beside OpenCV. docs/benchmarks.md has the method."""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from peers import Floats

cv2: Any = importlib.import_module("cv2")


def match(scene: Floats, fragments: list[Floats]) -> list[Floats]:
    return [cv2.matchTemplate(scene, one, cv2.TM_CCOEFF_NORMED) for one in fragments]


def exact(scene: Floats, fragment: Floats, where: Any) -> Any:
    """Pearson's r in double at some places, and 0 for a flat window."""
    windows = sliding_window_view(scene, fragment.shape)[where].astype(np.float64)
    windows -= windows.mean(axis=(1, 2), keepdims=True)
    lengths = np.sqrt((windows**2).sum(axis=(1, 2)))
    return (windows * fragment).sum(axis=(1, 2)) / np.maximum(lengths, 1e-30)


def compare(scenes: list[Floats], fragments: list[Floats], folder: Path) -> None:
    """Where the two differ, a sum in double says which is right."""
    count, differing, ours_off, theirs_off = 0, 0, 0.0, 0.0
    for i in range(0, len(scenes), 10):
        flat = np.load(folder / f"maps-{i}.npy")
        for fragment, theirs in zip(fragments, match(scenes[i], fragments), strict=True):
            ours, flat = flat[: theirs.size].reshape(theirs.shape), flat[theirs.size :]
            where = np.nonzero(np.abs(ours - theirs) > 1e-3)
            truth = exact(scenes[i], fragment, where)
            count, differing = count + theirs.size, differing + len(truth)
            ours_off = max(ours_off, np.abs(ours[where] - truth).max(initial=0))
            theirs_off = max(theirs_off, np.abs(theirs[where] - truth).max(initial=0))
    print(f"{differing} of {count} scores differ by more than 1e-3")
    print(f"there, striate is off by up to {ours_off:.1e}, and OpenCV by {theirs_off:.1e}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cars", type=Path, help="the folder of the UIUC car set")
    arguments = parser.parse_args()
    threads = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
    files = sorted(arguments.cars.glob("TestImages/*.pgm"), key=lambda f: int(f.stem.split("-")[1]))
    scenes = [cv2.imread(str(f), cv2.IMREAD_GRAYSCALE).astype(np.float32) for f in files]
    with tempfile.TemporaryDirectory() as folder:
        program = arguments.build / "benchmarks/matching"
        report = json.loads(subprocess.check_output([program, arguments.cars, folder]))
        fragments = [np.load(Path(folder, f"fragment-{k}.npy")) for k in range(200)]
        ours = statistics.median(report["matching"])
        print(f"matching: striate {ours:.3g} s")
        with ThreadPoolExecutor(threads) as pool:
            for across in (False, True):
                cv2.setNumThreads(1 if across else threads)
                mapper: Any = pool.map if across else map
                start = time.perf_counter()
                list(mapper(lambda scene: len(match(scene, fragments)), scenes))
                seconds = time.perf_counter() - start
                way = "across scenes" if across else "within calls"
                print(f"OpenCV with threads {way}: {seconds:.3g} s, ratio {seconds / ours:.1f}")
        compare(scenes, fragments, Path(folder))
    for count in (1000, 10000):
        print(f"selection from {count}: {statistics.median(report[f'selection {count}']):.3g} s")
    short, long = (size / 1e6 for size in report["online_bytes"])
    print(f"online selection's peak: {short:.1f} MB after 1,000 images, {long:.1f} after 10,000")


if __name__ == "__main__":
    main()
