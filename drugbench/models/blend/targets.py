"""What blend's regressions learn: a drug's response, helped by its other measures and by related drugs."""

import numpy as np

# In standard deviations. Extreme potencies are mostly extrapolated, and the classes part near the middle.
CLIP = 2.5
# Imaginary lines with uncorrelated responses, which keep the covariance invertible and chance correlations small.
PRIOR_LINES = 10
ITERATIONS = 8


def targets_of(responses: np.ndarray) -> np.ndarray:
    """Two columns without gaps: the first response, and the mean of all, weighted by their r^2 with the first."""
    varies = np.fmax.reduce(responses) > np.fmin.reduce(responses)
    if not varies[0]:
        raise ValueError("blend needs at least two different values in the first column of responses.")
    responses = responses[:, varies]
    filled = completed(np.clip((responses - np.nanmean(responses, axis=0)) / np.nanstd(responses, axis=0), -CLIP, CLIP))
    likeness = np.maximum(np.atleast_2d(np.corrcoef(filled.T))[0], 0) ** 2
    return np.column_stack([filled[:, 0], filled @ likeness / likeness.sum()])


def completed(scores: np.ndarray) -> np.ndarray:
    """Replace each NaN by its expectation given the rest of its row, under a multivariate normal fitted by EM."""
    gaps = np.isnan(scores)
    filled, uncertainty = np.where(gaps, 0, scores), np.diag(gaps.sum(axis=0, dtype=float))
    alike = [
        (np.flatnonzero((gaps == pattern).all(axis=1))[:, None], np.flatnonzero(pattern))
        for pattern in np.unique(gaps[gaps.any(axis=1)], axis=0)
    ]
    for _ in range(ITERATIONS):
        mean = filled.mean(axis=0)
        centred = filled - mean
        scatter = centred.T @ centred + uncertainty + PRIOR_LINES * np.eye(len(mean))
        precision = np.linalg.inv(scatter / (len(filled) + PRIOR_LINES))
        pulls = np.where(gaps, 0, centred) @ precision
        uncertainty = np.zeros_like(uncertainty)
        for rows, columns in alike:
            covariance = np.linalg.inv(precision[columns[:, None], columns])
            filled[rows, columns] = mean[columns] - pulls[rows, columns] @ covariance
            uncertainty[columns[:, None], columns] += len(rows) * covariance
    return filled
