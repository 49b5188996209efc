"""Whole jobs, from files to results: what the commands and the Python API share."""
