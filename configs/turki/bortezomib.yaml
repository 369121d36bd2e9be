# Turki & Wei 2017, Table 3: multiple myeloma. The paper trained on an earlier release of this screen.
data: {expression: gdsc-expression, response: gdsc-release5, gene_ids: gene-ids}
drugs: [Bortezomib]
labels: {rule: statistical}  # only for the calls; the regressors learn the response itself
models: [link_a1_svr_linear, link_a1_svr_sigmoid, link_a1_ridge, link_a2_svr_linear, link_a2_svr_sigmoid,
         link_a2_ridge, svr_linear, svr_sigmoid, ridge]
harmonize: combat
train_fractions: [1, 0.99, 0.98, 0.97, 0.96]
test:
  - {name: GSE9782, data: {expression: GSE9782}}
