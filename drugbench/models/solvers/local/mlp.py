"""scikit-learn's perceptron with one layer of 30 ReLU units and an L2 penalty of 0.001: 200 epochs of Adam, in float32.

The parameters are one matrix with a column per hidden unit. Its rows are each gene's weights, the hidden biases, the
output weights and, first in the last row, the output bias. Columns past the 30th pad it for the processor and stay 0.
"""

import numpy as np

from drugbench.models.solvers.jit import kernel
from drugbench.models.solvers.local.window import FAST, logistic, standardize, substream, uniform

UNITS, WIDTH = 30, 32
EPOCHS, BATCH = 200, 200
PENALTY, RATE = 0.001, 0.001
MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8
OUTPUT, OUTPUT_BIAS = -2, -1
single = np.float32


@kernel()
def sweep(
    values: np.ndarray, labels: np.ndarray, query: np.ndarray, sizes: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """P(responder), and the sum over the windows of each gene's absolute weights."""
    genes = len(query)
    probabilities, importances = np.empty(len(sizes)), np.zeros(genes)
    for cell in range(len(sizes)):
        k = sizes[cell]
        window, scaled = standardize(values, query, k)
        inputs, targets = np.empty((k, genes + 1), dtype=single), np.empty(k, dtype=single)
        for i in range(k):
            for g in range(genes):
                inputs[i, g] = window[g, i]
            inputs[i, genes], targets[i] = 1, labels[i]
        network = _train(inputs, targets, substream(seed, k))
        margin = float(network[OUTPUT_BIAS, 0])
        for unit in range(UNITS):
            activation = float(network[genes, unit])
            for g in range(genes):
                activation += scaled[g] * network[g, unit]
                importances[g] += abs(network[g, unit])
            margin += max(activation, 0.0) * network[OUTPUT, unit]
        probabilities[cell] = logistic(margin)
    return probabilities, importances


@kernel()
def _train(inputs: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    k = len(targets)
    network = _glorot(inputs.shape[1] - 1, seed)
    gradient = np.zeros(network.shape, dtype=single)
    mean, square = np.zeros(network.shape, dtype=single), np.zeros(network.shape, dtype=single)
    hidden, errors = np.empty((BATCH, WIDTH), dtype=single), np.empty(BATCH, dtype=single)
    mean_bias = square_bias = 1.0
    for epoch in range(EPOCHS):
        if k > BATCH:
            _shuffle(inputs, targets, substream(seed, network.size + epoch))
        for start in range(0, k, BATCH):
            stop = min(start + BATCH, k)
            _backpropagate(inputs[start:stop], targets[start:stop], network, hidden[: stop - start], errors, gradient)
            mean_bias, square_bias = mean_bias * MEAN_DECAY, square_bias * SQUARE_DECAY
            rate = RATE * np.sqrt(1 - square_bias) / (1 - mean_bias)
            _adam(network, gradient, mean, square, single(rate), single(1 / (stop - start)))
    return network


@kernel()
def _glorot(genes: int, seed: int) -> np.ndarray:
    network = np.zeros((genes + 3, WIDTH), dtype=single)
    for row in range(genes + 3):
        bound = np.sqrt(6 / (UNITS + (genes if row <= genes else 1)))
        for unit in range(UNITS if row < genes + 2 else 1):
            network[row, unit] = bound * (2 * uniform(seed, row * WIDTH + unit) - 1)
    return network


@kernel()
def _shuffle(inputs: np.ndarray, targets: np.ndarray, seed: int) -> None:
    for i in range(1, len(targets)):
        j = int(uniform(seed, i) * (i + 1))
        targets[i], targets[j] = targets[j], targets[i]
        for g in range(inputs.shape[1]):
            inputs[i, g], inputs[j, g] = inputs[j, g], inputs[i, g]


@kernel(fastmath=FAST)
def _backpropagate(
    inputs: np.ndarray,
    targets: np.ndarray,
    network: np.ndarray,
    hidden: np.ndarray,
    errors: np.ndarray,
    gradient: np.ndarray,
) -> None:
    """Write the gradient of the summed log loss. `hidden` and `errors` are working space."""
    count, width = hidden.shape
    output, output_gradient = network[OUTPUT], gradient[OUTPUT]
    np.dot(inputs, network[:OUTPUT], hidden)
    for i in range(count):
        margin = network[OUTPUT_BIAS, 0]
        for unit in range(width):
            margin += max(hidden[i, unit], single(0)) * output[unit]
        errors[i] = margin
    total = single(0)
    for i in range(count):
        errors[i] = single(1) / (single(1) + np.exp(-errors[i])) - targets[i]
        total += errors[i]
    gradient[OUTPUT_BIAS, 0] = total
    for unit in range(width):
        output_gradient[unit] = 0
    for i in range(count):
        error = errors[i]
        for unit in range(width):
            activation = hidden[i, unit]
            passed = error if activation > 0 else single(0)
            output_gradient[unit] += passed * activation
            hidden[i, unit] = passed * output[unit]
    np.dot(inputs.T, hidden, gradient[:OUTPUT])


@kernel(fastmath=FAST)
def _adam(
    network: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: single, per_sample: single
) -> None:
    rows, width = network.shape
    for row in range(rows):
        is_bias = row == rows - 3 or row == rows - 1
        penalty = single(0 if is_bias else PENALTY)
        for unit in range(width):
            slope = (gradient[row, unit] + penalty * network[row, unit]) * per_sample
            first = single(MEAN_DECAY) * mean[row, unit] + single(1 - MEAN_DECAY) * slope
            second = single(SQUARE_DECAY) * square[row, unit] + single(1 - SQUARE_DECAY) * slope * slope
            mean[row, unit], square[row, unit] = first, second
            network[row, unit] -= rate * first / (np.sqrt(second) + single(EPSILON))
