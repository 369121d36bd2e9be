"""A random forest of 30 unpruned entropy trees that try sqrt(genes) genes at each node. Trees need no scaling.

One query visits one leaf, so only the branch that it takes is grown, unless importances are wanted.
"""

import numpy as np

from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import class_weights, sorted_window, substream, uniform

TREES = 30


@kernel()
def sweep(
    values: np.ndarray,
    labels: np.ndarray,
    query: np.ndarray,
    sizes: np.ndarray,
    order: np.ndarray,
    balanced: bool,
    seed: int,
    whole: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """P(responder) and, if `whole` trees are grown, each gene's share of the fall in entropy.

    The shares are summed over the windows. `order` sorts each gene's values.
    """
    probabilities, importances = np.zeros(len(sizes)), np.zeros(len(query))
    count_entropy = np.empty(len(labels) + 1)
    for count in range(len(count_entropy)):
        count_entropy[count] = _x_log_x(float(count))
    for cell in range(len(sizes)):
        window = sorted_window(order, sizes[cell])
        shares = np.zeros(len(query))
        for tree in range(TREES):
            stream = substream(seed, sizes[cell] * TREES + tree)
            leaf, gains = _grow(values, labels, query, window, count_entropy, balanced, stream, whole)
            probabilities[cell] += leaf
            _add_shares(gains, shares)
        probabilities[cell] /= TREES
        _add_shares(shares, importances)
    return probabilities, importances


@kernel()
def _grow(
    values: np.ndarray,
    labels: np.ndarray,
    query: np.ndarray,
    order: np.ndarray,
    count_entropy: np.ndarray,
    balanced: bool,
    seed: int,
    whole: bool,
) -> tuple[float, np.ndarray]:
    """One tree: the responders' share of the query's leaf, and each gene's fall in entropy.

    At a split the query's side keeps the node's number and the other side gets a new one, so node 0 ends as its leaf.
    """
    genes, k = order.shape
    draws, weights = _bootstrap(labels, k, balanced, seed)
    node_of, members = np.empty(k, dtype=np.uint32), np.empty(k + 1, dtype=np.uint32)
    for i in range(k):
        node_of[i] = 0 if draws[i] else k
    deck, gains = np.empty(genes, dtype=np.uint32), np.zeros(genes)
    for g in range(genes):
        deck[g] = g

    leaf, node, nodes, used = 0.0, 0, 1, k
    while node < (nodes if whole else 1):
        others = responders = 0
        for i in range(k):
            count = draws[i] * (node_of[i] == node)
            responders += count * (labels[i] > 0)
            others += count * (labels[i] == 0)
        best, gene, threshold = -np.inf, -1, 0.0
        for tried in range(genes if others and responders else 0):
            # As in scikit-learn, the search goes on while every gene tried has been constant.
            if (tried + 1) ** 2 > genes and gene >= 0:
                break
            pick = tried + int(uniform(seed, used) * (genes - tried))
            used += 1
            g = deck[pick]
            deck[pick], deck[tried] = deck[tried], g
            size = np.uint32(0)
            for place in range(k):
                members[size] = order[g, place]
                size = np.uint32(size + (node_of[order[g, place]] == node))
            gain, cut = _best_cut(
                values[g], labels, members[:size], draws, others, responders, weights, count_entropy, best
            )
            if gain > best:
                best, gene, threshold = gain, int(g), cut
        if gene < 0:
            if node == 0:
                leaf = responders * weights[1] / (responders * weights[1] + others * weights[0])
            node += 1
            continue
        gains[gene] += best
        side = query[gene] <= threshold
        for i in range(k):
            moves = (node_of[i] == node) & ((values[gene, i] <= threshold) != side)
            node_of[i] = nodes if moves else node_of[i]
        nodes += 1
    return leaf, gains


@kernel()
def _bootstrap(labels: np.ndarray, k: int, balanced: bool, seed: int) -> tuple[np.ndarray, tuple[float, float]]:
    """How often each sample is drawn, and the class weights of that draw. It uses the seed's first k numbers."""
    draws, responders = np.zeros(k, dtype=np.uint32), 0.0
    for draw in range(k):
        i = int(uniform(seed, draw) * k)
        draws[i] += 1
        responders += labels[i]
    return draws, class_weights(responders, k, balanced)


@kernel()
def _best_cut(
    values: np.ndarray,
    labels: np.ndarray,
    members: np.ndarray,
    draws: np.ndarray,
    others: int,
    responders: int,
    weights: tuple[float, float],
    count_entropy: np.ndarray,
    best: float,
) -> tuple[float, float]:
    """The largest fall in weighted entropy along one gene, and its threshold. Without one above `best`, `best` itself.

    The fall is at most the split's chi-square, which needs no logarithm and rules most cuts out.
    """
    other_weight, responder_weight = weights
    total = others * other_weight + responders * responder_weight
    factor = total * other_weight * responder_weight / (others * responders)
    entropy = _entropy(others, responders, weights, count_entropy)
    threshold, others_below, responders_below = 0.0, 0, 0
    for place in range(len(members) - 1):
        i, j = members[place], members[place + 1]
        responders_below += draws[i] * (labels[i] > 0)
        others_below += draws[i] * (labels[i] == 0)
        below = others_below * other_weight + responders_below * responder_weight
        imbalance = float(others_below * responders - responders_below * others)
        if factor * imbalance * imbalance > best * below * (total - below) and values[i] < values[j]:
            fall = entropy - _entropy(others_below, responders_below, weights, count_entropy)
            fall -= _entropy(others - others_below, responders - responders_below, weights, count_entropy)
            if fall > best:
                best, threshold = fall, (values[i] + values[j]) / 2
    return best, threshold


@kernel()
def _entropy(others: int, responders: int, weights: tuple[float, float], count_entropy: np.ndarray) -> float:
    """A node's weight times its entropy, but for terms linear in the counts, which no split changes."""
    mixed = _x_log_x(others * weights[0] + responders * weights[1])
    return mixed - weights[0] * count_entropy[others] - weights[1] * count_entropy[responders]


@kernel()
def _x_log_x(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0


@kernel()
def _add_shares(amounts: np.ndarray, shares: np.ndarray) -> None:
    total = 0.0
    for g in range(len(amounts)):
        total += amounts[g]
    if total > 0:
        for g in range(len(amounts)):
            shares[g] += amounts[g] / total
