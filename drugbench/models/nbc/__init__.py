"""The network-based classifier (NBC) of Kim et al. 2016."""

from drugbench.models.definition import Learns, ModelDefinition
from drugbench.models.nbc.classifier import NetworkClassifier

__all__ = ["DEFINITIONS", "THRESHOLDS", "NetworkClassifier"]

THRESHOLDS = tuple(percent / 100 for percent in range(40, 95, 6))
"""Table 1 of the paper."""

DEFINITIONS: tuple[ModelDefinition, ...] = tuple(
    ModelDefinition(
        name=f"nbc_{regressor}",
        estimator=NetworkClassifier(regressor=regressor),
        learns=Learns.LABELS,
        summary=f"One co-expression network per class; each gene is predicted from its neighbours by {method}",
        paper="Kim et al. 2016",
        select="chi2",
        count=100,
        grid={"threshold": THRESHOLDS},
        standardize=False,
    )
    for regressor, method in (("svr", "support vector regression"), ("ridge", "ridge regression"))
)
