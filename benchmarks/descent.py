"""The baseline for pooled and paired objectives: projected gradient descent in float32 NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
# From N by k responses: the objective for each unit, and a function that gives its slopes.
Objective = Callable[[Floats], tuple[float, Callable[[], Floats]]]

SMOOTHING = np.float32(0.1)


def pooled(h: Floats) -> Objective:
    def objective(y: Floats) -> tuple[float, Callable[[], Floats]]:
        root = np.sqrt(SMOOTHING + (y * y) @ h.T)
        return float(root.sum(dtype=np.float64)) / y.size, lambda: y * ((1 / root) @ h)

    return objective


def paired(sign: int) -> Objective:
    def objective(y: Floats) -> tuple[float, Callable[[], Floats]]:
        s = y[:, 0::2] * y[:, 1::2]
        root = np.sqrt(SMOOTHING + s * s)

        def slopes() -> Floats:
            g, psi = sign * s / root, np.empty_like(y)
            np.multiply(g, y[:, 1::2], out=psi[:, 0::2])
            np.multiply(g, y[:, 0::2], out=psi[:, 1::2])
            return psi

        return sign * float(root.sum(dtype=np.float64)) / y.size, slopes

    return objective


def torus(rows: int, columns: int) -> Floats:
    def ring(n: int) -> Floats:
        return np.eye(n) + np.roll(np.eye(n), 1, 0) + np.roll(np.eye(n), -1, 0)

    return np.kron(ring(rows), ring(columns)).astype(np.float32)


OBJECTIVES = {
    "subspaces": pooled(np.kron(np.eye(40), np.ones(4)).astype(np.float32)),
    "topography": pooled(torus(10, 16)),
    "minimised": paired(1),
    "maximised": paired(-1),
}


def orthonormal(w: Floats) -> Floats:
    values, vectors = np.linalg.eigh(w @ w.T)
    result: Floats = (vectors / np.sqrt(values)) @ vectors.T @ w
    return result


def descend(x: Floats, objective: Objective, components: int, passes: int, seed: int) -> Floats:
    """The filters. The step starts at 1; every tenth time, 4/3 and 3/4 of it are tried too."""
    centred = x - x.mean(axis=0)
    values, vectors = np.linalg.eigh(centred.T @ centred / len(x))
    whitener = (vectors[:, -components:] / np.sqrt(values[-components:])).T
    z = centred @ whitener.T
    w = orthonormal(np.random.default_rng(seed).normal(size=(components,) * 2).astype(np.float32))
    step, slopes = 1.0, objective(z @ w.T)[1]
    for number in range(passes):
        d = slopes().T @ z / len(z)
        d -= w @ d.T @ w
        steps = [step] if number % 10 else [step, step * 4 / 3, step * 3 / 4]
        moved = [orthonormal(w - size * d) for size in steps]
        tried = [objective(z @ one.T) for one in moved]
        best = min(range(len(steps)), key=lambda i: tried[i][0])
        step, w, slopes = steps[best], moved[best], tried[best][1]
    filters: Floats = w @ whitener
    return filters
