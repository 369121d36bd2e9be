"""The radial kernel exp(-gamma |x - z|^2), in float32."""

import numpy as np

from drugbench.models.solvers.jit import kernel

FLOOR = np.float32(-40)
"""Kernel values below 2 to this power are zero. Subnormal numbers would slow every product that they enter."""
SERIES = tuple(np.float32(np.log(2) ** power / np.prod(np.arange(1.0, power + 1))) for power in range(7, -1, -1))
"""Taylor's coefficients of 2^x, highest first: exact to float32 for |x| <= 1/2."""


@kernel(fastmath={"contract", "nnan", "nsz"})
def radial(distances: np.ndarray, gamma: float, K: np.ndarray) -> None:
    """Fill the matrix K from squared distances. Unlike a call to `exp`, this loop is vectorised."""
    source, values = distances.reshape(-1), K.reshape(-1)
    rate = np.float32(-gamma / np.log(2))
    for i in range(len(source)):
        exponent = max(rate * source[i], FLOOR)
        whole = np.rint(exponent)
        power = SERIES[0]
        for coefficient in SERIES[1:]:
            power = power * (exponent - whole) + coefficient
        scale = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
        values[i] = power * scale if exponent > FLOOR else np.float32(0)
