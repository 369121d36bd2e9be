import os
from pathlib import Path

import pytest

import drugbench

SOURCE = """
import os
from sklearn.linear_model import LogisticRegression

class Mine(LogisticRegression):
    def decision_function(self, X):
        return {sign} * super().decision_function(X)

class Fragile(LogisticRegression):
    def fit(self, X, y):
        if self.random_state % 2 and os.path.exists("broken"):
            {failure}
        return super().fit(X, y)
"""


def write_models(sign=1, failure="pass"):
    Path("mine.py").write_text(SOURCE.format(sign=sign, failure=failure))


def test_an_installed_estimator_runs_with_its_grid(config):
    regressor = {"model": "sklearn.svm.SVR", "params": {"kernel": "linear"}, "grid": {"C": [1e-9, 0.1]}}
    tables = drugbench.crossval(config | {"models": [regressor]}, jobs=1)
    assert set(tables.folds.parameters) == {'{"C": 0.1}'}
    assert tables.summary.pearson[0] > 0.4


def test_editing_a_model_file_recomputes_only_its_results(config):
    config["models"].append("mine.Mine")
    write_models()
    before = drugbench.crossval(config, jobs=2).summary.auc
    write_models(sign=-1)
    after = drugbench.crossval(config, jobs=1)
    assert after.summary.auc.tolist() == pytest.approx([before[0], 1 - before[1]])
    assert after.folder.manifest["stages"]["crossval"]["computed"] == 4


def test_a_saved_users_model_runs_its_code_only_when_trusted(trial):
    write_models()
    tables = drugbench.fit(trial | {"models": [{"model": "mine.Mine", "name": "mine"}]}, jobs=1)
    Path("mine.py").unlink()
    with pytest.raises(drugbench.InputError, match="--trust-code"):
        drugbench.predict(tables.path / tables.models.file[0], "patients.csv")
    scores = drugbench.predict(tables.path / tables.models.file[0], "patients.csv", trust_code=True).score
    assert scores.tolist() == pytest.approx(tables.test_predictions.score.tolist())


def test_a_failing_model_is_listed_and_tried_again_while_the_others_finish(config, cli, saved):
    write_models(failure="raise RuntimeError('no luck')")
    Path("broken").touch()
    path = saved(config | {"models": ["mine.Fragile", "gaussian_nb"]})
    result, tables = cli("run", path, "--jobs", 1), drugbench.open_run("results/experiment")
    assert result.status == 1 and "incomplete" in result.out
    failed = len(tables.failures)
    assert set(tables.failures.error) == {"RuntimeError: no luck"} and 0 < failed < 4
    assert tables.summary[["complete", "folds_scored"]].to_numpy().tolist() == [[False, 4 - failed], [True, 4]]

    Path("broken").unlink()
    assert cli("crossval", path, "--jobs", 1).status == 0
    assert "failures" not in tables and tables.folder.manifest["stages"]["crossval"]["computed"] == failed


@pytest.mark.skipif(os.name != "posix", reason="kills by signal")
def test_a_model_that_kills_its_worker_fails_alone(config):
    write_models(failure="os.kill(os.getpid(), 9)")
    Path("broken").touch()
    config |= {"models": ["gaussian_nb", {"model": "mine.Fragile", "params": {"random_state": 1}}]}
    tables = drugbench.fit(config, jobs=1)
    assert tables.models.model.tolist() == ["gaussian_nb"]
    assert "worker process died" in tables.fit_failures.error.item()
