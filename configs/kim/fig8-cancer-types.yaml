# Kim et al. 2016, Table 2 and Fig. 8: each drug within each cancer type.
data: {expression: ccle-expression, response: ccle-response, ids: depmap-models, measure: ec50}
drugs: [AEW541, AZD0530, AZD6244, Erlotinib, Irinotecan, L-685458, LBW242, Lapatinib, Nutlin-3,
        PD-0325901, PHA-665752, PLX4720, RAF265, TAE684]
labels: {rule: published}
features: {select: chi2_sums, count: 100}
models: [nbc_svr, nbc_ridge, svm_linear, svm_rbf, random_forest, gaussian_nb, knn]
cv: {folds: 5, inner_folds: 5, repeats: 100}
studies: {by_tissue: true}
