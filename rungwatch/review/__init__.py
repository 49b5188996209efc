"""Showing results: the report, the player, the labeller and figures."""
