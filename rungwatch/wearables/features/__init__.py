"""Describing windows of samples, (windows, signals, samples), with numbers: (windows, features)."""
