"""Tuning and training: the same few steps for every model, in `crossval`, `fit` and `predict`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone

from drugbench.evaluation import metrics
from drugbench.evaluation.dataset import Dataset
from drugbench.evaluation.fold import Fold
from drugbench.evaluation.recipe import Recipe
from drugbench.labels.classes import MISSING, has_class, smaller_class
from drugbench.models import scoring
from drugbench.models.sharing import sharing

Point = dict[str, Any]


class Trained(NamedTuple):
    estimator: BaseEstimator
    queries: np.ndarray
    scores: np.ndarray
    calls: np.ndarray
    n_train: int


def _estimator(fold: Fold, recipe: Recipe) -> BaseEstimator:
    """A fresh estimator, seeded by the fold unless the user gave a seed."""
    estimator = clone(recipe.definition.estimator)
    params = estimator.get_params()
    settings: Point = {n: fold.seed for n, value in params.items() if n.endswith("random_state") and value is None}
    if recipe.definition.takes_views and fold.data.profiles.views:
        settings["views"] = tuple(view.shape[1] for view in fold.data.profiles.views)
    return estimator.set_params(**settings)


def _judge(raw: np.ndarray, estimator: BaseEstimator, recipe: Recipe, data: Dataset) -> tuple[np.ndarray, np.ndarray]:
    """Scores that rise with sensitivity, and calls: by a classifier's midpoint, or for a regressor by the cutoffs."""
    if not np.isfinite(raw).all():
        raise ValueError("the model gave a score that is not a finite number")
    if recipe.classifies:
        return raw, (raw > scoring.midpoint(estimator)).astype(np.int8)
    potency = data.measure.from_native(raw) if recipe.definition.native_response and data.measure else raw
    return potency, data.cutoffs.classify(potency) if data.cutoffs else np.full(raw.shape, MISSING, dtype=np.int8)


def sweep(fold: Fold, recipe: Recipe, points: Sequence[Point]) -> tuple[np.ndarray, np.ndarray]:
    """The test samples' scores and calls, with a row for each grid point."""
    estimator, lesson = _estimator(fold, recipe), fold.lesson(recipe)
    with sharing():
        raw = scoring.grid_scores(estimator, points, lesson.X, lesson.y, lesson.queries, **lesson.fit_params)
    return _judge(raw, estimator, recipe, fold.data)


def _merits(inner: Fold, recipe: Recipe, metric: str) -> np.ndarray:
    """How well each grid point does in one inner fold. Higher is better."""
    (scores, calls), labels = sweep(inner, recipe, recipe.points), inner.data.labels[inner.test]
    if metric == "rmse":
        return -metrics.rmse(inner.data.potency[inner.test], scores)
    if metric == "auc":
        return np.array([metrics.auc(labels, row) for row in scores])
    return metrics.balanced_accuracy(labels, calls)


def tune(fold: Fold, recipe: Recipe) -> Point:
    """The grid point that is best on average in the inner folds. A drug without classes has only RMSE to go by."""
    if len(recipe.points) == 1:
        return recipe.points[0]
    metric = recipe.tune_for if fold.data.has_classes else "rmse"
    scorable = (inner for inner in fold.inner if metric == "rmse" or smaller_class(fold.data.labels[inner.test]))
    merits = [_merits(inner, recipe, metric) for inner in scorable]
    if not merits:
        raise ValueError("no inner fold holds both classes, so the grid cannot be tuned")
    return recipe.points[int(np.mean(merits, axis=0).round(12).argmax())]


def train(fold: Fold, recipe: Recipe, point: Point) -> Trained:
    """Fit at one grid point, and score the test samples."""
    lesson = fold.lesson(recipe)
    estimator = _estimator(fold, recipe).set_params(**point)
    estimator.fit(lesson.X, lesson.y, **lesson.fit_params)
    scores, calls = _judge(scoring.scores(estimator, lesson.queries), estimator, recipe, fold.data)
    size = estimator.training_size(lesson.queries) if hasattr(estimator, "training_size") else len(lesson.X)
    return Trained(estimator, lesson.queries, scores, calls, int(size))


def balance_thresholds(fold: Fold, recipe: Recipe, point: Point, factors: Sequence[float]) -> list[float]:
    """For each B, the threshold that minimises B x FP + FN on inner out-of-fold scores (Borisov et al. 2021, 3.1)."""
    scores = np.concatenate([sweep(inner, recipe, [point])[0][0] for inner in fold.inner])
    labels = fold.data.labels[np.concatenate([inner.test for inner in fold.inner])]
    clear = has_class(labels)
    return [metrics.cheapest_threshold(labels[clear], scores[clear], factor) for factor in factors]
