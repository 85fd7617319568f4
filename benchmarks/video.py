"""Times striate on blocks of video, beside scikit-learn. docs/benchmarks.md defines the figures."""

import argparse
import json
import os
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from peers import Contest, Floats, score
from sklearn.exceptions import ConvergenceWarning

PAPER = 524_288


@dataclass
class Footage:
    """The clips, the programs that read them, and a folder to work in."""

    build: Path
    arguments: list[str]
    scratch: Path
    out: Path

    @property
    def driver(self) -> Path:
        return self.build / "benchmarks/driver"

    def draw(self, *options: str) -> Floats:
        file = self.scratch / "blocks.npy"
        subprocess.check_call([self.driver, "blocks", *self.arguments, file, *options])
        blocks: Floats = np.load(file)
        return blocks

    def example(self, name: str, *options: str) -> tuple[dict[str, Any], float]:
        """The report of a run of spatiotemporal_ica, and its whole process's peak memory in GB."""
        program = self.build / "examples/spatiotemporal_ica"
        with subprocess.Popen(
            [program, *self.arguments, f"--out={self.out / name}", *options]
        ) as run:
            _, status, usage = os.wait4(run.pid, 0)
        if status != 0:
            raise SystemExit("spatiotemporal_ica failed")
        return json.loads((self.out / name / "report.json").read_text()), usage.ru_maxrss * 1024e-9


def large(footage: Footage) -> None:
    x = np.log1p(255 * footage.draw("--block=8", "--samples=200000", "--linear"))
    np.save(footage.scratch / "x.npy", x)
    contest = Contest(footage.driver, footage.scratch / "x.npy", x, 512, 0)
    ours = contest.show(contest.striate("striate, to gradient 1e-3", "--tolerance=1e-3"))
    default = contest.show(contest.sklearn("scikit-learn, default stop"))
    target = contest.score(default)[0]
    quick = contest.show(contest.striate_until(target, ours.iterations))
    ratio = default.seconds / quick.seconds * (contest.score(quick)[0] <= target)
    print(f"large: quick ratio {ratio:.1f}")


def paper(footage: Footage) -> None:
    report, memory = footage.example("paper")
    x = footage.draw("--block=12", f"--samples={PAPER}")
    filters = np.load(footage.out / "paper/filters.npy").reshape(-1, x.shape[1])
    objective, gradient = score(x @ filters.T)
    print(
        f"paper: {len(filters)} components of {len(x)} blocks in {report['seconds']:.0f} s and "
        f"{memory:.2f} GB, {report['passes']:.0f} passes; objective {objective:.5f}, gradient "
        f"{gradient:.1e}; measured in {report['measuring_seconds']:.1f} s",
        flush=True,
    )

    def two_hundred_iterations(every: int) -> float:
        contest = Contest(footage.driver, Path(), x[::every].copy(), len(filters), 0)
        two, eight = (contest.sklearn("", tol=0, max_iter=n).seconds for n in (2, 8))
        return two + 198 * (eight - two) / 6

    # Part of an iteration does not grow with the samples, so the line goes through two slices.
    few, many = two_hundred_iterations(64), two_hundred_iterations(4)
    theirs = many + (many - few) * (1 - 1 / 4) / (1 / 4 - 1 / 64)
    print(
        f"paper: scikit-learn, extrapolated, {theirs:.0f} s; ratio {theirs / report['seconds']:.1f}"
    )


def recipe(footage: Footage) -> None:
    report, memory = footage.example("recipe", "--paper", "--components=15")
    print(
        f"recipe: 15 components in {report['seconds']:.0f} s and {memory:.2f} GB, "
        f"{report['passes']:.0f} passes: {report['message']}"
    )


def main() -> None:
    # A child's peak memory counts its parent's, so those that report it go first.
    workloads = {"recipe": recipe, "paper": paper, "large": large}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("videos", help="a folder of clips")
    parser.add_argument("--cuts", help="their scene cuts")
    parser.add_argument("--workloads", nargs="+", choices=workloads, default=list(workloads))
    parser.add_argument("--out", type=Path, default=Path("out/benchmarks"), help="for the results")
    args = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    arguments = [args.videos, *([f"--cuts={args.cuts}"] if args.cuts else [])]
    with tempfile.TemporaryDirectory() as scratch:
        for name, workload in workloads.items():
            if name in args.workloads:
                workload(Footage(args.build, arguments, Path(scratch), args.out))


if __name__ == "__main__":
    main()
