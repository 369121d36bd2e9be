"""Linear support vector machines by a primal-dual interior-point method with Mehrotra's corrector.

    minimise  b'Kb / 2 - target'b + epsilon sum(x)    subject to  sum(b) = 0,  0 <= x <= bounds

where b sums the rows of signs * x. Regression has a row of +1 and a row of -1; classification has one, the classes.
Methods that move two multipliers at a time crawl when K is nearly singular. This one takes a few dozen Newton steps at
most, whatever K is, each with one Cholesky factorisation.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

SIDES = np.array([1.0, -1.0]).reshape(2, 1, 1)
MAX_STEPS = 60
LENIENCE = 100
"""At a huge C, rounding can end the progress short of the tolerance. The best point serves if within this factor."""
DAMPING = 1e-14
"""Of K's trace: keeps a Newton system positive definite when K is singular."""

Inverse = Callable[[np.ndarray], np.ndarray]


class Dense:
    """K itself. A Newton step is cubic in samples."""

    def __init__(self, K: np.ndarray) -> None:
        self.K, self.trace = K, np.trace(K)

    def times(self, weights: np.ndarray) -> np.ndarray:
        return self.K @ weights

    def inverse(self, added: np.ndarray) -> Inverse:
        """Of K with `added` on its diagonal."""
        system = self.K.copy().T
        np.fill_diagonal(system, self.K.diagonal() + added)
        return partial(cho_solve, cho_factor(system, lower=True, overwrite_a=True), check_finite=False)


class LowRank:
    """K = ZZ', for many samples of few genes. By Woodbury's identity, a Newton step is linear in samples."""

    def __init__(self, Z: np.ndarray) -> None:
        self.Z, self.trace = Z, np.vdot(Z, Z)

    def times(self, weights: np.ndarray) -> np.ndarray:
        return self.Z @ (weights @ self.Z)

    def inverse(self, added: np.ndarray) -> Inverse:
        root = np.sqrt(added)[:, None]
        W = self.Z / root
        inner = Dense(W.T @ W).inverse(np.ones(W.shape[1]))
        return lambda right: (right / root - W @ inner(W.T @ (right / root))) / root


class Point(NamedTuple):
    """A point, or a step. Arrays are (lower or upper bound, row of signs, sample)."""

    slack: np.ndarray
    """x and bounds - x."""
    price: np.ndarray
    """The Lagrange multipliers of those bounds. At the optimum, each price or its slack is zero."""
    intercept: float

    @property
    def gap(self) -> float:
        return float(np.mean(self.slack * self.price))

    def moved(self, step: "Point", reach: float) -> "Point":
        """Take the whole step, or go `reach` of the way to the first bound that it meets."""
        length = reach / max(reach, -(step.slack / self.slack).min(), -(step.price / self.price).min())
        return Point(
            self.slack + length * step.slack, self.price + length * step.price, self.intercept + length * step.intercept
        )


def regress(K: Dense | LowRank, y: np.ndarray, C: float, epsilon: float, tolerance: float) -> tuple[np.ndarray, float]:
    """Each sample's weight in an epsilon-SVR, and the intercept."""
    return _solve(K, y, epsilon, SIDES[:, 0], np.full((2, len(y)), C), tolerance)


def classify(K: Dense | LowRank, signs: np.ndarray, bounds: np.ndarray, tolerance: float) -> tuple[np.ndarray, float]:
    """The same for a C-SVC. `signs` are +1 or -1, and `bounds` holds each sample's C."""
    return _solve(K, signs, 0.0, signs[None], bounds[None], tolerance)


def _solve(
    K: Dense | LowRank, target: np.ndarray, epsilon: float, signs: np.ndarray, bounds: np.ndarray, tolerance: float
) -> tuple[np.ndarray, float]:
    point = Point(np.array([bounds / 2, bounds / 2]), np.ones((2, *bounds.shape)), 0.0)
    least_multiplier = min(bounds.min(), len(target) / max(K.trace, len(target)))
    nearest = np.inf
    for _ in range(MAX_STEPS):
        weights = (signs * point.slack[0]).sum(axis=0)
        gradient = signs * (K.times(weights) + point.intercept - target) + epsilon
        # The gap is a multiplier times a fitted value, and the error of the fit falls as its root.
        small_gap = tolerance**2 * max(point.slack[0].mean(), least_multiplier)
        distance = max(point.gap / small_gap, abs(gradient - point.price[0] + point.price[1]).max() / tolerance)
        if distance < nearest:
            nearest, answer = distance, (weights, point.intercept)
        if distance < 1:
            break
        step = _newton(K, signs, point, gradient)
        trial = step(np.zeros(1))
        centre = point.moved(trial, 1).gap ** 3 / point.gap**2
        point = point.moved(step(centre - trial.slack * trial.price), 0.995)
    if nearest > LENIENCE:
        raise ValueError("The linear support vector machine did not converge. Scale the genes, or lower C.")
    return answer


def _newton(K: Dense | LowRank, signs: np.ndarray, point: Point, gradient: np.ndarray) -> Callable[[np.ndarray], Point]:
    """Linearise the conditions of optimality at a point, and reduce them to one equation for each sample."""
    give = 1 / (point.price / point.slack).sum(axis=0)
    stiffness = 1 / give.sum(axis=0)
    inverse = K.inverse(stiffness + DAMPING * K.trace)

    def step(products: np.ndarray) -> Point:
        """The step after which each slack times its price would be `products`."""
        force = (SIDES * products / point.slack).sum(axis=0) - gradient
        unopposed = (signs * force * give).sum(axis=0)
        free, response = inverse(np.column_stack([unopposed * stiffness, np.ones(len(stiffness))])).T
        intercept = (free.sum() + (signs * point.slack[0]).sum()) / response.sum()
        fitted = (unopposed - (free - intercept * response)) * stiffness
        slack = SIDES * (force - signs * fitted) * give
        return Point(slack, (products - point.price * slack) / point.slack - point.price, intercept)

    return step
