"""drugbench's own predictor."""

from drugbench.models.blend.classifier import BlendClassifier
from drugbench.models.definition import Learns, ModelDefinition

__all__ = ["DEFINITIONS", "BlendClassifier"]

DEFINITIONS = (
    ModelDefinition(
        name="blend",
        estimator=BlendClassifier(),
        learns=Learns.EVERYTHING,
        summary="Kernel ridge regressions on all genes, measures and related drugs, blended and calibrated",
        paper="drugbench",
        standardize=False,
        takes_views=True,
        selects_itself=True,
    ),
)
