"""CuBlock (Junet et al. 2021) for one sample: a cubic reshapes each cluster of its genes."""

import numpy as np

from drugbench.models.solvers.jit import kernel

SMALL_BLOCK = 100


@kernel()
def cublock(values: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """Each gene's mean reshaped value, over the rounds in which its block was large enough; 0 if it never was.

    `values` are sorted, and `clusters` is rounds x genes in the same order, so every block is sorted too.
    """
    n = len(values)
    total, count = np.zeros(n), np.zeros(n)
    members, sizes = np.empty((clusters.max() + 1, n), np.int64), np.empty(clusters.max() + 1, np.int64)
    for labels in clusters:
        sizes.fill(0)
        for gene in range(n):
            members[labels[gene], sizes[labels[gene]]] = gene
            sizes[labels[gene]] += 1
        for cluster in range(len(sizes)):
            genes = members[cluster, : sizes[cluster]]
            if len(genes) <= SMALL_BLOCK or values[genes[0]] == values[genes[-1]]:
                continue
            z = _zscores(values, genes)
            shaped = _fit_cubic(z, _target(z))
            _make_monotone(shaped)
            for i in range(len(genes)):
                total[genes[i]] += shaped[i]
                count[genes[i]] += 1
    for gene in range(n):
        total[gene] /= max(count[gene], 1.0)
    return total


@kernel()
def _zscores(values: np.ndarray, genes: np.ndarray) -> np.ndarray:
    n = len(genes)
    z, mean = np.empty(n), 0.0
    for i in range(n):
        z[i] = values[genes[i]]
        mean += z[i]
    mean /= n
    for i in range(n):
        z[i] -= mean
    factor = np.sqrt((n - 1) / _dot(z, z))
    for i in range(n):
        z[i] *= factor
    return z


@kernel()
def _target(z: np.ndarray) -> np.ndarray:
    """t^q for t evenly spaced on [-1, 1]: the least odd q in 3..21 with mean |t^q| < 0.1 where z is within 1 of 0."""
    n, low, high = len(z), _nearest(z, -1.0), _nearest(z, 1.0)
    target, squares = np.empty(n), np.empty(n)
    for i in range(n):
        target[i] = 2 * i / (n - 1) - 1
        squares[i] = target[i] * target[i]
    for _ in range(3, 22, 2):
        for i in range(n):
            target[i] *= squares[i]
        central = 0.0
        for value in target[low : high + 1]:
            central += abs(value)
        if central < 0.1 * (high - low + 1):
            break
    return target


@kernel()
def _nearest(z: np.ndarray, value: float) -> int:
    """The first position at which z is nearest to the value."""
    best, least = 0, np.inf
    for i in range(len(z)):
        if abs(z[i] - value) < least:
            best, least = i, abs(z[i] - value)
    return best


@kernel()
def _fit_cubic(z: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The least-squares cubic at z, as a sum of projections on polynomials that are orthogonal over z (Forsythe)."""
    n = len(z)
    fitted, previous, current, raised = np.zeros(n), np.zeros(n), np.ones(n), np.empty(n)
    previous_norm = 1.0
    for _ in range(4):
        norm = _dot(current, current)
        if norm < 1e-18 * n:  # z has fewer than four distinct values.
            break
        weight = _dot(current, target) / norm
        for i in range(n):
            fitted[i] += weight * current[i]
            raised[i] = z[i] * current[i]
        centre, ratio = _dot(raised, current) / norm, norm / previous_norm
        for i in range(n):
            previous[i] = raised[i] - centre * current[i] - ratio * previous[i]
        previous, current, previous_norm = current, previous, norm
    return fitted


@kernel(fastmath={"reassoc"})
def _dot(u: np.ndarray, v: np.ndarray) -> float:
    total = 0.0
    for i in range(len(u)):
        total += u[i] * v[i]
    return total


@kernel()
def _make_monotone(v: np.ndarray) -> None:
    """Flatten where the cubic falls: a dip in the middle, whose shorter side then moves along, or the ends."""
    n = len(v)
    fall_start, fall_end = _extent(v, -1.0)
    if fall_start == fall_end:
        return
    rise_start, rise_end = _extent(v, 1.0)
    if v[rise_start] == v[0] and v[rise_end] == v[-1]:
        top, bottom = v[fall_start], v[fall_end]
        if n - fall_end <= fall_start + 1:
            for i in range(fall_start, n):
                v[i] = top if i <= fall_end else v[i] + (top - bottom)
        else:
            for i in range(fall_end + 1):
                v[i] = bottom if i >= fall_start else v[i] - (top - bottom)
    else:
        for i in range(rise_start):
            v[i] = v[rise_start]
        for i in range(rise_end, n):
            v[i] = v[rise_end]


@kernel()
def _extent(v: np.ndarray, direction: float) -> tuple[int, int]:
    """Where the first move of v in this direction starts and the last one ends; twice the same if there is none."""
    start, end = 0, len(v) - 1
    while start < end and direction * (v[start + 1] - v[start]) <= 0:
        start += 1
    while start < end and direction * (v[end] - v[end - 1]) <= 0:
        end -= 1
    return start, end
