"""The baseline for space-time inference: FISTA (Beck & Teboulle 2009) in float32 NumPy."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from peers import Floats


@dataclass
class Convolution:
    """Atoms of k by R by d, on codes of N by (T + R - 1) by k. Each way is one matrix product."""

    atoms: Floats

    def __post_init__(self) -> None:
        self.k, self.lags, self.d = self.atoms.shape
        self.matrix = self.atoms[:, ::-1].transpose(1, 0, 2).reshape(-1, self.d)

    def forward(self, a: Floats) -> Floats:
        frames = a.shape[1] - self.lags + 1
        windows = np.lib.stride_tricks.sliding_window_view(
            a.reshape(len(a), -1), len(self.matrix), 1
        )
        x: Floats = windows[:, :: self.k].reshape(-1, len(self.matrix)) @ self.matrix
        return x.reshape(len(a), frames, self.d)

    def adjoint(self, x: Floats) -> Floats:
        count, frames, _ = x.shape
        parts = (x.reshape(-1, self.d) @ self.matrix.T).reshape(count, frames, self.lags, self.k)
        c = np.zeros((count, frames + self.lags - 1, self.k), x.dtype)
        for lag in range(self.lags):
            c[:, lag : lag + frames] += parts[:, :, lag]
        return c

    def cost(self, x: Floats, a: Floats, weight: float) -> float:
        residual = x - self.forward(a.astype(np.float64))
        return float((residual**2).sum() / 2 + weight * np.abs(a).sum(dtype=np.float64)) / len(x)


def fista(link: Convolution, x: Floats, weight: float) -> Iterator[tuple[float, Floats]]:
    """The time so far and the codes, after each step. Finding the step's size is not timed."""
    probe = link.adjoint(x[:1])
    for _ in range(50):
        probe = link.adjoint(link.forward(probe / np.linalg.norm(probe)))
    step = float(1 / (1.02 * np.linalg.norm(probe)))
    a = np.zeros((len(x), *probe.shape[1:]), np.float32)
    ahead, t, seconds = a, 1.0, 0.0
    while True:
        start = time.perf_counter()
        z = link.adjoint(step * (x - link.forward(ahead)))
        z += ahead
        z -= np.clip(z, -step * weight, step * weight)
        later = (1 + (1 + 4 * t * t) ** 0.5) / 2
        ahead = z + (t - 1) / later * (z - a)
        a, t = z, later
        seconds += time.perf_counter() - start
        yield seconds, a
