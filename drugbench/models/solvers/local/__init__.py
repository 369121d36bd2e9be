"""FloWPS's learners: many tiny models, each fitted on a window and asked about one query.

Every `sweep` takes `values` (genes by samples, nearest first), their `labels` (0.0 or 1.0), the `query` and ascending
window `sizes`. For each size k it fits the first k samples and returns its answer for the query. Classifiers are given
only windows that hold both classes.
"""
