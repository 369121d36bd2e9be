"""drevalpy's side of the comparison. Its own Python runs this file, with the data folder as the argument."""

import sys

from drevalpy.datasets.loader import load_dataset
from drevalpy.experiment import drug_response_experiment
from drevalpy.models import MODEL_FACTORY

folder = sys.argv[1]
drug_response_experiment(
    models=[MODEL_FACTORY["SingleDrugElasticNet"]],
    response_data=load_dataset("screen", path_data=folder, measure="response"),
    test_mode="LCO",
    n_cv_splits=5,
    path_data=folder,
    path_out=f"{folder}/theirs",
)
