# An experiment on a SIMULATED screen: no cell line, gene or drug in it is real.
#   sim-shift    follows the mean expression of two gene modules
#   sim-network  follows only a change in the correlations within one module
#   sim-noise    follows nothing, so no model should beat chance
# Run it with `drugbench run experiment.yaml`. For your own data, change the paths, which are relative to this file.
data:
  expression: simulated_expression.csv.gz  # samples x genes, or genes x samples
  response: simulated_response.csv         # a row for each sample and drug, or a column for each drug
  measure: ic50                            # or ec50, ln_ic50, auc, activity_area; none for clinical outcomes
  annotations: simulated_tissues.csv       # with tissues, the controls `chance` and `tissue_only` join in

labels:
  rule: cmax  # sensitive below Cmax / 1.5 and resistant above 1.5 x Cmax; or statistical, median, threshold
  cmax_um: {sim-shift: 1.0, sim-network: 1.0, sim-noise: 1.0}  # a table of approved drugs is built in

features:
  count: 40  # genes, chosen again inside every fold

models:  # `drugbench models` lists them all
  - nbc_ridge
  - svm_linear
  - gaussian_nb
  # Choosing genes one at a time discards those of sim-network. These two models get its whole module.
  - {model: nbc_svr, name: nbc_module, features: {select: all, within: simulated_module.txt}}
  - {model: gaussian_nb, name: bayes_module, features: {select: all, within: simulated_module.txt}}

cv: {folds: 5, inner_folds: 5, repeats: 2}
seed: 0
