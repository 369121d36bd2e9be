import numpy as np
import pytest

from drugbench.evaluation import splits
from drugbench.evaluation.dataset import Dataset, Profiles
from drugbench.labels.classes import MISSING


@pytest.mark.parametrize("seed", range(20))
def test_folds_share_each_stratum_evenly_and_leave_out_missing_responses(seed):
    rng = np.random.default_rng(seed)
    labels, count = rng.integers(4, size=rng.integers(30, 200)), rng.integers(2, 8)
    folds = splits.stratified_folds(labels, np.arange(len(labels)), count, rng)
    assert ((folds == 0) == (labels == MISSING)).all()
    for chosen in (labels == 0, labels == 1, labels == 2, labels != MISSING):
        assert np.ptp(np.bincount(folds[chosen], minlength=count + 1)[1:]) <= 1


@pytest.mark.parametrize("seed", range(10))
def test_a_group_is_never_split(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(30, size=100)
    folds = splits.stratified_folds(rng.integers(3, size=100), groups, 5, rng)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert set(folds) == {1, 2, 3, 4, 5}


def test_leave_one_out_trains_on_the_same_class_sizes_whoever_is_held_out():
    labels, rows = np.repeat([0, 1], [12, 7]), np.arange(19)
    for held_out in rows:
        train = splits.counterweighted(np.delete(rows, held_out), rows[[held_out]], labels, np.random.default_rng(0))
        assert np.bincount(labels[train]).tolist() == [11, 6]


def test_training_fractions_are_nested_and_give_turkis_sizes():
    subsets = [splits.fraction_of(np.arange(482), f, np.random.default_rng(0)) for f in (1, 0.99, 0.98, 0.97, 0.96)]
    assert [len(subset) for subset in subsets] == [482, 478, 473, 468, 463]
    assert set(subsets[4]) < set(subsets[2]) < set(subsets[1])


def test_equalizing_keeps_the_whole_smaller_class():
    labels = np.repeat([0, 1], [20, 6])
    kept = splits.equalized(np.arange(26), labels, np.random.default_rng(0))
    assert np.bincount(labels[kept]).tolist() == [6, 6]


def test_shuffling_moves_whole_groups_together():
    groups = np.repeat(np.arange(40), np.arange(40) % 3 + 1)
    profiles = Profiles(expression=np.zeros((len(groups), 1)), tissues=groups)
    data = Dataset(drug="d", profiles=profiles, groups=groups, labels=groups % 2, potency=groups * 1.0)
    mixed = splits.shuffled(data, np.random.default_rng(0))
    assert len(set(zip(groups, mixed.potency, strict=True))) == len(set(mixed.potency)) == 40
    assert (mixed.labels == mixed.potency % 2).all()
    assert (mixed.labels != data.labels).any()
