"""Drug sensitivity as link prediction (Turki & Wei 2017)."""

from drugbench.models.definition import Learns, ModelDefinition
from drugbench.models.link.estimator import LinkPredictionRegressor

__all__ = ["DEFINITIONS", "LinkPredictionRegressor"]

_ALGORITHMS = {"a1": "Link filtering", "a2": "Link filtering and leverage scores"}
_LEARNERS = {"ridge": "ridge regression", "svr_linear": "linear SVR", "svr_sigmoid": "sigmoid SVR"}

DEFINITIONS = tuple(
    ModelDefinition(
        name=f"link_{algorithm}_{learner}",
        estimator=LinkPredictionRegressor(algorithm, learner),
        learns=Learns.RESPONSE,
        summary=f"{steps}, then {description}",
        paper="Turki & Wei 2017",
        standardize=False,
    )
    for algorithm, steps in _ALGORITHMS.items()
    for learner, description in _LEARNERS.items()
)
