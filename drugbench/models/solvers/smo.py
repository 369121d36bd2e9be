"""Sequential minimal optimisation, for support vector regression and classification alike.

Both are one problem in the signed multipliers b, whose model is f(x) = sum_i b_i K(x_i, x) + intercept:

    minimise  b'Kb / 2 - target'b + epsilon |b|_1    subject to  sum(b) = 0,  lower <= b <= upper

    epsilon-SVR   target = y          lower = -C, upper = C
    C-SVC         target = +1 or -1   bounds (0, C_i) where the target is +1, (-C_i, 0) where it is -1; epsilon = 0

A sample whose bounds are both 0 takes no part in training, but is still predicted. So one kernel matrix serves every
fold of a cross-validation. Pairs are chosen, and the search stops, as in LIBSVM (Fan, Chen and Lin 2005).
Where pairs zigzag, as on overlapping classes at a large C, Newton steps on the free multipliers cut the way short.
"""

import numpy as np

from drugbench.models.solvers.cholesky import factorise, new_system, substitute
from drugbench.models.solvers.jit import kernel

TOLERANCE = 1e-3
"""scikit-learn's default."""
MAX_ROUNDS = 300
"""Bounds the time spent on a problem that float32 cannot resolve."""
DAMPING = 1e-6
"""Keeps a Newton system positive definite, though K may be of low rank and is rounded to float32."""
FLAT = np.float32(1e-12)
"""Stands in for a curvature of zero, as between two identical samples."""


@kernel()
def solve(
    K: np.ndarray,
    target: np.ndarray,
    epsilon: float,
    lower: np.ndarray,
    upper: np.ndarray,
    beta: np.ndarray,
    tolerance: float,
) -> tuple[float, np.ndarray]:
    """Optimise `beta` in place, and return the intercept and the model's value at every sample.

    K is symmetric float32 and the vectors are float64; all are C-ordered and writable. `beta` may hold any starting
    point: zeros, or the answer for another C or fold. `lower <= 0 <= upper`.
    """
    _make_feasible(beta, lower, upper)
    fitted = _times(K, beta)
    steps = 40 + 4 * len(beta)
    for _ in range(MAX_ROUNDS):
        if _take_steps(K, target, fitted, epsilon, lower, upper, beta, tolerance, steps):
            break
        _newton_steps(K, target, epsilon, lower, upper, beta, 30.0 * steps * len(beta))
        # Steps track the residual in float32. Each round starts from an exact one, so errors cannot pile up.
        fitted = _times(K, beta)
    _snap(beta, lower, upper)
    intercept = _intercept(target, fitted, epsilon, lower, upper, beta)
    for i in range(len(beta)):
        fitted[i] += intercept
    return intercept, fitted


@kernel()
def _make_feasible(beta: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    """Clip to the bounds, then shrink multipliers towards zero until they sum to zero."""
    excess = 0.0
    for i in range(len(beta)):
        beta[i] = min(max(beta[i], lower[i]), upper[i])
        excess += beta[i]
    if abs(excess) < 1e-12:
        return
    for i in range(len(beta)):
        cut = min(max(excess, min(beta[i], 0.0)), max(beta[i], 0.0))
        beta[i] -= cut
        excess -= cut


@kernel(fastmath={"contract"})
def _times(K: np.ndarray, beta: np.ndarray) -> np.ndarray:
    product = np.zeros(len(beta))
    for i in range(len(beta)):
        weight = beta[i]
        if weight != 0:
            for j in range(len(beta)):
                product[j] += weight * K[i, j]
    return product


@kernel()
def _offsets(beta: float, lower: float, upper: float, epsilon: float) -> tuple[float, float]:
    """Added to the residual, these give the gain per unit of raising a multiplier, and the cost of lowering it."""
    rising = -epsilon if beta >= 0 else epsilon
    falling = epsilon if beta <= 0 else -epsilon
    return rising if beta < upper else -np.inf, falling if beta > lower else np.inf


@kernel()
def _tagged(value: np.float32, index: int, mask: np.int32) -> np.int32:
    """An integer that sorts as `value` does, with `index` in its last bits: max vectorises, argmax does not."""
    bits = np.float32(value).view(np.int32)
    return np.int32((np.int32(bits ^ 0x7FFFFFFF if bits < 0 else bits) & ~mask) | index)


@kernel(fastmath={"contract", "nsz"})
def _take_steps(
    K: np.ndarray,
    target: np.ndarray,
    fitted: np.ndarray,
    epsilon: float,
    lower: np.ndarray,
    upper: np.ndarray,
    beta: np.ndarray,
    tolerance: float,
    steps: int,
) -> bool:
    """Move weight to the multiplier i that gains most, from the j that lowers the objective most. True if optimal."""
    n = len(beta)
    work = np.empty((4, n), np.float32)
    residual, rising, falling, diagonal = work[0], work[1], work[2], work[3]
    for k in range(n):
        residual[k], diagonal[k] = target[k] - fitted[k], K[k, k]
        rising[k], falling[k] = _offsets(beta[k], lower[k], upper[k], epsilon)
    mask = np.int32(1)
    while mask < n - 1:
        mask = np.int32(2 * mask + 1)
    zero, least = np.float32(0), np.int32(-(2**31))
    i = j = np.uint32(0)
    moved = top = zero
    for _ in range(steps):
        best = least
        for k in range(n):
            value = residual[k] - moved * (K[i, k] - K[j, k])
            residual[k] = value
            # Measured from the last top, the values that matter are small, and the tag costs them no precision.
            best = max(best, _tagged(value + (rising[k] - top), k, mask))
        i = np.uint32(best & mask)
        top, own = residual[i] + rising[i], diagonal[i]
        best = least
        for k in range(n):
            slope = top - (residual[k] + falling[k])
            curvature = own + diagonal[k] - K[i, k] - K[i, k]
            gain = slope * abs(slope) / (curvature if curvature > FLAT else FLAT)
            best = max(best, np.int32((np.float32(gain).view(np.int32) & ~mask) | k))
        j = np.uint32(best & mask)
        slope = top - (residual[j] + falling[j])
        if slope < tolerance and _is_optimal(residual, falling, np.float32(top - tolerance)):
            for k in range(n):
                fitted[k] += np.float32(target[k] - fitted[k]) - residual[k]
            return True
        curvature = max(own + diagonal[j] - K[i, j] - K[i, j], FLAT)
        # The penalty has a kink at zero, so a step ends there as it does at a bound.
        ceiling = upper[i] if beta[i] >= 0 else 0.0
        floor = lower[j] if beta[j] <= 0 else 0.0
        step = min(np.float64(slope / curvature), ceiling - beta[i], beta[j] - floor)
        beta[i] = ceiling if step == ceiling - beta[i] else beta[i] + step
        beta[j] = floor if step == beta[j] - floor else beta[j] - step
        moved = np.float32(step)
        rising[i], falling[i] = _offsets(beta[i], lower[i], upper[i], epsilon)
        rising[j], falling[j] = _offsets(beta[j], lower[j], upper[j], epsilon)
    return False


@kernel()
def _is_optimal(residual: np.ndarray, falling: np.ndarray, level: np.float32) -> bool:
    """Whether no multiplier can be lowered at a cost below `level`."""
    cheaper = False
    for k in range(len(residual)):
        cheaper |= residual[k] + falling[k] < level
    return not cheaper


@kernel()
def _newton_steps(
    K: np.ndarray,
    target: np.ndarray,
    epsilon: float,
    lower: np.ndarray,
    upper: np.ndarray,
    beta: np.ndarray,
    budget: float,
) -> None:
    """Head for the optimum of the free multipliers. If one meets a bound on the way, fix it there and go on.

    `budget` is in multiplications, and keeps these steps from costing much more than the pairs do.
    """
    fitted, free = _times(K, beta), np.empty(len(beta), np.int64)
    while True:
        count = 0
        for i in range(len(beta)):
            free[count] = i
            count += beta[i] != 0 and lower[i] < beta[i] < upper[i]
        budget -= count**3 / 6 + 4 * count**2
        if count < 3 or budget < 0:
            return
        direction = _newton_direction(K, target, fitted, epsilon, beta, free[:count])
        step, blocker, wall = 1.0, -1, 0.0
        for a in range(count):
            if not np.isfinite(direction[a]):
                return
            i = free[a]
            limit = 0.0 if direction[a] * beta[i] < 0 else upper[i] if beta[i] > 0 else lower[i]
            if abs(limit - beta[i]) < step * abs(direction[a]):
                step, blocker, wall = (limit - beta[i]) / direction[a], i, limit
        for a in range(count):
            beta[free[a]] += step * direction[a]
            for b in range(count):
                fitted[free[b]] += step * direction[a] * K[free[a], free[b]]
        if blocker < 0:
            return
        beta[blocker] = wall


@kernel()
def _newton_direction(
    K: np.ndarray, target: np.ndarray, fitted: np.ndarray, epsilon: float, beta: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """The last free multiplier moves against all the others, which keeps their sum at zero."""
    size, last = len(free) - 1, free[-1]
    system = new_system(size)
    for a in range(size):
        i = free[a]
        shift = np.float64(K[last, last]) - K[i, last]
        for b in range(a, size):
            system[a, b] = shift + K[i, free[b]] - K[last, free[b]]
        system[a, a] += DAMPING * (K[i, i] + K[last, last])
        system[a, -1] = target[i] - fitted[i] - epsilon * np.sign(beta[i])
        system[a, -1] -= target[last] - fitted[last] - epsilon * np.sign(beta[last])
    factorise(system)
    direction = np.zeros(size + 1)
    substitute(system, direction[:size])
    for a in range(size):
        direction[size] -= direction[a]
    return direction


@kernel()
def _snap(beta: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> None:
    """A multiplier that only rounding keeps from a bound, or from zero, must not set the intercept as a free one."""
    for i in range(len(beta)):
        nearest = upper[i] if 2 * beta[i] > upper[i] else lower[i] if 2 * beta[i] < lower[i] else 0.0
        beta[i] = nearest if abs(beta[i] - nearest) < 1e-12 * min(upper[i] - lower[i], 1e3) else beta[i]


@kernel()
def _intercept(
    target: np.ndarray, fitted: np.ndarray, epsilon: float, lower: np.ndarray, upper: np.ndarray, beta: np.ndarray
) -> float:
    """The mean of what the free multipliers ask for; without any, the middle of the range that the others allow."""
    total, free, low, high = 0.0, 0, -np.inf, np.inf
    for i in range(len(beta)):
        rising, falling = _offsets(beta[i], lower[i], upper[i], epsilon)
        residual = target[i] - fitted[i]
        low, high = max(low, residual + rising), min(high, residual + falling)
        total += residual + rising if rising == falling else 0.0
        free += rising == falling
    if free:
        return total / free
    if np.isinf(low) or np.isinf(high):  # One class only.
        return high if np.isinf(low) else low
    return (low + high) / 2
