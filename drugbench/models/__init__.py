"""scikit-learn estimators on arrays. They know nothing of files, configs or drugs' names."""
