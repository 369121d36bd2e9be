"""Variational inference for BMTMKL (Costello et al. 2014), for all drugs at once.

For each drug, sample weights a turn each kernel K_m into an output g_m ~ Normal(K_m a, 1/upsilon), and the response
is y ~ Normal(G'e + b, 1/epsilon). All drugs share the kernel weights e. The weights a, b and e have zero-mean normal
priors with precisions lambda, gamma and omega, and every precision has the same gamma prior.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dsymv
from scipy.linalg.lapack import dpotrf, dpotri


@dataclass(frozen=True)
class GammaPrior:
    shape: float
    scale: float

    def precision(self, count: np.ndarray | int, squares: np.ndarray) -> np.ndarray:
        """The posterior mean of a precision, given `count` deviations and the expected sum of their squares."""
        return (self.shape + count / 2) / (1 / self.scale + squares / 2)


class Posterior:
    """The means and covariances of a, G and (b, e). Arrays have drugs first and lines last, and 0 where unmeasured.

    `kernels` is kernels x lines x lines, and `Y` is drugs x lines with NaN for gaps. `start` holds the first means of
    a and G, which otherwise are 0. With `slack` 0 each iteration is exactly the original's; see `WeightCovariance`.
    """

    def __init__(
        self,
        kernels: np.ndarray,
        Y: np.ndarray,
        prior: GammaPrior,
        *,
        slack: float,
        start: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> None:
        self.prior, self.K = prior, kernels.reshape(-1, Y.shape[1])
        self.measured, self.y = ~np.isnan(Y), np.nan_to_num(Y)
        self.n, drugs = self.measured.sum(axis=1), len(Y)
        self.a: np.ndarray = start[0].copy() if start else np.zeros(Y.shape)
        self.G: np.ndarray = start[1] if start else np.zeros((drugs, len(kernels), Y.shape[1]))
        self.a_covariances = [WeightCovariance(kernels, np.flatnonzero(row), slack) for row in self.measured]
        self.a_variance = np.ones(Y.shape)
        self.F, self.F_variance = self._outputs(), np.array([np.trace(own.H) for own in self.a_covariances])
        self.G_covariance = np.tile(np.eye(len(kernels)), (drugs, 1, 1))
        self.epsilon = (prior.shape + self.n / 2) * prior.scale
        self.w = np.concatenate([np.zeros(drugs), np.ones(len(kernels))])
        """(b_1, ..., b_T, e_1, ..., e_P)."""
        self.w_covariance = np.eye(len(self.w))
        self.own = np.array([[drug, *range(drugs, len(self.w))] for drug in range(drugs)])
        """For each drug, where its (b, e) lie in w."""

    def update(self) -> None:
        """One iteration."""
        moments = np.outer(self.w, self.w) + self.w_covariance
        own_moments = moments[self.own[:, :, None], self.own[:, None, :]]
        upsilon = self._update_sample_weights()
        self._update_outputs(upsilon, own_moments)
        self._update_bias_and_kernel_weights(self.prior.precision(1, np.diag(moments)), own_moments)

    def predict(self, drug: int, kernels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of one drug's response. `kernels` is kernels x queries x lines."""
        own, design = self.own[drug], np.vstack([np.ones(kernels.shape[1]), kernels @ self.a[drug]])
        uncertainty = (design * (self.w_covariance[np.ix_(own, own)] @ design)).sum(axis=0)
        return self.w[own] @ design, 1 / self.epsilon[drug] + uncertainty

    def _outputs(self) -> np.ndarray:
        """F: each K_m a."""
        return (self.a @ self.K.T).reshape(self.G.shape) * self.measured[:, None]

    def _update_sample_weights(self) -> np.ndarray:
        """lambda, upsilon (which it returns) and a. The bound is quadratic in a, so one Newton step solves for it."""
        lambdas, errors = self.prior.precision(1, self.a**2 + self.a_variance), self.G - self.F
        misfit = (errors**2).sum(axis=(1, 2)) + self.n * np.einsum("tmm->t", self.G_covariance) + self.F_variance
        upsilon = self.prior.precision(self.n * self.G.shape[1], misfit)
        gradient = upsilon[:, None] * (errors.reshape(len(errors), -1) @ self.K) - lambdas * self.a
        for drug, covariance in enumerate(self.a_covariances):
            own = drug, covariance.lines
            step, self.a_variance[own] = covariance.solve(lambdas[own], upsilon[drug], gradient[own])
            self.a[own] += step
        # tr(HS), from tr((diag(lambda) + upsilon H) S) = n.
        self.F_variance = np.maximum((self.measured * (1 - lambdas * self.a_variance)).sum(axis=1), 0) / upsilon
        self.F = self._outputs()
        return upsilon

    def _update_outputs(self, upsilon: np.ndarray, moments: np.ndarray) -> None:
        """G, given each drug's second moments of (b, e)."""
        upsilon, epsilon, e = upsilon[:, None, None], self.epsilon[:, None, None], self.w[len(self.y) :]
        self.G_covariance = np.linalg.inv(upsilon * np.eye(len(e)) + epsilon * moments[:, 1:, 1:])
        pull = upsilon * self.F + epsilon * (e[:, None] * self.y[:, None] - moments[:, 1:, :1])
        self.G = self.G_covariance @ pull * self.measured[:, None]

    def _update_bias_and_kernel_weights(self, prior_precision: np.ndarray, moments: np.ndarray) -> None:
        """epsilon, and then w: a Bayesian regression of each drug's response on (1, G)."""
        design = np.concatenate([self.measured[:, None], self.G], axis=1)
        products, covariances = design @ design.transpose(0, 2, 1), np.einsum("tmi,ti->tm", design, self.y)
        products[:, 1:, 1:] += self.n[:, None, None] * self.G_covariance
        explained = 2 * (self.w[self.own] * covariances).sum(axis=1) - (products * moments).sum(axis=(1, 2))
        self.epsilon = self.prior.precision(self.n, np.maximum((self.y**2).sum(axis=1) - explained, 0))
        precision = np.diag(prior_precision)
        np.add.at(precision, (self.own[:, :, None], self.own[:, None, :]), self.epsilon[:, None, None] * products)
        self.w_covariance = np.linalg.inv(precision)
        self.w = self.w_covariance @ np.bincount(self.own.ravel(), (self.epsilon[:, None] * covariances).ravel())


class WeightCovariance:
    """The covariance of one drug's sample weights: S = (diag(lambda) + upsilon H)^-1, where H sums each K_m K_m'.

    This inverse is nearly all the cost of an iteration, yet upsilon S depends only on the ratios lambda / upsilon,
    which settle early. So it is inverted anew only once a ratio has moved by more than the fraction `slack`; until
    then, its diagonal follows to first order, and a Newton step's small error is made good by the next.
    """

    def __init__(self, kernels: np.ndarray, lines: np.ndarray, slack: float) -> None:
        self.lines, self.slack = lines, slack
        self.H = np.zeros((len(lines), len(lines)))
        for kernel in kernels:
            own = kernel.take(lines, axis=0).take(lines, axis=1)
            self.H += own @ own.T
        self.ratios = np.full(len(lines), np.inf)

    def solve(self, lambdas: np.ndarray, upsilon: float, gradient: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """S times the gradient, and the diagonal of S."""
        ratios = lambdas / upsilon
        if abs(ratios / self.ratios - 1).max() > self.slack:
            self._invert(ratios)
        diagonal = self.diagonal / (1 + self.elasticity * (ratios / self.ratios - 1))
        return dsymv(1 / upsilon, self.inverse, gradient, lower=True), diagonal / upsilon

    def _invert(self, ratios: np.ndarray) -> None:
        matrix = self.H.copy().T
        # Under an extreme prior the ratios can vanish beside H's rounding error, which would leave it singular.
        np.fill_diagonal(matrix, self.H.diagonal() + np.maximum(ratios, 1e-14 * np.trace(self.H)))
        self.inverse = dpotri(dpotrf(matrix, lower=True, overwrite_a=True)[0], lower=True, overwrite_c=True)[0]
        self.ratios, self.diagonal = ratios, self.inverse.diagonal().copy()
        # The relative fall of each diagonal entry as the ratios rise together.
        self.elasticity = dsymv(1.0, self.inverse**2, ratios, lower=True) / self.diagonal
