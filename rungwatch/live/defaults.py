"""Defaults that the commands show in their help, where they cost no heavy import."""

SILENCE = 3.0
"""Seconds without a frame that count as not watching."""
AT_HEIGHT = 0.8
"""Metres above the ground: about the third rung."""
TAKES = 25
