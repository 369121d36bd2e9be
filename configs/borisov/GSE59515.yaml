# Borisov et al. 2021, Tables 2 and 3, on GSE59515: seven learners with and without FloWPS.
data: {expression: GSE59515}
drugs: [letrozole]
# Only 8 patients are in the smaller class before treatment.
labels: {min_per_class: 5}
models: [flowps_svm_linear, flowps_knn, flowps_random_forest, flowps_ridge, flowps_bnb, flowps_adaboost, flowps_mlp,
         untrimmed_svm_linear, untrimmed_knn, untrimmed_random_forest, untrimmed_ridge, untrimmed_bnb,
         untrimmed_adaboost, untrimmed_mlp]
cv: {folds: 5, repeats: 2}  # the paper's is `folds: loo`
balance_factors: [0.1, 0.25, 1, 4, 10]
feature_importance: true
audit: {selection_leak: true}  # also the paper's order: genes chosen on all samples
