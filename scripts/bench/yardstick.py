"""The three papers' protocols as a careful scikit-learn user would write them.

Genes are selected once per fold, not once per grid point, so the yardstick is no straw man.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.feature_selection import chi2, f_classif
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.metrics import balanced_accuracy_score, pairwise_distances
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC

Rows = tuple[np.ndarray, np.ndarray]
"""Training rows and test rows."""
POWERS = [10.0**exponent for exponent in range(-5, 5)]
THRESHOLDS = np.linspace(0.40, 0.94, 10)


class Selected(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    queries: np.ndarray
    truth: np.ndarray


def selected(X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> Selected:
    genes = np.argsort(-chi2(X[train], y[train])[0])[:100]
    scaler = StandardScaler().fit(X[train][:, genes])
    return Selected(scaler.transform(X[train][:, genes]), y[train], scaler.transform(X[test][:, genes]), y[test])


def links(members: np.ndarray, threshold: float) -> np.ndarray:
    linked = np.abs(np.corrcoef(members.T)) > threshold
    np.fill_diagonal(linked, False)
    return linked


class NBC:
    """Kim et al. 2016, with a scikit-learn regressor for each gene and class."""

    def __init__(self, regressor: Callable[[], Any], threshold: float) -> None:
        self.regressor, self.threshold = regressor, threshold

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.networks = [
            [
                (row, self.regressor().fit(members[:, row], gene) if row.any() else gene.mean())
                for row, gene in zip(links(members, self.threshold), members.T, strict=True)
            ]
            for members in (X[y == 0], X[y == 1])
        ]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        predicted = [
            np.array([fit.predict(X[:, row]) if row.any() else np.full(len(X), fit) for row, fit in network])
            for network in self.networks
        ]
        return ((np.array(predicted) - X.T) ** 2).sum(axis=1).argmin(axis=0)


def tuned_svr() -> GridSearchCV:
    grid = {"C": [0.1, 1, 10], "gamma": [0.1, 1, 10]}
    return GridSearchCV(SVR(epsilon=0.1), grid, scoring="neg_mean_squared_error", cv=5)


NESTED: dict[str, tuple[Callable[..., Any], dict[str, Any]]] = {
    "nbc_svr": (partial(NBC, tuned_svr), {"threshold": THRESHOLDS}),
    "nbc_ridge": (partial(NBC, partial(Ridge, 1e-3)), {"threshold": THRESHOLDS}),
    "svm_linear": (partial(SVC, kernel="linear", class_weight="balanced"), {"C": POWERS}),
    "svm_rbf": (partial(SVC, class_weight="balanced"), {"C": POWERS, "gamma": POWERS}),
    "random_forest": (RandomForestClassifier, {"n_estimators": range(2, 21, 2)}),
    "knn": (KNeighborsClassifier, {"n_neighbors": range(1, 20, 2)}),
    "gaussian_nb": (GaussianNB, {}),
}


def outer_fold(model: str, X: np.ndarray, y: np.ndarray, outer: Rows, inner: Sequence[Rows]) -> float:
    """Tune in the inner folds, refit, and give the outer fold's balanced accuracy."""
    make, grid = NESTED[model]

    def score(point: dict[str, Any], fold: Selected) -> float:
        return balanced_accuracy_score(fold.truth, make(**point).fit(fold.X, fold.y).predict(fold.queries))

    folds = [selected(X, y, *rows) for rows in inner]
    best = max(ParameterGrid(grid), key=lambda point: sum(score(point, fold) for fold in folds))
    return score(best, selected(X, y, *outer))


def svr_searches(X: np.ndarray, y: np.ndarray, inner: Sequence[Rows]) -> list[Callable[[], np.ndarray]]:
    """The per-gene searches that tuning `nbc_svr` makes, ready to run. They are nearly all of its time."""

    def search(members: np.ndarray, gene: int, row: np.ndarray, queries: np.ndarray) -> np.ndarray:
        return tuned_svr().fit(members[:, row], members[:, gene]).predict(queries[:, row])

    return [
        partial(search, members, gene, row, fold.queries)
        for fold in (selected(X, y, *rows) for rows in inner)
        for members in (fold.X[fold.y == 0], fold.X[fold.y == 1])
        for threshold in THRESHOLDS
        for gene, row in enumerate(links(members, threshold))
        if row.any()
    ]


SMALLEST_WINDOW = 32
WINDOW_LEARNERS = {
    "bnb": BernoulliNB(fit_prior=False),
    "knn": KNeighborsRegressor(SMALLEST_WINDOW),
    "ridge": KernelRidge(),
    "svm_linear": LinearSVC(class_weight="balanced"),
    "svm_cubic": SVC(kernel="poly", class_weight="balanced"),
    "random_forest": RandomForestClassifier(30, criterion="entropy", class_weight="balanced_subsample"),
    "adaboost": AdaBoostClassifier(),
    "mlp": MLPClassifier(30, alpha=0.001),
}


def markers(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return X[:, np.argsort(-np.nan_to_num(f_classif(X, y)[0]))[:15]]


def windows(learner: str, X: np.ndarray, y: np.ndarray, sizes: Sequence[int]) -> None:
    """One window of each size (Borisov et al. 2021). A FloWPS fit is samples x |m| x |k| of these."""
    for query, size in enumerate(sizes):
        window = np.argsort(((X - X[query]) ** 2).sum(axis=1))[1 : 1 + size]
        scaler = StandardScaler().fit(X[window])
        WINDOW_LEARNERS[learner].fit(scaler.transform(X[window]), y[window]).predict(scaler.transform(X[[query]]))


def svr(kernel: str, X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    scaler = StandardScaler().fit(X)
    model = SVR(kernel=kernel, degree=5, gamma="auto").fit(scaler.transform(X), (y - y.mean()) / y.std())
    return model.predict(scaler.transform(queries)) * y.std() + y.mean()


def ridge(X: np.ndarray, y: np.ndarray, queries: np.ndarray) -> np.ndarray:
    scaler = StandardScaler().fit(X)
    return RidgeCV(np.logspace(0, 6, 13)).fit(scaler.transform(X), y).predict(scaler.transform(queries))


def doubled(X: np.ndarray) -> np.ndarray:
    distances = pairwise_distances(X)
    np.fill_diagonal(distances, np.inf)
    return np.hstack([X, X + 0.3 * (X[distances.argmin(axis=1)] - X)])


def link_variants(X: np.ndarray, y: np.ndarray, tumours: np.ndarray) -> list[np.ndarray]:
    """The predictions of the baseline, A1 and A2, each with three learners (Turki & Wei 2017)."""
    G, H = doubled(X), doubled(tumours)
    near, far = np.array_split(np.argsort(pairwise_distances(G, H).min(axis=1)), 2)
    errors = [np.mean((ridge(G[a], y[a], G[b]) - y[b]) ** 2) for a, b in ((near, far), (far, near))]
    kept, rest = map(list, (near, far) if errors[0] >= errors[1] else (far, near))
    for _ in range(5):
        votes = [svr(kernel, G[kept], y[kept], G[rest]) for kernel in ("linear", "poly", "sigmoid")]
        kept.append(rest.pop(int(np.var(votes, axis=0).argmax())))
    _, values, vectors = np.linalg.svd(G[kept], full_matrices=False)
    rank = max(1, int((values.cumsum() < 0.8 * values.sum()).sum()))
    top = np.argsort(-(vectors[:rank] ** 2).sum(axis=0))[: X.shape[1]]
    jobs = ((X, y, tumours), (G[kept], y[kept], H), (G[kept][:, top], y[kept], H[:, top]))
    return [learn(*job) for job in jobs for learn in (partial(svr, "linear"), partial(svr, "sigmoid"), ridge)]
