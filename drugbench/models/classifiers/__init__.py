"""The five classifiers that Kim et al. 2016 compare NBC with, and the grids of their Table 1."""

from functools import partial

from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from drugbench.models.definition import Learns, ModelDefinition

POWERS_OF_TEN = tuple(float(f"1e{exponent}") for exponent in range(-5, 5))

_rival = partial(ModelDefinition, learns=Learns.LABELS, paper="Kim et al. 2016", select="chi2", count=100)

DEFINITIONS: tuple[ModelDefinition, ...] = (
    _rival(
        name="svm_linear",
        estimator=SVC(kernel="linear", class_weight="balanced"),
        summary="Linear support vector machine, with the classes weighted evenly",
        grid={"C": POWERS_OF_TEN},
    ),
    _rival(
        name="svm_rbf",
        estimator=SVC(kernel="rbf", class_weight="balanced"),
        summary="Support vector machine with a radial kernel, with the classes weighted evenly",
        grid={"C": POWERS_OF_TEN, "gamma": POWERS_OF_TEN},
    ),
    _rival(
        name="random_forest",
        estimator=RandomForestClassifier(),
        summary="Random forest of 2 to 20 trees",
        grid={"n_estimators": tuple(range(2, 21, 2))},
    ),
    _rival(name="gaussian_nb", estimator=GaussianNB(), summary="Gaussian naive Bayes"),
    _rival(
        name="knn",
        estimator=KNeighborsClassifier(),
        summary="Vote of the nearest neighbours",
        grid={"n_neighbors": tuple(range(1, 20, 2))},
    ),
)
