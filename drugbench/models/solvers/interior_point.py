"""Epsilon-SVR by a primal-dual interior-point method with Mehrotra's corrector.

    minimise  b'Kb / 2 - y'b + epsilon sum(x)    subject to  sum(b) = 0,  0 <= x <= C,  where b = x[0] - x[1]

Methods that move two multipliers at a time crawl when K is nearly singular. This one takes about a dozen Newton steps
whatever K is, each with one Cholesky factorisation.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

SIGNS = np.array([[1.0], [-1.0]])
SIDES = SIGNS[:, :, None]
MAX_STEPS = 100
DAMPING = 1e-12
"""Of K's trace: keeps a Newton system positive definite when K is singular."""


class Point(NamedTuple):
    """A point, or a step. Arrays are (lower or upper bound, sign, sample)."""

    slack: np.ndarray
    """x and C - x."""
    price: np.ndarray
    """The Lagrange multipliers of those bounds. At the optimum, each price or its slack is zero."""
    intercept: float

    @property
    def weights(self) -> np.ndarray:
        return self.slack[0, 0] - self.slack[0, 1]

    @property
    def gap(self) -> float:
        return float(np.mean(self.slack * self.price))

    def moved(self, step: "Point", reach: float) -> "Point":
        """Take the whole step, or go `reach` of the way to the first bound that it meets."""
        length = reach / max(reach, -(step.slack / self.slack).min(), -(step.price / self.price).min())
        return Point(*(value + length * change for value, change in zip(self, step, strict=True)))


def solve(K: np.ndarray, y: np.ndarray, C: float, epsilon: float, tolerance: float) -> tuple[np.ndarray, float]:
    """Each sample's weight, and the intercept. `tolerance` is for the fitted values, which move as the gap's root."""
    point = Point(np.full((2, 2, len(y)), C / 2), np.ones((2, 2, len(y))), 0.0)
    for _ in range(MAX_STEPS):
        gradient = SIGNS * (K @ point.weights + point.intercept - y) + epsilon
        unbalanced = abs(gradient - point.price[0] + point.price[1]).max()
        if unbalanced < tolerance and point.gap < tolerance**2 * min(C, 1 / max(K.diagonal().mean(), 1)):
            return point.weights, point.intercept
        newton = _Newton(K, point, gradient)
        trial = newton.step(np.zeros(1))
        centre = point.moved(trial, 1).gap ** 3 / point.gap**2
        point = point.moved(newton.step(centre - trial.slack * trial.price), 0.995)
    raise ValueError("The linear SVR did not converge. Lower C or raise tol.")


class _Newton:
    """The conditions of optimality, linearised at a point and reduced to one equation for each sample."""

    def __init__(self, K: np.ndarray, point: Point, gradient: np.ndarray) -> None:
        self.point, self.gradient = point, gradient
        self.give = 1 / (point.price / point.slack).sum(axis=0)
        stiffness = 1 / self.give.sum(axis=0) + DAMPING * np.trace(K)
        system = K.copy().T
        np.fill_diagonal(system, K.diagonal() + stiffness)
        self.factor = cho_factor(system, lower=True, overwrite_a=True, check_finite=False)

    def step(self, products: np.ndarray) -> Point:
        """The step after which each slack times its price would be `products`."""
        point, give = self.point, self.give
        force = (SIDES * products / point.slack).sum(axis=0) - self.gradient
        unopposed = (SIGNS * force * give).sum(axis=0)
        right = np.column_stack([unopposed / give.sum(axis=0), np.ones(len(unopposed))])
        free, response = cho_solve(self.factor, right, check_finite=False).T
        intercept = (free.sum() + point.weights.sum()) / response.sum()
        fitted = (unopposed - (free - intercept * response)) / give.sum(axis=0)
        slack = SIDES * (force - SIGNS * fitted) * give
        return Point(slack, (products - point.price * slack) / point.slack - point.price, intercept)
