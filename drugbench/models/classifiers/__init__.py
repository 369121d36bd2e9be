"""The five classifiers that Kim et al. 2016 compare NBC with, and the grids of their Table 1."""

from functools import partial

from drugbench.models.classifiers.bayes import NaiveBayes
from drugbench.models.classifiers.forest import Forest
from drugbench.models.classifiers.neighbours import NeighbourVote
from drugbench.models.classifiers.svm import POWERS_OF_TEN, SupportVectorClassifier
from drugbench.models.definition import Learns, ModelDefinition

_rival = partial(ModelDefinition, learns=Learns.LABELS, paper="Kim et al. 2016", select="chi2", count=100)

DEFINITIONS: tuple[ModelDefinition, ...] = (
    _rival(
        name="svm_linear",
        estimator=SupportVectorClassifier(kernel="linear"),
        summary="Linear support vector machine, with the classes weighted evenly",
        grid={"C": POWERS_OF_TEN},
    ),
    _rival(
        name="svm_rbf",
        estimator=SupportVectorClassifier(kernel="rbf"),
        summary="Support vector machine with a radial kernel, with the classes weighted evenly",
        grid={"C": POWERS_OF_TEN, "gamma": POWERS_OF_TEN},
    ),
    _rival(
        name="random_forest",
        estimator=Forest(),
        summary="Random forest of 2 to 20 trees",
        grid={"n_estimators": tuple(range(2, 21, 2))},
    ),
    _rival(name="gaussian_nb", estimator=NaiveBayes(), summary="Gaussian naive Bayes"),
    _rival(
        name="knn",
        estimator=NeighbourVote(),
        summary="Vote of the nearest neighbours",
        grid={"n_neighbors": tuple(range(1, 20, 2))},
    ),
)
