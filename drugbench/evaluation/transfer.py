"""From a training set to a cohort that was measured elsewhere."""

from dataclasses import dataclass, replace

import numpy as np

from drugbench.evaluation.dataset import Dataset, Profiles
from drugbench.evaluation.fold import Fold, column_means, imputed
from drugbench.models.harmonize import NEEDS_COHORT, harmonize


@dataclass(frozen=True, kw_only=True, eq=False)
class Harmonizer:
    """A method, with Shambhala's optional sets laid out on the training genes. A gene that a set lacks is all NaN."""

    method: str = "none"
    calibration: np.ndarray | None = None
    reference: np.ndarray | None = None

    @property
    def sets(self) -> dict[str, np.ndarray]:
        sets = {"calibration": self.calibration, "reference": self.reference}
        return {name: matrix for name, matrix in sets.items() if matrix is not None}


@dataclass(frozen=True, kw_only=True, eq=False)
class Cohort:
    """New samples, on the genes that they share with the training data."""

    profiles: Profiles
    genes: np.ndarray
    """The training column of each of its genes."""


def _filled(cohort: np.ndarray, training_means: np.ndarray, method: str) -> np.ndarray:
    """Impute on the cohort's own scale, without making one sample depend on another unless the method does anyway."""
    if not np.isnan(cohort).any():
        return cohort
    if method in NEEDS_COHORT:
        return imputed(cohort, column_means(cohort))
    return imputed(cohort, training_means + column_means((cohort - training_means).T)[:, None])


def whole(data: Dataset, seed: int, inner_count: int = 5) -> Fold:
    """The fold that trains on everything."""
    return Fold(data, np.arange(len(data.labels)), np.arange(0), seed, inner_count)


def towards(data: Dataset, cohort: Cohort, harmonizer: Harmonizer, seed: int) -> Fold:
    """The fold that trains on `data` and tests on `cohort`, harmonised once for all models.

    Genes are still chosen on the training data as they were measured: z-scores or ranks would blind most selectors.
    """
    own = data.profiles.take_genes(cohort.genes)
    means = column_means(own.expression)
    sets = {name: matrix[:, cohort.genes] for name, matrix in harmonizer.sets.items()}
    harmonized = harmonize(
        harmonizer.method,
        imputed(own.expression, means) if own.has_gaps else own.expression,
        _filled(cohort.profiles.expression, means, harmonizer.method),
        **{name: imputed(matrix, column_means(matrix)) for name, matrix in sets.items()},
        seed=seed,
    )
    joint = Profiles(
        expression=np.concatenate(harmonized, dtype=np.float32),
        tissues=np.concatenate([own.tissues, cohort.profiles.tissues]),
        views=tuple(np.concatenate(pair) for pair in zip(own.views, cohort.profiles.views, strict=False)),
    )
    # The responses keep their length: a fold reads them at training rows only, and the cohort has none to leak.
    train, test = np.split(np.arange(len(joint.expression)), [len(data.labels)])
    return Fold(replace(data, profiles=joint), train, test, seed, selects_on=whole(replace(data, profiles=own), seed))


def check_fold(data: Dataset, seed: int) -> Fold:
    """Train on everything and test on a dozen made-up profiles, whose scores later show that a model is the same."""
    first, second = (data.profiles.take(np.arange(start, start + 12) % len(data.labels)) for start in (0, 5))
    blends = Profiles(
        expression=0.7 * first.expression + 0.3 * second.expression, tissues=first.tissues, views=first.views
    )
    cohort = Cohort(profiles=blends, genes=np.arange(blends.expression.shape[1]))
    return towards(data, cohort, Harmonizer(), seed)
