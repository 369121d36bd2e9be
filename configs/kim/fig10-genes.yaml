# Kim et al. 2016, Fig. 10: each gene's success rate against its publications, and the class networks.
data: {expression: ccle-expression, response: ccle-response, ids: depmap-models, measure: ec50}
drugs: [Erlotinib, Lapatinib, PLX4720]
labels: {rule: published}
features: {select: chi2_sums, count: 100}
models: [nbc_svr]
cv: {folds: 5, inner_folds: 5, repeats: 100}
studies: {genes: true, publications: pubmed}  # sends drug and gene names to NCBI
