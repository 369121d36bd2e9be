"""Linear kernel ridge with penalty 1 and no intercept: z'(W'W + I)^-1 W'y, for the scaled window W and query z.

On unscaled values that is q'(S + V)^-1 b. S is the window's scatter matrix, V = diag(S) / k holds its variances, b is
its scatter with the labels and q is the query less its mean. All of these follow from running sums.
"""

import numpy as np

from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import FAST

# So many windows are solved side by side, since a single system is too small to vectorise.
BATCH = 32


@kernel()
def sweep(values: np.ndarray, labels: np.ndarray, query: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The prediction for labels 0 and 1, which is centred near 0."""
    genes = len(query)
    predictions = np.empty(len(sizes))
    point, sums, products = np.empty(genes + 1), np.zeros(genes + 1), np.zeros((genes + 1, genes + 1))
    systems = np.zeros((genes + 2, genes + 1, BATCH))
    seen = 0
    for start in range(0, len(sizes), BATCH):
        count = min(BATCH, len(sizes) - start)
        for lane in range(count):
            k = sizes[start + lane]
            for i in range(seen, k):
                for g in range(genes):
                    point[g] = values[g, i]
                point[genes] = labels[i]
                _accumulate(point, sums, products)
            seen = k
            _write_system(sums, products, query, k, systems, lane)
        _eliminate(systems)
        for lane in range(count):
            predictions[start + lane] = -systems[genes + 1, genes, lane]
    return predictions


@kernel(fastmath=FAST)
def _accumulate(point: np.ndarray, sums: np.ndarray, products: np.ndarray) -> None:
    for g in range(len(point)):
        value = point[g]
        sums[g] += value
        for h in range(g + 1):
            products[g, h] += value * point[h]


@kernel(fastmath=FAST)
def _write_system(
    sums: np.ndarray, products: np.ndarray, query: np.ndarray, k: int, systems: np.ndarray, lane: int
) -> None:
    """The lower triangle of S + V, then a row b, then a row (q, 0)."""
    genes = len(query)
    for g in range(genes + 1):
        mean = sums[g] / k
        for h in range(g + 1):
            systems[g, h, lane] = products[g, h] - mean * sums[h]
    for g in range(genes):
        scatter = systems[g, g, lane]
        systems[g, g, lane] = scatter + scatter / k if scatter > 0 else 1.0
        systems[genes + 1, g, lane] = query[g] - sums[g] / k
    systems[genes + 1, genes, lane] = 0.0


@kernel(fastmath=FAST)
def _eliminate(systems: np.ndarray) -> None:
    """Gaussian elimination of the genes, which leaves -q'(S + V)^-1 b in the last corner."""
    rows, columns, lanes = systems.shape
    inverse, factor = np.empty(lanes), np.empty(lanes)
    for pivot in range(columns - 1):
        for lane in range(lanes):
            inverse[lane] = 1 / systems[pivot, pivot, lane]
        for column in range(pivot + 1, columns):
            for lane in range(lanes):
                factor[lane] = systems[column, pivot, lane] * inverse[lane]
            for row in range(column, rows):
                target, source = systems[row, column], systems[row, pivot]
                for lane in range(lanes):
                    target[lane] -= factor[lane] * source[lane]
