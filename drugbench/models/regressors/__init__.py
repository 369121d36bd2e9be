"""Models that learn a continuous response."""

from drugbench.models.definition import Learns, ModelDefinition
from drugbench.models.regressors.bmtmkl import BMTMKLRegressor
from drugbench.models.regressors.elastic_net import ElasticNetRegressor
from drugbench.models.regressors.geeleher import GeeleherRegressor
from drugbench.models.regressors.ridge import AutoRidge
from drugbench.models.regressors.svr import ScaledSVR

__all__ = ["DEFINITIONS", "AutoRidge", "BMTMKLRegressor", "ElasticNetRegressor", "GeeleherRegressor", "ScaledSVR"]

# All but the elastic net scale the genes themselves, each as its original does.
DEFINITIONS = (
    ModelDefinition(
        name="ridge",
        estimator=AutoRidge(),
        learns=Learns.RESPONSE,
        summary="Ridge regression with an automatic penalty",
        paper="Turki & Wei 2017",
        standardize=False,
    ),
    *(
        ModelDefinition(
            name=f"svr_{kernel}",
            estimator=ScaledSVR(kernel),
            learns=Learns.RESPONSE,
            summary=f"Support vector regression with a {kernel} kernel",
            paper="Turki & Wei 2017",
            standardize=False,
        )
        for kernel in ("linear", "sigmoid")
    ),
    ModelDefinition(
        name="geeleher",
        estimator=GeeleherRegressor(),
        learns=Learns.RESPONSE,
        summary="pRRophetic's calcPhenotype: variance filter, power transform and ridge regression",
        paper="Geeleher et al. 2014",
        standardize=False,
        native_response=True,
    ),
    ModelDefinition(
        name="elastic_net",
        estimator=ElasticNetRegressor(),
        learns=Learns.RESPONSE,
        summary="Linear regression with L1 and L2 penalties",
        paper="Kim et al. 2016",
        select="chi2",
        count=100,
        grid={"alpha": (0.01, 0.1, 1.0, 10.0), "l1_ratio": (0.0, 0.25, 0.5, 0.75)},
    ),
    ModelDefinition(
        name="bmtmkl",
        estimator=BMTMKLRegressor(),
        learns=Learns.SCREEN,
        summary="Bayesian multitask multiple kernel learning, over related drugs",
        paper="Costello et al. 2014",
        standardize=False,
        takes_views=True,
    ),
)
