"""Variational inference for BMTMKL (Costello et al. 2014), in the notation of Gönen's R code.

For each drug, sample weights a turn each kernel K_m into an output g_m ~ Normal(K_m a, 1/upsilon), and the response is
y ~ Normal(G'e + b, 1/epsilon). All drugs share the kernel weights e. The weights a, b and e have zero-mean normal priors
with precisions lambda, gamma and omega, and every precision has the same gamma prior.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri


@dataclass(frozen=True)
class GammaPrior:
    shape: float
    scale: float

    def precision(self, count: float, squares: np.ndarray) -> np.ndarray:
        """The posterior mean of a precision, given `count` deviations and the expected sum of their squares."""
        return (self.shape + count / 2) / (1 / self.scale + squares / 2)


class Drug:
    """The factors of the posterior that belong to one drug."""

    def __init__(self, kernels: np.ndarray, y: np.ndarray, prior: GammaPrior, a: np.ndarray, G: np.ndarray) -> None:
        """`kernels` is kernels x lines x lines; `a` and `G` are the starting means."""
        self.K, self.y, self.prior = kernels.reshape(-1, len(y)), y, prior
        self.H = self.K.T @ self.K
        self.a, self.a_variance, self.a_spread = a, np.ones(len(y)), np.trace(self.H)
        self.F = (self.K @ a).reshape(G.shape)
        self.G, self.G_covariance = G, np.eye(len(G))
        self.epsilon = (prior.shape + len(y) / 2) * prior.scale

    def update_sample_weights(self) -> None:
        """lambda, upsilon and then a. Of a's covariance S, only the diagonal and tr(HS) are ever needed."""
        n = len(self.y)
        lambdas = self.prior.precision(1, self.a**2 + self.a_variance)
        misfit = ((self.G - self.F) ** 2).sum() + n * np.trace(self.G_covariance) + self.a_spread
        self.upsilon = self.prior.precision(self.G.size, misfit)
        precision = self.upsilon * self.H
        precision.flat[:: n + 1] += lambdas
        root = _inverse_root(precision)
        self.a = self.upsilon * (root @ (self.G.ravel() @ self.K)) @ root
        self.a_variance = np.einsum("ij,ij->j", root, root)
        self.a_spread = max(n - lambdas @ self.a_variance, 0) / self.upsilon
        self.F = (self.K @ self.a).reshape(self.G.shape)

    def update_outputs(self, e: np.ndarray, ee: np.ndarray, be: np.ndarray) -> None:
        """G, given the moments of the kernel weights and this drug's bias."""
        self.G_covariance = np.linalg.inv(self.upsilon * np.eye(len(e)) + self.epsilon * ee)
        self.G = self.G_covariance @ (self.upsilon * self.F + self.epsilon * (np.outer(e, self.y) - be[:, None]))

    def update_noise(self, weights: np.ndarray, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """epsilon, given the moments of (b, e). Returns what this drug adds to their precision and to its mean."""
        design = np.vstack([np.ones(len(self.y)), self.G])
        products, covariances = design @ design.T, design @ self.y
        products[1:, 1:] += len(self.y) * self.G_covariance
        misfit = self.y @ self.y - 2 * weights @ covariances + (products * moments).sum()
        self.epsilon = self.prior.precision(len(self.y), max(misfit, 0))
        return self.epsilon * products, self.epsilon * covariances


class Posterior:
    """All drugs, and the joint factor of their biases and the kernel weights: w = (b_1, ..., b_T, e_1, ..., e_P)."""

    def __init__(self, drugs: list[Drug], prior: GammaPrior) -> None:
        self.drugs, self.prior = drugs, prior
        self.w = np.concatenate([np.zeros(len(drugs)), np.ones(len(drugs[0].G))])
        self.w_covariance = np.eye(len(self.w))

    def update(self) -> None:
        """One iteration."""
        moments = np.outer(self.w, self.w) + self.w_covariance
        precision, evidence = np.diag(self.prior.precision(1, np.diag(moments))), np.zeros(len(self.w))
        for index, drug in enumerate(self.drugs):
            own = self._terms(index)
            weights, own_moments = self.w[own], moments[np.ix_(own, own)]
            drug.update_sample_weights()
            drug.update_outputs(weights[1:], own_moments[1:, 1:], own_moments[0, 1:])
            products, covariances = drug.update_noise(weights, own_moments)
            precision[np.ix_(own, own)] += products
            evidence[own] += covariances
        self.w_covariance = np.linalg.inv(precision)
        self.w = self.w_covariance @ evidence

    def predict(self, index: int, kernels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Mean and variance of one drug's response. `kernels` is kernels x queries x that drug's training lines."""
        drug, own = self.drugs[index], self._terms(index)
        design = np.vstack([np.ones(kernels.shape[1]), kernels @ drug.a])
        uncertainty = (design * (self.w_covariance[np.ix_(own, own)] @ design)).sum(axis=0)
        return self.w[own] @ design, 1 / drug.epsilon + uncertainty

    def _terms(self, index: int) -> np.ndarray:
        return np.array([index, *range(len(self.drugs), len(self.w))])


def _inverse_root(precision: np.ndarray) -> np.ndarray:
    """R with R'R the inverse of `precision`, which is overwritten."""
    factor, failed = dpotrf(precision.T, lower=True, overwrite_a=True)
    if failed:
        raise ValueError("BMTMKL's posterior is singular under this prior. Choose alpha and beta nearer to 1.")
    return dtrtri(factor, lower=True, overwrite_c=True)[0]
