"""What the learners share: scaling, class weights and random numbers."""

import numpy as np

from drugbench.models.solvers.jit import kernel

# Sums may be reordered and fused, so that they vectorise. Infinities keep their meaning.
FAST = {"reassoc", "contract", "nsz"}


@kernel(fastmath=FAST)
def standardize(values: np.ndarray, query: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The first k samples and the query, scaled by the window's mean and population sd. An sd of 0 counts as 1."""
    window, scaled = np.empty((len(query), k)), np.empty(len(query))
    for g in range(len(query)):
        total = squares = 0.0
        for i in range(k):
            total += values[g, i]
            squares += values[g, i] * values[g, i]
        mean = total / k
        variance = squares / k - mean * mean
        scale = 1 / np.sqrt(variance) if variance > 0 else 1.0
        for i in range(k):
            window[g, i] = (values[g, i] - mean) * scale
        scaled[g] = (query[g] - mean) * scale
    return window, scaled


@kernel()
def class_weights(responders: float, k: int, balanced: bool) -> tuple[float, float]:
    """Of a non-responder and of a responder. Balanced classes weigh k / 2 each."""
    if balanced and 0 < responders < k:
        return k / (2 * (k - responders)), k / (2 * responders)
    return 1.0, 1.0


@kernel()
def sample_weights(labels: np.ndarray, k: int, balanced: bool) -> np.ndarray:
    responders = 0.0
    for i in range(k):
        responders += labels[i]
    other, responder = class_weights(responders, k, balanced)
    weights = np.empty(k)
    for i in range(k):
        weights[i] = responder if labels[i] else other
    return weights


@kernel()
def sorted_window(order: np.ndarray, k: int) -> np.ndarray:
    """Each gene's sorted order of all samples, cut down to the first k samples: one sort serves every window."""
    kept, spare = np.empty((len(order), k), dtype=np.uint32), np.empty(k + 1, dtype=np.uint32)
    for g in range(len(order)):
        count = 0
        for i in range(order.shape[1]):
            spare[count] = order[g, i]
            count += order[g, i] < k
        for i in range(k):
            kept[g, i] = spare[i]
    return kept


@kernel()
def substream(seed: int, index: int) -> int:
    """The index-th random number of a seed (SplitMix64), which is itself fit to be a seed."""
    bits = np.uint64(seed) + np.uint64(index + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1)))


@kernel()
def uniform(seed: int, index: int) -> float:
    """The index-th random number of a seed, in [0, 1)."""
    return (substream(seed, index) >> 10) / 2.0**53


@kernel()
def logistic(margin: float) -> float:
    return 1 / (1 + np.exp(-margin))
