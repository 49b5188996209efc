"""Ordinary activity on the floor: what a model must learn to pass over."""

import math
from collections.abc import Callable

import numpy as np

from rungwatch.capture.simulator.performer import BOTH, OUTWARD, Performer, turned
from rungwatch.capture.simulator.walking import shuffle, take_steps, walk_to

Chore = Callable[[Performer, int, float], None]
"""Takes the leading side, and the seconds for which the activity is held or kept up."""


def walk(body: Performer, side: int, seconds: float) -> None:
    end = body.now + seconds
    while body.now < end:
        walk_to(body, np.array([body.between(-1.8, 1.8), 0, body.between(-2.4, -0.7)]))


def walk_away(body: Performer, side: int, seconds: float) -> None:
    """Walk past the ladder, straight away from a camera that is behind the climber."""
    walk_to(body, np.array([OUTWARD[side] * 0.9, 0, body.between(1.5, 3)]))


def walk_closer(body: Performer, side: int, seconds: float) -> None:
    walk_to(body, np.array([body.place[0], 0, -2.5]))


def turn(body: Performer, side: int, seconds: float) -> None:
    walk_to(body, body.place, body.facing + OUTWARD[side] * body.between(60, 179))


def sidestep(body: Performer, side: int, seconds: float) -> None:
    length = body.between(0.25, 0.45)
    left, forward = body.pick([(OUTWARD[side] * length, 0), (0, -length)])
    shuffle(body, left, forward, body.pick([1, 2, 3]))


def work(body: Performer, side: int, seconds: float) -> None:
    """Work at a bench or a wall, where the arms are much as they are on a ladder."""
    move, hands = body.paced(0.5, 0.9), body.pick([(side,), BOTH, BOTH])
    for hand in hands:
        body.pose_arm(hand, body.rng.uniform((30, -15, 0.55), (125, 20, 0.92)), move)
    body.lean(move, body.between(0, 25))
    body.shift_hips(move, back=0.05)
    body.wait(move)
    body.fiddle(hands, seconds, body.between(0.6, 2))
    _recover(body)


def bend(body: Performer, side: int, seconds: float) -> None:
    move, depth = body.paced(0.6, 1.2), body.between(0.35, 1)
    body.lean(move, 85 * depth, body.between(-8, 8))
    body.shift_hips(move, down=body.between(0, 0.1) * depth, back=0.18 * depth)
    for hand in BOTH:
        body.pose_arm(hand, (body.between(-25, 15), 5, body.between(0.85, 0.98)), move)
    body.wait(move + 0.3 * seconds)
    _recover(body)


def squat(body: Performer, side: int, seconds: float) -> None:
    move, depth = body.paced(0.6, 1.2), body.between(0.4, 1)
    body.lean(move, body.between(15, 50) * depth)
    body.shift_hips(move, down=0.6 * depth, back=0.24 * depth)
    arms = body.rng.uniform((0, 0, 0.65), (70, 15, 0.97))
    for hand in BOTH:
        body.pose_arm(hand, arms, move)
    body.wait(move + 0.3 * seconds)
    _recover(body)


def sit(body: Performer, side: int, seconds: float) -> None:
    move, down = body.paced(1, 1.5), body.between(0.36, 0.52)
    body.shift_hips(move, down=down, back=body.between(0.35, 0.5))
    body.trunk.pulse((body.between(20, 40), 0, 0), body.now, 1.2 * move)
    body.lean(move, body.between(-12, 15))
    arms = body.rng.uniform((15, -10, 0.72), (40, 12, 0.92))
    for hand in BOTH:
        body.pose_arm(hand, arms, move)
    body.wait(move + seconds)
    body.trunk.pulse((body.between(25, 45), 0, 0), body.now - 0.4 * move, 1.3 * move)
    body.stand_at_ease(move)
    body.wait(move)


def pick_up(body: Performer, side: int, seconds: float) -> None:
    """Take something from the floor, with a stoop or a crouch."""
    move, crouch = body.paced(0.8, 1.3), body.between(0.1, 0.55)
    body.lean(move, 95 - 80 * crouch, OUTWARD[side] * body.between(0, 15))
    body.shift_hips(move, down=crouch, back=0.22)
    hands = body.pick([(side,), BOTH])
    for hand in hands:
        body.pose_arm(hand, (body.between(5, 25), 0, 0.99), move)
    body.wait(move + 0.1 * seconds)
    body.stand_at_ease(move)
    for hand in hands:
        body.pose_arm(hand, (35, -5, 0.7), move)
    body.wait(move)
    _recover(body)


def lift(body: Performer, side: int, seconds: float) -> None:
    """Raise something overhead, perhaps from a dip and on to tiptoe."""
    move, hands = body.paced(0.5, 1), body.pick([(side,), BOTH, BOTH])
    body.shift_hips(move, down=body.between(0, 0.25), back=0.05)
    for hand in hands:
        body.pose_arm(hand, (60, 10, 0.5), move)
    body.wait(move)
    overhead, tiptoe = body.rng.uniform((120, 0, 0.8), (170, 35, 0.99)), body.pick([0, 0.07])
    body.shift_hips(move, down=-tiptoe)
    body.lean(move, -6)
    body.look(move, -30)
    for hand in BOTH:
        body.ankles[hand].pulse((0, tiptoe, 0), body.now, 2 * move + 0.4 * seconds)
        if hand in hands:
            body.pose_arm(hand, overhead, move)
    body.wait(move + 0.4 * seconds)
    _recover(body)


def gesture(body: Performer, side: int, seconds: float) -> None:
    """Wave, point, signal, throw or push: arm poses from anywhere in reach, some of them repeated."""
    end = body.now + seconds
    while body.now < end:
        hands, mirrored = body.pick([(side,), BOTH, BOTH]), body.chance(0.6)
        poses = [(_any_arm_pose(body), _any_arm_pose(body)) for _ in BOTH]
        quickest, leg_work = body.paced(0.2, 0.55), body.chance(0.3)
        for beat in range(body.pick([1, 2, 2, 4])):
            goals = {hand: poses[beat % 2][0 if mirrored else hand] for hand in hands}
            sweep = max(math.dist(goal, body.arms[hand].goal) for hand, goal in goals.items())
            move = quickest + sweep / 400
            for hand, goal in goals.items():
                body.pose_arm(hand, goal, move)
            body.lean(move, *body.rng.normal((2, 0, 0), (5, 4, 12)))
            body.shift_hips(move, body.between(-0.06, 0.06), leg_work * body.between(0, 0.15))
            body.wait(move * body.between(0.9, 1.3))
    _recover(body)


def kick(body: Performer, side: int, seconds: float) -> None:
    """Kick forward or sideways, or raise a knee."""
    move, leg = body.paced(0.9, 1.5), body.worker.leg
    outward, up, forward = body.pick([(0, 0.55, 0.75), (0, 0.2, 0.5), (0.55, 0.35, 0.2), (0, 0.45, 0.15)])
    swing = turned(body.facing, OUTWARD[side] * outward, up, forward) * leg * body.between(0.7, 1.1)
    body.ankles[side].pulse(swing, body.now + 0.15 * move, move)
    body.ankles[side].pulse(turned(body.facing, 0, 0.1, -0.15), body.now, 0.6 * move)
    body.pelvis.pulse(turned(body.facing, -0.08 * OUTWARD[side], -0.02, 0), body.now, 1.3 * move)
    body.trunk.pulse((-15 * forward, -30 * outward * OUTWARD[side], 0), body.now, 1.3 * move)
    for hand in BOTH:
        body.arms[hand].pulse(body.rng.uniform((-20, 0, -0.35), (50, 40, 0)), body.now, 1.3 * move)
    body.wait(1.3 * move)


def step_over(body: Performer, side: int, seconds: float) -> None:
    body.trunk.pulse((body.between(5, 20), 0, 0), body.now, 2)
    take_steps(body, [(body.near(0, 0, body.between(0.45, 0.7)), body.facing)], body.between(0.15, 0.35))
    body.wait(0.3)


def jump(body: Performer, side: int, seconds: float) -> None:
    height, dip, crouch = body.between(0.1, 0.35), body.paced(0.6, 0.9), body.between(0.12, 0.3)
    flight = 0.25 + 2 * (2 * height / 9.8) ** 0.5
    take_off = body.now + 0.75 * dip
    for start in (body.now, take_off + flight - 0.25 * dip):
        body.pelvis.pulse(turned(body.facing, 0, -crouch, -0.3 * crouch), start, dip)
        body.trunk.pulse((120 * crouch, 0, 0), start, dip)
    body.place = body.near(0, 0, body.pick([0, body.between(0.2, 0.8)]))
    body.pelvis.move(body.near(0, body.worker.hip_height, 0), take_off - 0.2, flight + 0.4)
    body.pelvis.pulse((0, height, 0), take_off, flight)
    swing = body.rng.uniform((10, 0, -0.3), (130, 40, 0))
    for limb in BOTH:
        body.ankles[limb].move(body.footprint(limb), take_off, flight)
        body.ankles[limb].pulse((0, 1.1 * height, 0), take_off, flight)
        body.arms[limb].pulse(swing, take_off - 0.3, flight + 0.5)
    body.now = take_off + flight + 0.75 * dip


def reach_ground(body: Performer, side: int, seconds: float) -> None:
    """The far reach that is unsafe on a ladder, with the other hand down or up as if on a rail."""
    move, outward = body.paced(0.8, 1.3), OUTWARD[side]
    body.shift_hips(move, outward * body.between(0.05, 0.22), 0.02)
    body.lean_out(side, move, body.between(0, 15))
    if body.chance(0.6):
        body.pose_arm(1 - side, body.rng.uniform((40, -10, 0.6), (120, 40, 0.95)), move)
    body.wait(move)
    body.fiddle((side,), seconds, 0.5)
    _recover(body)


def carry_ground(body: Performer, side: int, seconds: float) -> None:
    body.take_load(0.7)
    body.wait(0.5)
    walk(body, side, seconds)
    body.loaded = ()
    _recover(body)


def _any_arm_pose(body: Performer) -> tuple[float, float, float]:
    raised, around = body.between(20, 165), np.radians(body.between(-35, 100))
    return raised * np.cos(around), raised * np.sin(around), body.between(0.45, 1) ** 0.7


def _recover(body: Performer) -> None:
    seconds = body.paced(0.6, 1.1)
    body.stand_at_ease(seconds)
    body.wait(seconds)


CHORES: dict[str, Chore] = {
    chore.__name__: chore
    for chore in (
        *(walk, walk_away, walk_closer, turn, sidestep, work, bend, squat, sit, pick_up, lift, gesture),
        *(kick, step_over, jump, reach_ground, carry_ground),
    )
}
