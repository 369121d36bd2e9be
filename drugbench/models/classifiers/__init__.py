"""The five classifiers that Kim et al. 2016 compare NBC with, with the grids of their Table 1, and two more."""

from functools import partial

from drugbench.models.classifiers.bayes import NaiveBayes
from drugbench.models.classifiers.boosting import BalancedBoosting
from drugbench.models.classifiers.forest import Forest
from drugbench.models.classifiers.logistic import ElasticNetLogistic
from drugbench.models.classifiers.neighbours import NeighbourVote
from drugbench.models.classifiers.svm import POWERS_OF_TEN, SupportVectorClassifier
from drugbench.models.definition import Learns, ModelDefinition

_rival = partial(ModelDefinition, learns=Learns.LABELS, paper="Kim et al. 2016", select="chi2", count=100)

KIMS_FIVE = (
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

DEFINITIONS: tuple[ModelDefinition, ...] = (
    *KIMS_FIVE,
    _rival(
        name="logistic",
        estimator=ElasticNetLogistic(),
        summary="Logistic regression with an elastic-net penalty, with the classes weighted evenly",
        paper="Zou and Hastie 2005",
        grid={"alpha": (0.3, 0.1, 0.03), "l1_ratio": (0.1, 0.5)},
    ),
    _rival(
        name="gradient_boosting",
        estimator=BalancedBoosting(learning_rate=0.05, subsample=0.7, max_features="sqrt", min_samples_leaf=5),
        summary="Gradient boosting of 100 small trees, with the classes weighted evenly",
        paper="Friedman 2002",
    ),
)
