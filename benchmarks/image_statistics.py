"""Times image statistics beside SciPy and OpenCV. docs/benchmarks.md has the method."""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from peers import Floats

cv2: Any = importlib.import_module("cv2")
fft: Any = importlib.import_module("scipy.fft")
tukey: Any = importlib.import_module("scipy.signal.windows").tukey

Each = Callable[[Callable[[Floats], Any]], Any]  # maps a function over the images
Job = Callable[[Each, tuple[int, int]], Any]
Filter = Callable[[Floats], list[Floats]]


def gabors() -> Floats:
    """2 scales, 4 orientations and 2 phases, of side 33."""
    y, x = np.mgrid[-16:17, -16:17]
    return np.array(
        [
            np.exp(-2.5 * f * f * (x * x + y * y))
            * np.cos(2 * np.pi * f * (x * np.cos(angle) + y * np.sin(angle)) + phase)
            for f in (0.25, 0.125)
            for angle in np.arange(4) * np.pi / 4
            for phase in (0, np.pi / 2)
        ],
        dtype=np.float32,
    )


def raised_cosine() -> Floats:
    w = 1 + np.cos(np.pi * np.minimum(np.hypot(*np.mgrid[-15:16, -15:16]) / 16, 1))
    return np.array([w / w.sum()], dtype=np.float32)


def scipy_filter(kernels: Floats, shape: tuple[int, int]) -> Filter:
    """One transform of the image serves all kernels, and theirs serve all images."""
    reach = kernels.shape[1] // 2
    size = [fft.next_fast_len(n + 2 * reach, real=True) for n in shape]
    transfers = np.conj(fft.rfft2(kernels, size))

    def apply(x: Floats) -> list[Floats]:
        spectrum = fft.rfft2(np.pad(x, reach, "symmetric"), size)
        return [
            fft.irfft2(spectrum * t, size, overwrite_x=True)[: shape[0], : shape[1]]
            for t in transfers
        ]

    return apply


def opencv_filter(kernels: Floats, _: tuple[int, int]) -> Filter:
    return lambda x: [cv2.filter2D(x, -1, k, borderType=cv2.BORDER_REFLECT) for k in kernels]


def opencv_shared_filter(kernels: Floats, shape: tuple[int, int]) -> Filter:
    """As scipy_filter."""
    reach = kernels.shape[1] // 2
    size = [cv2.getOptimalDFTSize(n + 2 * reach) for n in shape]
    padding = [(0, n - kernels.shape[1]) for n in size]
    transfers = [cv2.dft(np.pad(k, padding) / np.float32(size[0] * size[1])) for k in kernels]
    below, right = (n - m - reach for n, m in zip(size, shape, strict=True))

    def apply(x: Floats) -> list[Floats]:
        spectrum = cv2.dft(cv2.copyMakeBorder(x, reach, below, reach, right, cv2.BORDER_REFLECT))
        products = (cv2.mulSpectrums(spectrum, t, 0, conjB=True) for t in transfers)
        return [cv2.idft(p, flags=cv2.DFT_REAL_OUTPUT)[: shape[0], : shape[1]] for p in products]

    return apply


def filters(make: Callable[[Floats, tuple[int, int]], Filter]) -> Job:
    def job(each: Each, shape: tuple[int, int]) -> Any:
        apply = make(gabors(), shape)
        return list(each(lambda x: apply(x)[-1][3, 99]))

    return job


def contrast(make: Callable[[Floats, tuple[int, int]], Filter]) -> Job:
    def job(each: Each, shape: tuple[int, int]) -> Any:
        apply = make(raised_cosine(), shape)

        def one(x: Floats) -> Any:
            mean = apply(x)[0]
            return (np.sqrt(np.maximum(apply(x * x)[0] - mean * mean, 0)) / mean)[3, 99]

        return list(each(one))

    return job


def spectra(opencv: bool) -> Job:
    """The powers are summed over the images, and put into rings only once."""

    def job(each: Each, shape: tuple[int, int]) -> Any:
        window = np.outer(*(tukey(2 * n + 1, 0.4)[1::2] for n in shape)).astype(np.float32)
        size = [fft.next_fast_len(n, real=True) for n in shape]
        total = float(window.sum())

        def by_scipy(x: Floats) -> Any:
            z = fft.rfft2((x - np.vdot(x, window) / total) * window, size)
            return z.real**2 + z.imag**2

        def by_opencv(x: Floats) -> Any:
            y = np.zeros(size, np.float32)
            y[: shape[0], : shape[1]] = cv2.multiply(x - np.vdot(x, window) / total, window)
            z = cv2.dft(y)
            return cv2.mulSpectrums(z, z, 0, conjB=True)

        power, count = np.float32(0), 0
        for one in each(by_opencv if opencv else by_scipy):
            power += one
            count += 1
        powers: Any = power
        # The column of kx = 0, which OpenCV packs in another way, is left out.
        powers = powers[:, 1:-1:2] if opencv else powers[:, 1 : (size[1] + 1) // 2]
        fx = np.arange(1, powers.shape[1] + 1, dtype=np.float32) / size[1]
        f = np.hypot(np.fft.fftfreq(size[0]).astype(np.float32)[:, None], fx)
        rings = np.maximum(np.ceil(-8 * np.log2(2 * f)), 0).astype(np.intp).ravel()
        means = np.bincount(rings, powers.ravel())[8:0:-1] / np.bincount(rings)[8:0:-1]
        return means / count / np.vdot(window, window)

    return job


PEERS: dict[str, tuple[list[Job], list[Job]]] = {
    "spectra": ([spectra(False)], [spectra(True)]),
    "filters": ([filters(scipy_filter)], [filters(opencv_filter), filters(opencv_shared_filter)]),
    "contrast": (
        [contrast(scipy_filter)],
        [contrast(opencv_filter), contrast(opencv_shared_filter)],
    ),
    "histograms": (
        [lambda each, _: sum(each(lambda x: np.histogram(x, 256, (0, 8))[0]))],
        [lambda each, _: sum(each(lambda x: cv2.calcHist([x], [0], None, [256], [0, 8]).ravel()))],
    ),
}


def fastest(jobs: list[Job], images: Floats, threads: int, ours: Floats) -> float:
    """The least median time, with threads within the library's calls or across the images."""
    with ThreadPoolExecutor(threads) as pool:

        def run(way: tuple[Job, bool], count: int) -> float:
            job, across = way
            cv2.setNumThreads(1 if across else threads)
            mapper: Any = pool.map if across else map
            start = time.perf_counter()
            with fft.set_workers(1 if across else threads):
                result = np.array(job(lambda f: mapper(f, images[:count]), images.shape[1:]))
            seconds = time.perf_counter() - start
            error = np.abs(result - ours[-len(result) :]).mean() / np.abs(result).mean()
            if count == len(images) and not error < 0.01:
                raise SystemExit(f"a peer's result differs from ours by {error}")
            return seconds

        # At some sizes one way is hundreds of times slower than another, so two images go first.
        trials = {(job, across): 0.0 for job in jobs for across in (False, True)}
        trials = {way: run(way, 2) for way in trials}
        return min(
            statistics.median(run(way, len(images)) for _ in range(3))
            for way, seconds in trials.items()
            if seconds < 10 * min(trials.values())
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("data", type=Path, help="a folder of van Hateren images")
    arguments = parser.parse_args()
    threads = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
    files = sorted(arguments.data.glob("*.iml"))[:10]
    whole = np.array([np.fromfile(f, ">u2").reshape(1024, 1536) for f in files], dtype=np.float32)
    whole /= whole.mean(axis=(1, 2), keepdims=True)

    print("| job | images | ms: Eigen | FFTW | SciPy | OpenCV | SciPy ÷ Eigen | OpenCV ÷ Eigen |")
    print("|---|---|---|---|---|---|---|---|")
    for height, width in ((1024, 1536), (256, 256), (331, 499)):
        corners = [
            (y, x) for y in range(0, 1025 - height, height) for x in range(0, 1537 - width, width)
        ]
        images = np.array([one[y : y + height, x : x + width] for one in whole for y, x in corners])
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder, "images.npy"), images)
            np.save(Path(folder, "kernels.npy"), gabors())
            time.sleep(0.2)  # the peers' threads spin for a while after their last job
            ours = [
                json.loads(subprocess.check_output([arguments.build / "benchmarks" / name, folder]))
                for name in ("image_statistics_fftw", "image_statistics")
            ]
            for name, peers in PEERS.items():
                result = np.load(Path(folder, f"{name}.npy"))
                times = [statistics.median(one["seconds"][name]) for one in ours[::-1]]
                times += [fastest(jobs, images, threads, result) for jobs in peers]
                cells = [f"{1000 * t / len(images):.3g}" for t in times]
                cells += [f"{t / times[0]:.1f}" for t in times[2:]]
                print(f"| {name} | {len(images)} of {width}×{height} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
