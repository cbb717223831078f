"""Fitted functions as plain data, evaluated with NumPy alone."""
