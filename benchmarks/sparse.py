"""Times sparse coding beside SPAMS, scikit-learn and FISTA. docs/benchmarks.md has the method."""

import argparse
import importlib
import importlib.util
import json
import statistics
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from fista import Convolution, fista
from peers import Floats
from sklearn.decomposition import MiniBatchDictionaryLearning, sparse_encode
from sklearn.exceptions import ConvergenceWarning

spams: Any = importlib.import_module("spams") if importlib.util.find_spec("spams") else None
limit_threads: Any = importlib.import_module("threadpoolctl").threadpool_limits


def timed(job: Callable[[], Any], runs: int = 1) -> tuple[float, Any]:
    """The median time, and the result."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def cost(x: Floats, atoms: Floats, a: Floats, weight: float) -> float:
    """The mean of half the squared error, plus the weighted L1 norm."""
    a = a.astype(np.float64)
    return float(((x - a @ atoms) ** 2).sum() / 2 + weight * np.abs(a).sum()) / len(x)


@dataclass
class Bench:
    build: Path
    scratch: Path
    threads: int

    def draw(self, kind: str, folder: Path, *options: str) -> Floats:
        file = self.scratch / "drawn.npy"
        subprocess.check_call(
            [self.build / "benchmarks/driver", kind, folder, file, "--whitened", *options]
        )
        x: Floats = np.load(file)
        return x

    def striate(self, x: Floats, *arguments: str | Path) -> Any:
        np.save(self.scratch / "x.npy", x)
        time.sleep(0.2)  # OpenBLAS's threads spin for a while after their last job
        files = [self.scratch / "x.npy", self.scratch / "atoms.npy"]
        return json.loads(
            subprocess.check_output([self.build / "benchmarks/sparse", *files, *arguments])
        )

    def learn(self, x: Floats, *options: str) -> tuple[Any, Floats]:
        return self.striate(x, *options), np.load(self.scratch / "atoms.npy")

    def encode(self, x: Floats, atoms: Floats, *options: str) -> tuple[float, Floats]:
        np.save(self.scratch / "atoms.npy", np.ascontiguousarray(atoms))
        report = self.striate(x, self.scratch / "codes.npy", *options)
        return statistics.median(report["seconds"]), np.load(self.scratch / "codes.npy")

    def by_spams(self, job: Callable[[], Any], runs: int = 1) -> tuple[float, Any]:
        """SPAMS has threads of its own, and is slower if BLAS has too."""
        with limit_threads(1, "blas"):
            return timed(job, runs)

    def race_encoding(self, x: Floats, atoms: Floats, weight: float, singly: bool = False) -> None:
        options = [f"--lambda={weight}"] + ["--singly"] * singly
        seconds, a = self.encode(x, atoms, *options)
        ours = cost(x, atoms, a, weight)
        print(
            f"encode {len(x)}{' singly' * singly}, {len(atoms)} atoms, lambda {weight}: striate "
            f"{seconds:.4f} s, cost {ours:.5f}, {np.count_nonzero(a) / len(a):.1f} active"
        )

        def show(name: str, taken: float, codes: Floats) -> None:
            gap = ours / cost(x, atoms, codes, weight) - 1
            print(
                f"  {name} {taken:.3f} s: ratio {taken / seconds:.1f}, our cost {gap:+.1e}",
                flush=True,
            )

        pieces = np.split(x, len(x)) if singly else [x]
        if spams:
            d, gram = np.asfortranarray(atoms.T), np.asfortranarray(atoms @ atoms.T)

            def lasso(z: Floats) -> Any:
                given = {"Q": gram, "q": np.asfortranarray(atoms @ z.T)} if singly else {"D": d}
                return spams.lasso(
                    z.T, lambda1=weight, mode=2, numThreads=1 if singly else self.threads, **given
                )

            taken, codes = self.by_spams(lambda: [lasso(z) for z in pieces], 3)
            show("SPAMS", taken, np.vstack([one.toarray().T for one in codes]))
        if len(atoms) == 288 and weight == 1 and not singly:
            show(
                "scikit-learn",
                *timed(
                    lambda: sparse_encode(
                        x, atoms, algorithm="lasso_cd", alpha=weight, n_jobs=self.threads
                    ),
                    3,
                ),
            )

    def race_learning(self, x: Floats, held_out: Floats, seed: int) -> None:
        def judge(atoms: Floats) -> float:
            return cost(held_out, atoms, self.encode(held_out, atoms)[1], 1)

        peers = {}
        if spams:
            settings = {"K": 288, "lambda1": 1, "iter": 1000, "batchsize": 512, "verbose": False}
            peers["SPAMS"] = self.by_spams(
                lambda: spams.trainDL(x.T, numThreads=self.threads, **settings).T
            )
        if seed == 0:
            peer = MiniBatchDictionaryLearning(
                288, fit_algorithm="cd", batch_size=512, max_iter=1, random_state=0
            )
            peers["scikit-learn"] = timed(lambda: peer.fit(x).components_)
        for name, (seconds, atoms) in peers.items():
            target = judge(atoms)
            for epochs in range(1, 21):
                report, ours = self.learn(x, f"--epochs={epochs}", f"--seed={seed}")
                if (reached := judge(ours)) <= target:
                    break
            ratio = f"ratio {seconds / report['seconds']:.1f}" if reached <= target else "not there"
            print(
                f"learn, seed {seed}: {name} {seconds:.1f} s, held-out cost {target:.3f}; striate "
                f"{report['seconds']:.2f} s, {epochs} epochs, {reached:.3f}: {ratio}",
                flush=True,
            )
        report, ours = self.learn(x, "--epochs=500", f"--seed={seed}")
        print(f"  striate {report['seconds']:.1f} s, {judge(ours):.3f}: {report['message']}")

    def race_space_time(self, clips: Path, *cuts: str) -> None:
        x = self.draw("blocks", clips, "--frames=64", "--samples=2064", *cuts).reshape(-1, 64, 144)
        chosen = np.arange(len(x)) % 32 == 0
        _, atoms = self.learn(x[~chosen], "--duration=7", "--components=200", "--epochs=5")
        x, link = x[chosen][:64], Convolution(atoms.reshape(200, 7, 144))

        def ours(tolerance: float) -> tuple[float, float]:
            seconds, a = self.encode(x, atoms, "--duration=7", f"--tolerance={tolerance}")
            return seconds, link.cost(x, a.reshape(len(x), -1, 200), 1)

        results = {tolerance: ours(tolerance) for tolerance in (0.1, 0.01, 1e-3, 1e-4)}
        best = results[1e-4][1]
        goals = [1e-3, 1e-4, 1e-5]
        for step, (taken, a) in enumerate(fista(link, x, 1), 1):
            while goals and step % 5 == 0 and link.cost(x, a, 1) <= best * (1 + goals[0]):
                goal = goals.pop(0)
                seconds = min(t for t, value in results.values() if value <= best * (1 + goal))
                print(
                    f"space-time, within {goal} of {best:.3f}: FISTA {taken:.2f} s, {step} steps; "
                    f"striate {seconds:.3f} s: ratio {taken / seconds:.1f}, or "
                    f"{taken / results[1e-4][0]:.1f} at its default tolerance",
                    flush=True,
                )
            if not goals or step == 5000:
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("images", type=Path)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--cuts", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--threads", type=int, default=2, help="the peers'; ours are OMP_NUM_THREADS"
    )
    parser.add_argument("--only", choices=["encoding", "learning", "space-time"])
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.build, Path(scratch), args.threads)

        def split(seed: int) -> tuple[Floats, Floats]:
            x = bench.draw("draw", args.images, "--patch=12", f"--seed={seed + 1}")
            x = np.random.default_rng(seed).permutation(x)
            return x[:90_000], x[90_000:]

        if args.only in (None, "encoding"):
            x, held_out = split(0)
            for k in (288, 576, 1440):
                _, atoms = bench.learn(x, f"--components={k}", "--epochs=5")
                for weight in (1, 0.1, 4):
                    bench.race_encoding(held_out[: 2000 if weight < 1 else None], atoms, weight)
                bench.race_encoding(held_out[:2000], atoms, 1, singly=True)
        if args.only in (None, "learning"):
            for seed in range(args.seeds):
                bench.race_learning(*split(seed), seed)
            for copies in (1, 10):
                report, _ = bench.learn(np.tile(split(0)[0], (copies, 1)))
                print(f"memory beyond {copies * 90_000} samples: {report['bytes'] / 1e6:.1f} MB")
        if args.only in (None, "space-time"):
            bench.race_space_time(args.clips, *([f"--cuts={args.cuts}"] if args.cuts else []))


if __name__ == "__main__":
    main()
