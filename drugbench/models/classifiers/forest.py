"""A random forest that is grown once for every number of trees."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier


class Forest(RandomForestClassifier):
    """scikit-learn's forest. With one seed, a smaller forest is the first trees of a larger one."""

    grid_parameters = ("n_estimators",)

    def score_grid(
        self, points: Sequence[Mapping[str, Any]], X: np.ndarray, y: np.ndarray, queries: np.ndarray
    ) -> np.ndarray:
        """The probability of the second class, at each point."""
        sizes = np.array([point.get("n_estimators", self.n_estimators) for point in points])
        if sizes.dtype.kind != "i" or sizes.min() < 1:
            raise ValueError(f"n_estimators must be positive whole numbers, not {sizes.tolist()}.")
        forest = clone(self).set_params(n_estimators=int(sizes.max())).fit(X, y)
        queries = np.ascontiguousarray(queries, dtype=np.float32)
        votes = np.cumsum([tree.predict_proba(queries, check_input=False)[:, 1] for tree in forest.estimators_], axis=0)
        return votes[sizes - 1] / sizes[:, np.newaxis]
