# Kim et al. 2016, Figs. 6 and 7: each correlation threshold, without inner tuning.
data: {expression: ccle-expression, response: ccle-response, ids: depmap-models, measure: ec50}
drugs: [AEW541, AZD0530, AZD6244, Erlotinib, Irinotecan, L-685458, LBW242, Lapatinib, Nutlin-3,
        PD-0325901, PHA-665752, PLX4720, RAF265, TAE684]
labels: {rule: published}
features: {select: chi2_sums, count: 100}
models: [nbc_svr]
cv: {folds: 5, inner_folds: 5, repeats: 100}
studies: {sweep: true}
