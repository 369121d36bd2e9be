"""Splits, nested cross-validation, metrics and significance tests, as pure functions."""
