import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import recall_score, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV

from drugbench.evaluation.dataset import Dataset, Profiles
from drugbench.evaluation.recipe import Recipe, Selection
from drugbench.evaluation.training import tune
from drugbench.evaluation.transfer import whole
from drugbench.labels.classes import Cutoffs
from drugbench.models.definition import Learns, ModelDefinition

CUTOFFS, GRID = Cutoffs(-0.5, 0.5), {"alpha": [0.1, 3, 30, 100, 300, 3000]}


def merit(metric, truth, predicted):
    labels, clear = CUTOFFS.classify(truth), abs(truth) > 0.5
    if metric == "rmse":
        return -root_mean_squared_error(truth, predicted)
    if metric == "auc":
        return roc_auc_score(labels[clear], predicted[clear])
    return recall_score(labels[clear], CUTOFFS.classify(predicted)[clear], labels=[0, 1], average="macro")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("metric", ["bac", "auc", "rmse"])
def test_tuning_chooses_what_a_grid_search_does_on_the_same_inner_folds(metric, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(90, 50)).astype(np.float32)
    y = X[:, :5].sum(axis=1) / 3 + rng.normal(size=90)
    profiles = Profiles(expression=X, tissues=np.zeros(90, int))
    data = Dataset(
        drug="d", profiles=profiles, groups=np.arange(90), labels=CUTOFFS.classify(y), potency=y, cutoffs=CUTOFFS
    )
    definition = ModelDefinition(
        name="m", estimator=Ridge(), learns=Learns.RESPONSE, summary="", paper="", grid=GRID, standardize=False
    )
    fold = whole(data, seed)
    search = GridSearchCV(
        Ridge(),
        GRID,
        scoring=lambda model, X, y: merit(metric, y, model.predict(X)),
        cv=[(inner.train, inner.test) for inner in fold.inner],
    )
    chosen = tune(fold, Recipe(definition=definition, selection=Selection("all", 0), tune_for=metric))
    assert chosen == search.fit(X.astype(float), y).best_params_
