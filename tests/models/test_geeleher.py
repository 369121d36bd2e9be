import numpy as np
import pandas as pd
import pytest

from drugbench.models.harmonize import harmonize
from drugbench.models.regressors import GeeleherRegressor
from drugbench.models.regressors.geeleher import Power, box_cox_power, variable_genes


def shared_genes(folder, *, drop_duplicates=False):
    tables = [pd.read_csv(folder / f"{name}_expr.csv", index_col=0) for name in ("train", "test")]
    train, test = (
        table[~table.index.duplicated(keep=False)] if drop_duplicates else table.groupby(level=0).mean()
        for table in tables
    )
    genes = train.index.intersection(test.index)
    return train.loc[genes].to_numpy().T, test.loc[genes].to_numpy().T, genes


def test_box_cox_power_matches_car(golden):
    powers = pd.read_csv(golden / "boxcox" / "y.csv").apply(lambda column: box_cox_power(column.to_numpy()))
    expected = pd.read_csv(golden / "boxcox" / "out_power.csv", index_col=0).power_used_by_calcphenotype
    assert powers.to_dict() == pytest.approx(expected.to_dict(), abs=2e-4)


@pytest.mark.parametrize(
    ("column", "method", "parameters", "tolerance"),
    [
        ("prrophetic_default", "combat", {}, 1e-4),
        ("prrophetic_no_power", "combat", {"power_transform": False}, 1e-9),
        ("prrophetic_drop_duplicates", "combat", {}, 1e-4),
        ("prrophetic_no_batch", "none", {}, 1e-4),
        ("oncopredict_eb", "combat", {}, 1e-4),
        ("oncopredict_standardize_no_filter", "zscore", {}, 1e-4),
    ],
)
def test_matches_calc_phenotype(golden, column, method, parameters, tolerance):
    folder = golden / "calcphenotype"
    train, test, _ = shared_genes(folder, drop_duplicates="drop" in column)
    train, test = harmonize(method, train, test)
    model = GeeleherRegressor(joint_variance=True, **parameters).fit(
        train, pd.read_csv(folder / "train_response.csv").y
    )
    assert model.predict(test) == pytest.approx(pd.read_csv(folder / "out_pred.csv")[column].to_numpy(), abs=tolerance)


def test_variance_filter_keeps_the_genes_of_calc_phenotype(golden):
    train, test, genes = shared_genes(golden / "calcphenotype")
    kept = variable_genes(np.vstack(harmonize("combat", train, test)), 0.2)
    assert set(genes[kept]) == set(pd.read_csv(golden / "calcphenotype" / "out_kept_genes.csv").gene)


@pytest.mark.parametrize("lines", [200, 120, 15])
def test_no_gene_is_dropped_from_z_scores_or_from_some_of_their_lines(lines):
    rng = np.random.default_rng(0)
    X = rng.normal(7, rng.uniform(0.2, 3, 100), (200, 100))
    assert len(variable_genes(X[:lines], 0.2)) == 80
    assert len(variable_genes(harmonize("zscore", X, X)[0][:lines], 0.2)) == 100


def test_genes_of_equal_variance_are_kept_or_dropped_together():
    X = np.random.default_rng(0).normal(size=(30, 50))
    assert len(variable_genes(8 + 2 * X / X.std(axis=0), 0.2)) == 50


def test_a_least_response_of_zero_is_offset():
    X = np.random.default_rng(0).normal(7, 1, (60, 4))
    y = X[:, 0] - X[:, 0].min()
    assert GeeleherRegressor(drop_fraction=0).fit(X, y).predict(X) == pytest.approx(y, abs=0.3)


@pytest.mark.parametrize("skew", [-1, 1])
def test_predictions_beyond_the_transform_are_clipped_in_order(skew):
    x = np.random.default_rng(0).normal(size=200)
    model = GeeleherRegressor().fit(x[:, None], skew * np.exp(skew * x))
    with pytest.warns(UserWarning, match="clipped"):
        predictions = model.predict(np.linspace(-50, 50, 101)[:, None])
    assert np.isfinite(predictions).all()
    assert (np.diff(predictions) >= 0).all()


def test_a_power_near_zero_loses_no_precision():
    power, y = Power(offset=1.0, exponent=1e-12, floor=1.0), np.array([0.0, 0.5, 40.0])
    assert power.invert(power.apply(y)) == pytest.approx(y, abs=1e-12)
