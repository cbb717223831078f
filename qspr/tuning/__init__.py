"""Settings, turning points and blends chosen by cross-validation."""
