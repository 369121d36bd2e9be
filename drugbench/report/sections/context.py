"""What every section draws on."""

from typing import NamedTuple

from drugbench.report.comparing.comparison import Comparison
from drugbench.report.figures.style import Look
from drugbench.report.runs import CHANCE, Run
from drugbench.report.words import METRICS, SEES_TEST, capital


class Context(NamedTuple):
    run: Run
    comparison: Comparison
    looks: dict[str, Look]

    @property
    def curve_looks(self) -> dict[str, Look]:
        """Without `chance`, whose curve is the diagonal."""
        return {model: look for model, look in self.looks.items() if model != CHANCE}

    @property
    def dagger(self) -> str:
        """The sentence that a caption needs if any model is marked."""
        marked = any(model["sees_cohort"] for model in self.run.models.values())
        return f" {SEES_TEST} Sees the test samples' expression." * marked

    def axis(self, metric: str) -> str:
        measure = self.run.manifest["measure"]
        unit = f" in {measure['potency_unit']}" if metric == "rmse" and measure else ""
        return f"{capital(METRICS[metric])}{unit}, with 95% interval"
