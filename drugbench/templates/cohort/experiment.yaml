# An experiment on REAL patients: remission after induction therapy in adult acute lymphoblastic leukaemia
# (Chiaretti et al. 2004). CREDITS.md gives the source and the licence.
# Run it with `drugbench run experiment.yaml`, then compare `auc` with `auc_leaky` in the audit.
data:
  expression: expression.csv.gz
  response: outcomes.csv
  column: remission
drugs: [induction]  # names the one response of this table

labels: {rule: outcome, sensitive: [CR], resistant: [REF]}  # complete remission, or refractory

# Each learner with FloWPS, and alone on the same genes.
models: [flowps_bnb, untrimmed_bnb, flowps_ridge, untrimmed_ridge]

cv: {folds: 5, repeats: 2}  # `folds: loo` is leave-one-out
audit:
  selection_leak: true  # also choose the genes on all patients, as the paper did, with true and with shuffled labels
