"""FloWPS, the floating-window projective separator (Borisov et al. 2021)."""

from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from drugbench.models.binary import BinaryClassifier
from drugbench.models.flowps.auc import auc, auc_without_each
from drugbench.models.flowps.learners import RESPONDER, Explained, Learner, is_explained, make_learner
from drugbench.models.flowps.windows import Neighbourhood, neighbourhoods
from drugbench.models.parameters import InvalidParameterError, check_choice, check_number

MAX_WINDOWS = 50_000_000
"""In the leave-one-out grid. The default grid reaches this at about 2,100 samples."""


class FloWPSClassifier(BinaryClassifier):
    """Predict each sample from its own neighbours, on the genes where it lies inside the training data.

    A cell (m, k) keeps the genes with more than m training samples on either side of the query, and fits the learner on
    the k samples nearest to it. `fit` rates every cell by leave-one-out AUC. A new sample scores its mean prediction
    over the best cells, the prediction-accountable set. Give it a few marker genes, unscaled.

    Parameters
    ----------
    learner : "bnb", "knn", "ridge", "svm_linear", "svm_cubic", "random_forest", "adaboost", "mlp", or any scikit-learn
        classifier or regressor.
    m : the values of m, or one value. For N samples the default is 0 to min(10, N / 6).
    k : the values of k, or one value; any above N - 1 count as N - 1. The default is min(32, N / 2) to N - 1.
    p : a cell is accountable when its AUC is at least p times the best.
    votes : whether a classifier gives each cell its "hard" label, 0 or 100, or a "soft" percentage.
    class_weight : "balanced" or None, for the SVMs and the forest.
    random_state : seeds the learner.

    Attributes
    ----------
    profiles_, labels_ : the training set, as genes by samples and as 0 or 1.
    m_, k_ : the grid.
    loo_predictions_ : (m, k, samples) each training sample's prediction from the others.
    auc_ : (m, k) their AUC; NaN in a cell dropped because most samples keep no gene there.
    accountable_ : (m, k) the prediction-accountable set, as a mask.
    empty_windows_ : how many leave-one-out windows kept no gene, and so predicted the midpoint.
    """

    learner_: Learner
    profiles_: np.ndarray
    labels_: np.ndarray
    m_: np.ndarray
    k_: np.ndarray
    loo_predictions_: np.ndarray
    auc_: np.ndarray
    accountable_: np.ndarray

    def __init__(
        self,
        learner: str | BaseEstimator = "bnb",
        *,
        m: int | Sequence[int] | None = None,
        k: int | Sequence[int] | None = None,
        p: float = 0.9,
        votes: str = "hard",
        class_weight: str | None = "balanced",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.learner = learner
        self.m = m
        self.k = k
        self.p = p
        self.votes = votes
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Rate every cell in one leave-one-out pass, and keep those near the best."""
        check_choice("votes", self.votes, ("hard", "soft"))
        check_number("p", self.p, "[0, 1]")
        m = None if self.m is None else _axis("m", self.m, least=0)
        k = None if self.k is None else _axis("k", self.k, least=1)
        self.learner_ = make_learner(self.learner, self.class_weight, self.random_state, hard=self.votes == "hard")
        samples, labels = self._training_set(X, y)
        self.profiles_, self.labels_ = np.array(samples.T, order="C"), labels.astype(np.float64)
        self.m_, self.k_ = _grid(len(samples), m, k)

        self.loo_predictions_, empty = self._leave_one_out()
        self.empty_windows_ = int(empty.sum()) * len(self.k_)
        self.auc_ = auc(self._cells_by_sample(), self.labels_).reshape(len(self.m_), len(self.k_))
        # The least m stays whatever happens, so that some cell is accountable.
        self.auc_[1:][empty[1:] > len(samples) / 2] = np.nan
        self.accountable_ = self.auc_ >= self.p * np.nanmax(self.auc_)
        return self

    def flowps_score(self, X: ArrayLike) -> np.ndarray:
        """The mean prediction over the accountable cells: for a classifier, the percentage of votes for responder."""
        return self.decision_function(X) + self.learner_.midpoint

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The FloWPS score less the learner's midpoint, which is 0 for ridge and otherwise 50."""
        queries = self._queries(X)
        totals = np.zeros(len(queries))
        for row, query in enumerate(queries):
            for near, sizes, repeats in self._accountable_windows(query):
                totals[row] += (self._vote(self._predict(near, sizes)) - self.learner_.midpoint) @ repeats
        return totals / self.accountable_.sum()

    def leave_one_out_score(self) -> np.ndarray:
        """The original program's score of each training sample, over the cells that suit the other samples best.

        It is no honest estimate of performance if the genes were chosen with these samples' labels.
        """
        check_is_fitted(self)
        kept = ~np.isnan(self.auc_).ravel()
        predictions = self._cells_by_sample()[:, kept]
        aucs = auc_without_each(predictions, self.labels_)
        best = aucs.max(axis=1, keepdims=True)
        return predictions.mean(axis=1, where=(aucs > self.p * best) | (aucs == best))

    @available_if(lambda self: is_explained(self.learner))
    def gene_importances(self, X: ArrayLike) -> np.ndarray:
        """The paper's formula (section 3.2), averaged over the accountable cells and the samples of X.

        A gene counts 0 where it is trimmed, and so do all genes where no model is fitted.
        """
        queries = self._queries(X)
        assert isinstance(self.learner_, Explained)
        totals = np.zeros(self.n_features_in_)
        for query in queries:
            for near, sizes, repeats in self._accountable_windows(query):
                fitted = np.arange(len(sizes)) >= self._unanimous(near, sizes)
                for times in np.unique(repeats[fitted]):
                    totals[near.genes] += times * self.learner_.summed_importance(
                        near, sizes[fitted & (repeats == times)]
                    )
        return totals / (len(queries) * self.accountable_.sum())

    def _leave_one_out(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's prediction in each cell, and for each m how many samples keep no gene."""
        n = len(self.labels_)
        predictions = np.full((n, len(self.m_), len(self.k_)), self.learner_.midpoint)
        empty = np.full(len(self.m_), n)
        for i in range(n):
            others = np.arange(n) != i
            profiles, labels = self.profiles_.compress(others, axis=1), self.labels_[others]
            kept = 0
            for stretch, near in neighbourhoods(profiles, labels, self.profiles_[:, i], self.m_):
                predictions[i, stretch] = self._predict(near, self.k_)
                kept = stretch.stop
            predictions[i, :kept] = self._vote(predictions[i, :kept])
            empty[:kept] -= 1
        return predictions.transpose(1, 2, 0), empty

    def _cells_by_sample(self) -> np.ndarray:
        return self.loo_predictions_.transpose(2, 0, 1).reshape(len(self.labels_), -1)

    def _accountable_windows(self, query: np.ndarray) -> Iterator[tuple[Neighbourhood, np.ndarray, np.ndarray]]:
        """A new sample's neighbourhoods, each with its accountable window sizes and how many cells share each size."""
        for stretch, near in neighbourhoods(self.profiles_, self.labels_, query, self.m_):
            repeats = self.accountable_[stretch].sum(axis=0)
            cells = repeats.nonzero()[0]
            if len(cells):
                yield near, self.k_[cells], repeats[cells]

    def _unanimous(self, near: Neighbourhood, sizes: np.ndarray) -> int:
        """How many of these windows a classifier cannot be fitted on, as they hold one class. They are the smallest."""
        if not self.learner_.classifies:
            return 0
        first_dissenter = (near.labels != near.labels[0]).argmax() or len(near.labels)
        return int(sizes.searchsorted(first_dissenter, side="right"))

    def _predict(self, near: Neighbourhood, sizes: np.ndarray) -> np.ndarray:
        """A window of one class predicts that class."""
        unanimous = self._unanimous(near, sizes)
        predictions = self.learner_.sweep(near, sizes[unanimous:])
        return np.r_[np.full(unanimous, RESPONDER * near.labels[0]), predictions] if unanimous else predictions

    def _vote(self, predictions: np.ndarray) -> np.ndarray:
        """Rounded as in the original, which also lets an exact tie be seen as one. A tie votes non-responder."""
        rounded = predictions.round(4)
        if self.votes == "hard" and self.learner_.classifies:
            return RESPONDER * (rounded > self.learner_.midpoint)
        return rounded


def _axis(name: str, values: int | Sequence[int], least: int) -> np.ndarray:
    axis = np.atleast_1d(values)
    if axis.ndim != 1 or axis.size == 0 or axis.dtype.kind not in "iu" or axis.min() < least:
        raise InvalidParameterError(
            f"{name} must be a whole number of at least {least}, or a list of them, not {values!r}."
        )
    return np.unique(axis).astype(np.int64)


def _grid(n: int, m: np.ndarray | None, k: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    m = np.arange(min(10, n // 6) + 1) if m is None else m
    k = np.arange(min(32, (n + 1) // 2), n) if k is None else np.unique(np.minimum(k, n - 1))
    if n * len(m) * len(k) > MAX_WINDOWS:
        raise ValueError(
            f"{n} samples x {len(m)} values of m x {len(k)} values of k is more than {MAX_WINDOWS:,} windows. "
            "List fewer values of k."
        )
    return m, k
