"""Classifiers: how they are fitted, and the plain arrays that they are kept and run as."""
