# Kim et al. 2016, Fig. 4: seven classifiers on four GDSC drugs.
data: {expression: gdsc-expression, response: gdsc-release5}
drugs: [AZD6244, PD-0325901, PHA-665752, PLX4720]
labels: {rule: statistical}
models: [nbc_svr, nbc_ridge, svm_linear, svm_rbf, random_forest, gaussian_nb, knn]
cv: {folds: 5, inner_folds: 5, repeats: 100}
