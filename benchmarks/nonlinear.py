"""Times quadratic, pooled and slow models beside their peers. docs/benchmarks.md has the method."""

import argparse
import importlib
import json
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from descent import OBJECTIVES, Floats, descend
from peers import score
from safetensors.numpy import load_file
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import PolynomialFeatures


@dataclass
class Bench:
    build: Path
    images: Path
    scratch: Path
    seed: int

    @property
    def file(self) -> Path:
        return self.scratch / "x.npy"

    def draw(self, patch: int, samples: int, *options: str) -> Floats:
        sizes = [f"--patch={patch}", f"--samples={samples}", *options]
        subprocess.check_call(
            [self.build / "benchmarks/driver", "draw", self.images, self.file, *sizes]
        )
        x: Floats = np.load(self.file)
        return x

    def striate(self, method: str, *options: str) -> dict[str, Any]:
        """The report of a fit to the file in a fresh process, and the model's arrays."""
        time.sleep(0.2)  # OpenBLAS's threads spin for a while after their last job
        model = self.scratch / "model.safetensors"
        command = [str(self.build / "benchmarks/nonlinear"), method, str(self.file), str(model)]
        fit = json.loads(subprocess.check_output([*command, f"--seed={self.seed}", *options]))
        return {**fit, **load_file(model)}

    def race(
        self,
        name: str,
        seconds: float,
        target: float,
        judge: Callable[[Floats], float],
        *options: str,
    ) -> None:
        """Times a whole fit, and one that is stopped when its filters reach the target."""
        whole = self.striate(name, *options)
        print(f"{name}: peer {seconds:.1f} s, objective {target:.5f}")
        print(
            f"{name}: striate {whole['seconds']:.1f} s, {whole['passes']:.0f} passes, objective "
            f"{judge(whole['filters']):.5f}, {whole['bytes'] / 1e9:.2f} GB: {whole['message']}",
            flush=True,
        )
        # The history tells where that is, once its objectives are those of all samples.
        history = whole["history"]
        goal = whole["objective"] + target - judge(whole["filters"])
        short = [samples < history[-1][2] or value > goal for _, _, samples, value in history]
        if short[-1]:
            print(f"{name}: striate did not reach that objective")
            return
        last_short = max((i + 1 for i, missed in enumerate(short) if missed), default=0)
        quick = self.striate(name, *options, f"--stop-after={last_short + 1}")
        print(
            f"{name}: striate {quick['seconds']:.2f} s, {quick['passes']:.0f} passes, objective "
            f"{judge(quick['filters']):.5f}; ratio {seconds / quick['seconds']:.1f}",
            flush=True,
        )


def pooled(bench: Bench, name: str) -> None:
    x = bench.draw(16, 50_000)

    def judge(filters: Floats) -> float:
        return OBJECTIVES[name]((x - x.mean(axis=0)) @ filters.T)[0]

    start = time.perf_counter()
    filters = descend(x, OBJECTIVES[name], 160, 1000, bench.seed)
    bench.race(name, time.perf_counter() - start, judge(filters), judge)


def quadratic(bench: Bench, name: str) -> None:
    x = bench.draw(9, 300_000, "--whitened")
    expand = PolynomialFeatures(2, include_bias=False).fit_transform

    def judge(filters: Floats) -> float:
        return score(np.vstack([expand(piece) @ filters.T for piece in np.split(x, 30)]))[0]

    start = time.perf_counter()
    ica = FastICA(400, whiten_solver="eigh", random_state=bench.seed).fit(expand(x))
    seconds = time.perf_counter() - start
    print(f"{name}: scikit-learn stopped after {ica.n_iter_} iterations")
    bench.race(name, seconds, judge(ica.components_), judge, "--components=400")


def wandering_window(file: Path, rng: np.random.Generator, frames: int) -> Floats:
    """A 16 by 16 window that drifts, turns and zooms over an image (Berkes & Wiskott 2005)."""
    ndimage = importlib.import_module("scipy.ndimage")
    raw = np.fromfile(file, ">u2").reshape(1024, 1536).reshape(512, 2, 768, 2).mean(axis=(1, 3))
    image = np.log(raw / raw.mean() + 0.01)[:, 1:-1]
    row, column, turn, zoom = np.cumsum(rng.normal(size=(4, frames, 1, 1)), axis=1)
    across = np.arange(16) - 7.5
    places = (across + 1j * across[:, None]) * np.exp(0.05j * turn + 0.2 * np.sin(0.1 * zoom))
    where = [256 + 1.5 * row + places.imag, 384 + 1.5 * column + places.real]
    window: Floats = ndimage.map_coordinates(image, where, order=1, mode="mirror")
    return window


def slow(bench: Bench, name: str) -> None:
    rng = np.random.default_rng(bench.seed)
    files = sorted(bench.images.glob("*.im[lc]"))
    frames = np.stack([wandering_window(files[i % len(files)], rng, 10_001) for i in range(10)])
    runs = np.stack([frames[:, :-1], frames[:, 1:]], axis=2).astype(np.float32)
    np.save(bench.file, runs)
    peer = ["/usr/bin/python3", "-B", str(Path(__file__).with_name("mdp_peer.py"))]
    theirs = json.loads(subprocess.check_output([*peer, str(bench.file), "50"]))
    ours = bench.striate(name, "--components=50")

    expand = PolynomialFeatures(2, include_bias=False).fit_transform
    cross = np.where(np.equal(*np.triu_indices(100)), 1, np.sqrt(2))
    filters = ours["filters"] * np.concatenate([np.ones(100), cross])
    z = (runs.reshape(10, -1, 512) - ours["whitening_mean"]) @ ours["whitening_filters"].T
    y = np.stack([expand(run) @ filters.T for run in z])
    slowness = (np.diff(y, axis=1) ** 2).mean(axis=(0, 1)) / y.var(axis=(0, 1))
    print(
        f"{name}: MDP {theirs['seconds']:.1f} s; striate {ours['seconds']:.1f} s and "
        f"{ours['bytes'] / 1e9:.2f} GB; ratio {theirs['seconds'] / ours['seconds']:.1f}; slowness "
        f"{slowness[0]:.4g} to {slowness[-1]:.4g}, at most "
        f"{np.abs(slowness / theirs['slowness'] - 1).max():.1e} of itself from MDP's"
    )


def main() -> None:
    workloads = {**dict.fromkeys(OBJECTIVES, pooled), "quadratic": quadratic, "slow": slow}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("images", type=Path, help="a folder of van Hateren images")
    parser.add_argument("--workloads", nargs="+", choices=workloads, default=list(workloads))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    warnings.filterwarnings("ignore", "There are some small singular values")
    with tempfile.TemporaryDirectory() as scratch:
        for name in args.workloads:
            workloads[name](Bench(args.build, args.images, Path(scratch), args.seed), name)


if __name__ == "__main__":
    main()
