"""FloWPS (Borisov et al. 2021) for each of its learners, and each learner without it."""

from drugbench.models.definition import Learns, ModelDefinition
from drugbench.models.flowps.classifier import FloWPSClassifier
from drugbench.models.flowps.learners import LEARNERS
from drugbench.models.flowps.untrimmed import UntrimmedClassifier

__all__ = ["DEFINITIONS", "FloWPSClassifier", "UntrimmedClassifier"]

DEFINITIONS: tuple[ModelDefinition, ...] = tuple(
    ModelDefinition(
        name=f"{prefix}_{name}",
        estimator=classifier(name),
        learns=Learns.LABELS,
        summary=summary.format(learner.title),
        paper="Borisov et al. 2021",
        select="core_markers",
        count=30,
        standardize=False,
    )
    for prefix, classifier, summary in (
        ("flowps", FloWPSClassifier, "FloWPS with {}"),
        ("untrimmed", UntrimmedClassifier, "The same marker genes and {}, without FloWPS"),
    )
    for name, learner in LEARNERS.items()
)
