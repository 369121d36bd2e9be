# Turki & Wei 2017, supplement: lung cancer. The paper trained on an earlier release of this screen.
data: {expression: gdsc-expression, response: gdsc-release5, gene_ids: gene-ids}
drugs: [Erlotinib]
labels: {rule: statistical}  # only for the calls; the regressors learn the response itself
models: [link_a1_svr_linear, link_a1_svr_sigmoid, link_a1_ridge, link_a2_svr_linear, link_a2_svr_sigmoid,
         link_a2_ridge, svr_linear, svr_sigmoid, ridge]
harmonize: combat
train_fractions: [1, 0.99, 0.98, 0.97, 0.96]
test:
  - {name: GSE33072, data: {expression: GSE33072}}
