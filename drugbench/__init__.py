"""Find out which drug-response predictor really works on your data."""

__version__ = "0.1.0"
