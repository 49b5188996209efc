"""Walking and turning, footstep by footstep."""

import math

import numpy as np

from rungwatch.capture.simulator.performer import BOTH, LEFT, OUTWARD, RIGHT, Performer, shortest_turn, turned

MAX_TURN = 50
"""Degrees in one step."""

Stop = tuple[np.ndarray, float]
"""The place and heading that one step leads to."""


def walk_to(body: Performer, goal: np.ndarray, heading: float | None = None) -> None:
    """Walk along a curve to a point of the floor, then turn to `heading`."""
    stride = body.worker.stride * body.worker.leg * body.between(0.8, 1.1)
    place, facing = body.place, body.facing
    stops: list[Stop] = []
    while (distance := math.dist(place, goal)) > 0.01:
        bearing = math.degrees(math.atan2(goal[0] - place[0], goal[2] - place[2]))
        if distance < 0.5 * stride:
            place = goal
            facing += 0 if heading is None else _limited(heading - facing)
        else:
            facing += _limited(bearing - facing)
            straightness = max(math.cos(math.radians(bearing - facing)), 0) * (1 if stops else 0.7)
            even_step = distance / math.ceil(distance / stride)
            place = place + turned(facing, 0, 0, even_step * straightness)
        stops.append((place, facing))
    while heading is not None and abs(shortest_turn(heading - facing)) > 1:
        facing += _limited(heading - facing)
        stops.append((place, facing))
    take_steps(body, stops)


def shuffle(body: Performer, left: float, forward: float, steps: int) -> None:
    """Step sideways or backwards without turning."""
    stops = [(body.near(left * step, 0, forward * step), body.facing) for step in range(1, steps + 1)]
    if left:
        # The trailing foot closes up after each step, or the legs would cross.
        stops = [stop for stop in stops for _ in BOTH][:-1]
    take_steps(body, stops)


def take_steps(body: Performer, stops: list[Stop], lift: float = 0.0) -> None:
    """Put a foot at each stop in turn, then bring the other beside it."""
    if not stops:
        return
    worker, seconds = body.worker, body.paced(0.47, 0.6)
    seconds *= 1 + 2 * lift
    sideways = (stops[0][0] - body.place) @ turned(body.facing, 1, 0, 0)
    side = LEFT if sideways + 0.01 * (stops[0][1] - body.facing) > 0 else RIGHT
    for place, facing in [*stops, stops[-1]]:
        effort = math.dist(place, body.place) / (worker.stride * worker.leg)
        body.place = place
        body.heading.move(facing, body.now - 0.2 * seconds, 1.8 * seconds)
        body.pelvis.move(body.near(0, worker.hip_height, 0), body.now, 2 * seconds)
        body.pelvis.pulse(
            turned(facing, -0.025 * OUTWARD[side], 0, 0), body.now - 0.2 * seconds, 1.4 * seconds
        )
        ankle, footprint = body.ankles[side], body.footprint(side)
        heel_rise = 0.03 + 0.08 * math.dist(footprint, ankle.goal)
        ankle.move(footprint, body.now, 1.05 * seconds)
        ankle.pulse((0, heel_rise, 0), body.now - 0.2 * seconds, seconds)
        ankle.pulse((0, 0.02 + lift, 0), body.now, 1.05 * seconds)
        body.trunk.pulse((2 * effort, 0, 5 * effort * OUTWARD[side]), body.now, 2 * seconds)
        for hand in BOTH:
            swing = worker.arm_swing * effort * (0.2 if hand in body.loaded else 1)
            change = (-0.8 * swing, 0, 0) if hand == side else (swing, -0.15 * swing, -0.003 * swing)
            body.arms[hand].pulse(change, body.now, 2 * seconds)
        body.wait(seconds)
        side = 1 - side


def _limited(turn: float) -> float:
    return max(-MAX_TURN, min(MAX_TURN, shortest_turn(turn)))
