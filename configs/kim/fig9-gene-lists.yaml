# Kim et al. 2016, Fig. 9: chi-square against apoptotic and random genes.
data: {expression: ccle-expression, response: ccle-response, ids: depmap-models, measure: ec50}
drugs: [AEW541, AZD0530, AZD6244, Erlotinib, Irinotecan, L-685458, LBW242, Lapatinib, Nutlin-3,
        PD-0325901, PHA-665752, PLX4720, RAF265, TAE684]
labels: {rule: published}
features: {select: chi2_sums, count: 100}
models:
  - {model: nbc_svr, name: chi-square}
  - {model: nbc_svr, name: pro-apoptotic, features: {within: go-pro-apoptotic}}
  - {model: nbc_svr, name: anti-apoptotic, features: {within: go-anti-apoptotic}}
  - {model: nbc_svr, name: apoptotic, features: {within: go-apoptotic}}
  - {model: nbc_svr, name: random, features: {select: random}}
cv: {folds: 5, inner_folds: 5, repeats: 100}
