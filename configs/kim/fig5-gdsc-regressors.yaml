# Kim et al. 2016, Fig. 5: NBC against the regressors on GDSC.
data: {expression: gdsc-expression, response: gdsc-release5}
drugs: [AZD6244, PD-0325901, PHA-665752, PLX4720]
labels: {rule: statistical}
models: [nbc_svr, elastic_net, bmtmkl]
cv: {folds: 5, inner_folds: 5, repeats: 100}
