"""Who trains and who is tested. Folds count from 1; a sample in fold 0 is never tested."""

import math

import numpy as np

from drugbench.evaluation.dataset import Dataset
from drugbench.labels.classes import MISSING, RESISTANT, SENSITIVE, class_sizes, smaller_class

LOO_BLOCKS = 5
"""Leave-one-out takes its intervals and tests from this many blocks of its predictions."""


def stratified_folds(labels: np.ndarray, groups: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Deal whole groups into folds that hold the same share of each label, ambiguous being a third stratum.

    Large groups go first, each to the fold that has the least of its labels, or else to the smallest fold.
    """
    measured = np.flatnonzero(labels != MISSING)
    _, member_of = np.unique(groups[measured], return_inverse=True)
    contents = np.zeros((member_of.max() + 1, MISSING), dtype=int)
    np.add.at(contents, (member_of, labels[measured]), 1)
    order = np.lexsort((rng.random(len(contents)), contents.argmax(axis=1), -contents.sum(axis=1)))

    held = [[0, 0, 0] for _ in range(count)]
    fold_of = np.empty(len(contents), dtype=int)
    for group, (r, s, a) in zip(order, contents[order].tolist(), strict=True):
        crowding = [(x * r + y * s + z * a, x + y + z) for x, y, z in held]
        fold_of[group] = fold = crowding.index(min(crowding))
        held[fold] = [held[fold][0] + r, held[fold][1] + s, held[fold][2] + a]
    folds = np.zeros(len(labels), dtype=int)
    folds[measured] = fold_of[member_of] + 1
    return folds


def fold_for_each(labels: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """One fold for each code: leave one sample, patient or tissue out."""
    folds = np.zeros(len(labels), dtype=int)
    measured = labels != MISSING
    folds[measured] = np.unique(codes[measured], return_inverse=True)[1] + 1
    return folds


def without(rows: np.ndarray, held_out: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The rows that share no group with a held-out one."""
    barred = np.zeros(groups.max() + 1, dtype=bool)
    barred[groups[held_out]] = True
    return rows[~barred[groups[rows]]]


def counterweighted(train: np.ndarray, test: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """For each held-out sample, drop one of the other class.

    Otherwise every leave-one-out training set leans against the held-out class, and pooled scores fall below chance.
    """
    held_out = class_sizes(labels[test])
    dropped = [
        rng.permutation(train[labels[train] == label])[1 : 1 + held_out[other]]
        for label, other in ((RESISTANT, SENSITIVE), (SENSITIVE, RESISTANT))
    ]
    return np.setdiff1d(train, np.concatenate(dropped))


def equalized(rows: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keep the smaller class, and as many of the larger, drawn at random."""
    size = smaller_class(labels[rows])
    kept = [rng.permutation(rows[labels[rows] == label])[:size] for label in (RESISTANT, SENSITIVE)]
    return np.sort(np.concatenate(kept))


def fraction_of(rows: np.ndarray, fraction: float, rng: np.random.Generator) -> np.ndarray:
    """ceil(n x fraction) of the rows. With equal seeds, smaller fractions lie inside larger ones."""
    return np.sort(rng.permutation(rows)[: math.ceil(round(len(rows) * fraction, 9))])


def shuffled(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Hand each group the responses of another, so that any link to expression is broken and the groups' own is not."""
    by_group = data.measured[np.argsort(data.groups[data.measured], kind="stable")]
    groups = np.split(by_group, np.flatnonzero(np.diff(data.groups[by_group])) + 1)
    source = np.arange(len(data.labels))
    for members, donor in zip(groups, rng.permutation(len(groups)), strict=True):
        source[members] = np.resize(groups[donor], len(members))
    return data.with_responses_of(source)


def group_labels(data: Dataset, rows: np.ndarray) -> np.ndarray:
    """The labels of these rows, with each group's counted once."""
    return np.unique(data.groups[rows] * 4 + data.labels[rows]) % 4


def supports_nesting(labels: np.ndarray, folds: int, inner_folds: int) -> bool:
    """Whether every outer and inner test fold can hold both classes (Kim et al. 2016, Table 2)."""
    smaller = smaller_class(labels)
    return smaller >= folds and smaller - math.ceil(smaller / folds) >= inner_folds
