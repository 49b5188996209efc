"""Simulated workers on and around a ladder, seen through a Kinect or a video camera."""

from rungwatch.capture.simulator.cameras import Camera
from rungwatch.capture.simulator.script import ORDINARY, SAFE, UNSAFE, Action
from rungwatch.capture.simulator.sessions import simulate, study, together

__all__ = ["ORDINARY", "SAFE", "UNSAFE", "Action", "Camera", "simulate", "study", "together"]
