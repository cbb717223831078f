"""scikit-learn-style estimators, one family to a file."""
