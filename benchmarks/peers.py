"""Times striate beside scikit-learn and Picard on the same patches, and prints the ratios.

Libraries mean different things by a tolerance, so every result is scored here, from its filters.
docs/benchmarks.md defines the figures.
"""

import argparse
import bisect
import importlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import FastICA
from sklearn.exceptions import ConvergenceWarning

Floats = NDArray[np.floating[Any]]

TOLERANCE = 1e-4
WORKLOADS = {"small": (8, 20_000, 63), "medium": (16, 100_000, 160)}  # patch, samples, components


def score(responses: Floats) -> tuple[float, float]:
    """The objective, mean log cosh y, and the gradient of N by k responses."""
    mean = responses.mean(axis=0, dtype=np.float64)
    pieces = np.array_split(responses, len(responses) // 20_000 + 1)
    deviation = np.sqrt(sum(((piece - mean) ** 2).sum(axis=0) for piece in pieces) / len(responses))
    objective, curvature, g = 0.0, np.zeros_like(mean), np.zeros((len(mean), len(mean)))
    for piece in pieces:
        y = (piece - mean) / deviation
        t = np.tanh(y)
        objective += float((np.abs(y) - np.log1p(np.abs(t))).sum())
        curvature += (1 - t * t).sum(axis=0)
        g += t.T @ y
    g *= np.sign(curvature - np.diag(g))[:, None] / len(responses)
    return objective / responses.size, float(np.abs(g - g.T).max() / 2)


@dataclass
class Run:
    """One timed fit."""

    name: str
    seconds: float
    iterations: int
    filters: Floats
    extra_bytes: float = 0
    backend: str = ""


@dataclass
class Contest:
    """One workload and one seed."""

    driver: Path
    file: Path
    x: Floats
    components: int
    seed: int

    def score(self, run: Run) -> tuple[float, float]:
        return score(self.x @ run.filters.T)

    def show(self, run: Run) -> Run:
        objective, gradient = self.score(run)
        print(
            f"  {run.name:34}{run.seconds:8.3f} s {run.iterations:5} iterations"
            f"  objective {objective:.5f}  gradient {gradient:.1e}",
            flush=True,
        )
        return run

    def striate(self, name: str, *options: str) -> Run:
        time.sleep(0.2)  # OpenBLAS's threads spin for a while after their last job
        out = self.file.with_name("filters.npy")
        sizes = [f"--components={self.components}", f"--seed={self.seed}"]
        command = [str(self.driver), "fit", str(self.file), str(out), *sizes, *options]
        fit = json.loads(subprocess.check_output(command))
        filters = np.load(out)
        return Run(name, fit["seconds"], fit["iterations"], filters, fit["bytes"], fit["backend"])

    def striate_until(self, objective: float, most: int) -> Run:
        """A whole fit, with the fewest iterations that reach the objective on all samples."""

        def capped(iterations: int) -> Run:
            return self.striate("striate, to that objective", f"--max-iterations={iterations}")

        def reaches(iterations: int) -> bool:
            return self.score(capped(iterations))[0] <= objective

        return capped(bisect.bisect_left(range(most), True, key=reaches))

    def sklearn(self, name: str, **options: Any) -> Run:
        ica = FastICA(self.components, whiten_solver="eigh", random_state=self.seed, **options)
        start = time.perf_counter()
        ica.fit(self.x)
        return Run(name, time.perf_counter() - start, ica.n_iter_, ica.components_)

    def sklearn_converged(self, most: int) -> Run | None:
        """Watches an untimed fit through its nonlinearity, then times one that stops there."""
        steps = 0

        def watch(y: Floats) -> tuple[Floats, Floats]:
            nonlocal steps
            if steps % 10 == 0 and score(y.T)[1] <= TOLERANCE:
                raise StopIteration
            steps += 1
            t = np.tanh(y)
            return t, 1 - np.einsum("ij,ij->i", t, t) / y.shape[1]

        try:
            self.sklearn("", fun=watch, tol=0, max_iter=most)
        except StopIteration:
            return self.sklearn("scikit-learn, to gradient 1e-4", tol=0, max_iter=steps)
        print(f"  scikit-learn is not at gradient 1e-4 after {most} iterations, Picard-O's time")
        return None

    def picard(self) -> Run:
        sys.modules["numexpr"] = None  # type: ignore[assignment]  # Picard is slower with it
        picard = importlib.import_module("picard").picard
        noise = np.random.default_rng(self.seed).normal(size=(self.components,) * 2)
        w = np.linalg.qr(noise)[0].astype(np.float32)
        start = time.perf_counter()
        whitener, unmixing, _, steps = picard(
            self.x.T,
            n_components=self.components,
            w_init=w,
            tol=TOLERANCE,
            max_iter=10_000,
            return_n_iter=True,
        )
        seconds = time.perf_counter() - start
        return Run("Picard-O, to gradient 1e-4", seconds, steps, unmixing @ whitener)

    def iteration_times(self) -> list[float]:
        """Of scikit-learn, FixedPoint, and FixedPoint in float, from fits of 10 and 50."""

        def fixed_point(iterations: int, *options: str) -> Run:
            return self.striate("", "--fixed-point", f"--max-iterations={iterations}", *options)

        pairs = [
            [self.sklearn("", tol=0, max_iter=n) for n in (10, 50)],
            [fixed_point(n) for n in (10, 50)],
            [fixed_point(n, "--no-bfloat16") for n in (10, 50)],
        ]
        times = [(b.seconds - a.seconds) / (b.iterations - a.iterations) for a, b in pairs]
        theirs, ours, in_float = (f"{1e3 * seconds:.1f} ms" for seconds in times)
        print(f"  one iteration: scikit-learn {theirs}, FixedPoint {ours}, in float {in_float}")
        return times

    def figures(self, held_out: Floats, converge_peers: bool) -> dict[str, float]:
        ours = self.show(self.striate("striate, to gradient 1e-4"))
        default = self.show(self.sklearn("scikit-learn, default stop"))
        target = self.score(default)[0]
        quick = self.show(self.striate_until(target, ours.iterations))
        theirs_each, ours_each, in_float = self.iteration_times()
        print(f"  striate ran on: {ours.backend}")
        # A ratio is 0 if striate did not get there.
        figures = {
            "quick ratio": default.seconds / quick.seconds * (self.score(quick)[0] <= target),
            "iteration ratio": theirs_each / ours_each,
            "iteration ratio without bfloat16": theirs_each / in_float,
            "held-out objective, ours - scikit-learn's": score(held_out @ ours.filters.T)[0]
            - score(held_out @ default.filters.T)[0],
            "extra memory / whitened data": ours.extra_bytes / (4 * len(self.x) * self.components),
        }
        if converge_peers:
            peer = self.show(self.picard())
            if other := self.sklearn_converged(int(peer.seconds / theirs_each) + 1):
                peer = min(peer, self.show(other), key=lambda run: run.seconds)
            objective, gradient = self.score(ours)
            there = gradient <= TOLERANCE and objective <= self.score(peer)[0] + 3e-4
            figures["converged ratio"] = peer.seconds / ours.seconds * there
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path)
    parser.add_argument("images", type=Path, help="a folder of van Hateren images")
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="do not wait for peers to converge")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    warnings.filterwarnings("ignore", "There are some small singular values")

    summary = []
    with tempfile.TemporaryDirectory() as folder:
        for name in args.workloads:
            patch, samples, components = WORKLOADS[name]
            files = [Path(folder, "train.npy"), Path(folder, "held-out.npy")]
            for seed, file in enumerate(files):
                sizes = [f"--patch={patch}", f"--samples={samples}", f"--seed={seed}"]
                subprocess.check_call([args.driver, "draw", args.images, file, *sizes])
            x, held_out = (np.load(file) for file in files)
            results = []
            for seed in range(args.seeds):
                print(f"{name}, seed {seed}")
                contest = Contest(args.driver, files[0], x, components, seed)
                results.append(contest.figures(held_out, not args.quick))
            for figure in results[0]:
                values = [result[figure] for result in results]
                each = ", ".join(f"{value:.3g}" for value in values)
                summary.append(f"{name:8}{figure:44}{statistics.median(values):10.3g}  ({each})")
    print("\nMedians, and each seed", *summary, sep="\n")


if __name__ == "__main__":
    main()
