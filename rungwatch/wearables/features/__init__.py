"""Describing windows of samples with numbers.

Windows are arrays whose last axis is time. Every function returns (windows, features).
"""
