"""A made-up screen whose truth is known, for the demo, the tests and the benchmarks."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

TISSUES = ("lung", "breast", "skin", "bowel", "blood")
MODULE_SIZE = 20
CMAX_UM = 1.0
"""The clinical exposure around which every simulated drug's IC50s lie."""


@dataclass(frozen=True)
class SimulatedScreen:
    expression: pd.DataFrame
    """Lines x genes, on a log2 scale."""
    ic50: pd.DataFrame
    """Lines x drugs, in uM."""
    tissues: pd.Series
    module: pd.Index
    """The genes whose correlations, and nothing else, decide the response to `sim-network`."""

    def files(self) -> dict[str, bytes]:
        response = self.ic50.stack().rename("ic50").reset_index()
        expression = self.expression.to_csv(float_format="%.3f", lineterminator="\n").encode()
        return {
            "simulated_expression.csv.gz": gzip.compress(expression, compresslevel=1, mtime=0),
            "simulated_response.csv": response.to_csv(index=False, float_format="%.4g", lineterminator="\n").encode(),
            "simulated_tissues.csv": self.tissues.to_csv(lineterminator="\n").encode(),
            "simulated_module.txt": "".join(f"{gene}\n" for gene in self.module).encode(),
        }

    def write(self, folder: Path) -> dict[str, str]:
        """Write the files, and give the `data:` block that reads them."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = []
        for name, content in self.files().items():
            (folder / name).write_bytes(content)
            paths.append(str(folder / name))
        return dict(zip(("expression", "response", "annotations"), paths, strict=False)) | {"measure": "ic50"}


def simulate_screen(lines: int = 200, genes: int = 1000, drugs: int = 3, seed: int = 0) -> SimulatedScreen:
    """Genes in co-expression modules, lines in tissues, and drugs of three kinds.

    - `sim-shift` follows the activity of two modules, so their genes' means differ between the classes. Drugs beyond
      the first three (`sim-shift-2` and so on) each share one of those modules.
    - `sim-network` works where the first module's genes move together, and fails where half of them move against the
      rest. Every gene's own distribution is the same in both classes.
    - `sim-noise` follows nothing.
    """
    rng = np.random.default_rng(seed)
    size = min(MODULE_SIZE, max(genes // 5, 1))
    modules = max(3, min(genes // (2 * size), 50))
    tissue = rng.integers(len(TISSUES), size=lines)
    activity = 0.9 * rng.standard_normal((lines, modules)) + 0.45 * rng.standard_normal((len(TISSUES), modules))[tissue]
    activity[:, 0] = rng.standard_normal(lines)
    rewired = rng.random(lines) < 0.5

    values = rng.standard_normal((lines, genes), dtype=np.float32)
    members = min(genes, modules * size)
    signal = activity[:, np.arange(members) // size]
    signal[rewired, : size // 2] *= -1
    loading = rng.uniform(0.65, 0.9, members)
    values[:, :members] = loading * signal + np.sqrt(1 - loading**2) * values[:, :members]
    values *= rng.uniform(0.5, 1.2, genes).astype(np.float32)
    values += rng.uniform(7, 11, genes).astype(np.float32)

    def shift(module: int) -> np.ndarray:
        return 0.55 * activity[:, 1] + 0.45 * activity[:, module] + 0.6 * rng.standard_normal(lines)

    potency = {
        "sim-shift": shift(2),
        "sim-network": np.where(rewired, -0.8, 0.8) + 0.45 * rng.standard_normal(lines),
        "sim-noise": rng.standard_normal(lines),
    }
    potency |= {f"sim-shift-{number}": shift(1 + number % (modules - 1)) for number in range(2, drugs - 1)}
    samples = pd.Index([f"SIM-{number:0{len(str(lines))}d}" for number in range(1, lines + 1)], name="sample")
    names = pd.Index([f"SIMG{number}" for number in range(1, genes + 1)])
    ic50 = CMAX_UM * 10 ** -pd.DataFrame(potency, samples).iloc[:, :drugs].rename_axis(columns="drug")
    tissues = pd.Series(np.take(TISSUES, tissue), samples, name="tissue")
    return SimulatedScreen(pd.DataFrame(values, samples, names), ic50, tissues, names[:size])
