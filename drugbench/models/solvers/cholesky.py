"""Small positive definite systems A x = b, where a call to LAPACK would cost more than the arithmetic."""

import numpy as np

from drugbench.models.solvers.jit import kernel


@kernel()
def new_system(size: int) -> np.ndarray:
    """Room for the upper triangle of A, and for b in the last column. Rows are padded to whole vector registers."""
    return np.zeros((size, (size + 4) // 4 * 4))


@kernel(fastmath={"contract"})
def factorise(system: np.ndarray) -> None:
    """In place, turn A into the upper triangular U with U'U = A, and b into the z with U'z = b."""
    size, width = system.shape
    for i in range(size):
        start, stop = np.uint64(i // 4 * 4), np.uint64(width)
        # Four earlier rows at a time: on rows this short, starting a loop costs as much as running it.
        for k in range(0, i - 3, 4):
            a, b, c, d = system[k, i], system[k + 1, i], system[k + 2, i], system[k + 3, i]
            for j in range(start, stop):
                system[i, j] -= a * system[k, j] + b * system[k + 1, j] + c * system[k + 2, j] + d * system[k + 3, j]
        for k in range(i // 4 * 4, i):
            a = system[k, i]
            for j in range(start, stop):
                system[i, j] -= a * system[k, j]
        scale = 1 / np.sqrt(system[i, i])
        for j in range(start, stop):
            system[i, j] *= scale
        for k in range(i // 4 * 4, i):
            system[i, k] = 0


@kernel(fastmath={"contract", "reassoc"})
def substitute(system: np.ndarray, solution: np.ndarray) -> None:
    """From a factorised system, solve its first `len(solution)` equations in as many unknowns."""
    for i in range(len(solution) - 1, -1, -1):
        rest = system[i, -1]
        for j in range(np.uint64(i + 1), np.uint64(len(solution))):
            rest -= system[i, j] * solution[j]
        solution[i] = rest / system[i, i]
