"""The saved model: descriptor recipe, fitted function, domain and intervals."""
