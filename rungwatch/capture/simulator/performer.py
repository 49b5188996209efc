"""A worker's movements as they are planned, one after another.

The world is in metres with y up. The ladder stands at the origin and leans towards +z. A heading
of 0 faces +z, with the worker's left towards +x; headings are degrees and grow to the left.
"""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from rungwatch.capture.simulator.curves import Curve
from rungwatch.capture.simulator.workers import Worker

LEFT, RIGHT = BOTH = (0, 1)
OUTWARD = (1, -1)
"""The sign of x on each side of a body that faces +z."""
HANGING = (4.0, 7.0, 0.98)
_LOADS = (
    (1, (-2, 16, 1.0)),  # A bucket, held clear of the legs.
    (1, (0, 10, 0.98)),  # A tool at the side.
    (1, (8, 24, 0.76)),  # A board under the arm.
    (1, (115, 45, 0.42)),  # A roll on the shoulder.
    (1, (32, -32, 0.56)),  # A parcel against the chest.
    (2, (36, -12, 0.6)),  # A box.
)
"""How many hands each load takes, and their pose."""

Option = TypeVar("Option")


def turned(heading: float, left: float, up: float, forward: float) -> np.ndarray:
    """An offset from a body with this heading, in the world's axes."""
    sine, cosine = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    return np.array([left * cosine + forward * sine, up, forward * cosine - left * sine])


def shortest_turn(degrees: float) -> float:
    return (degrees + 180) % 360 - 180


class Performer:
    """The curves that drive one body. Movements start at `now`, which `wait` moves on."""

    def __init__(self, worker: Worker, rng: np.random.Generator) -> None:
        self.worker, self.rng = worker, rng
        self.now = 0.0
        self.place = np.array([rng.uniform(-1, 1), 0, rng.uniform(-1.8, -1.2)])
        """The point of the floor on which they stand, or last stood."""
        self.heading = Curve(rng.uniform(-60, 60))
        self.pelvis = Curve(*self.near(0, worker.hip_height, 0))
        self.trunk = Curve(worker.stoop, 0, 0)
        """Degrees of lean forward, lean to the left and twist to the left."""
        self.gaze = Curve(0, 0)
        """Degrees down and to the left."""
        self.ankles = [Curve(*self.footprint(side)) for side in BOTH]
        self.arms = [Curve(*HANGING) for _ in BOTH]
        """A free wrist: degrees forward and outward from hanging, and the share of the arm's length."""
        self.holds = [Curve(0, 0, 0) for _ in BOTH]
        self.grips = [Curve(0) for _ in BOTH]
        """0 while the arm is free, 1 while the wrist is at its hold."""
        self.loaded: tuple[int, ...] = ()
        """The hands that carry something."""
        self._packs: dict[tuple, list[int]] = {}

    @property
    def facing(self) -> float:
        return float(self.heading.goal[0])

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, options: Sequence[Option]) -> Option:
        return options[int(self.rng.integers(len(options)))]

    def deal(self, options: tuple[Option, ...]) -> Option:
        """Pick as from a pack of cards, so that even a short session shows every option."""
        pack = self._packs.setdefault(options, [])
        if not pack:
            pack += self.rng.permutation(len(options)).tolist()
        return options[pack.pop()]

    def paced(self, low: float, high: float) -> float:
        """Seconds for a movement, at this worker's pace."""
        return self.between(low, high) * self.worker.pace

    def wait(self, seconds: float) -> None:
        self.now += seconds

    def near(self, left: float, up: float, forward: float) -> np.ndarray:
        return self.place + turned(self.facing, left, up, forward)

    def footprint(self, side: int) -> np.ndarray:
        """Where an ankle is when they stand at ease."""
        return self.near(OUTWARD[side] * self.worker.stance / 2, self.worker.ankle_height, 0)

    def lean(self, seconds: float, forward: float = 0, left: float = 0, twist: float = 0) -> None:
        self.trunk.move((self.worker.stoop + forward, left, twist), self.now, seconds)

    def look(self, seconds: float, down: float = 0, left: float = 0) -> None:
        self.gaze.move((down, left), self.now, seconds)

    def shift_hips(self, seconds: float, left: float = 0, down: float = 0, back: float = 0) -> None:
        """Move the pelvis from where it is when they stand on the floor, in leg lengths."""
        leg = self.worker.leg
        goal = self.near(left * leg, self.worker.hip_height - down * leg, -back * leg)
        self.pelvis.move(goal, self.now, seconds)

    def pose_arm(self, side: int, pose: ArrayLike, seconds: float) -> None:
        """Let go of any hold and bring the arm to `pose`."""
        self.arms[side].move(pose, self.now, seconds)
        self.grips[side].move(0, self.now, seconds)

    def drop_arm(self, side: int, seconds: float) -> None:
        self.pose_arm(side, HANGING + self.rng.uniform((-5, -3, -0.04), (8, 4, 0.02)), seconds)

    def holds_on(self, side: int) -> bool:
        return bool(self.grips[side].goal[0])

    def grasp(self, side: int, hold: np.ndarray, start: float, seconds: float) -> None:
        if self.holds_on(side):
            self.holds[side].move(hold, start, seconds)
        else:
            # The hold has no effect until the grip begins, so it may jump.
            self.holds[side].move(hold, start, 1e-6)
            self.grips[side].move(1, start, seconds)

    def stand_at_ease(self, seconds: float) -> None:
        self.shift_hips(seconds)
        self.lean(seconds)
        self.look(seconds)
        for side in BOTH:
            if side not in self.loaded:
                self.drop_arm(side, seconds * self.between(0.85, 1))

    def lean_out(self, side: int, seconds: float, forward: float) -> None:
        """Stretch the trunk and one arm far to a side."""
        between, outward = self.between, OUTWARD[side]
        self.lean(seconds, forward, outward * between(20, 42), outward * between(-10, 20))
        self.look(0.7 * seconds, between(-15, 15), outward * between(30, 65))
        self.pose_arm(side, (between(0, 35), between(70, 125), between(0.94, 1)), seconds)

    def fiddle(self, hands: tuple[int, ...], seconds: float, vigour: float) -> None:
        """Spend `seconds` on small movements of the hands, as in painting or driving a screw."""
        end = self.now + seconds
        while (stroke := self.between(0.35, 0.9)) < end - self.now:
            for side in hands:
                self.arms[side].pulse(vigour * self.rng.uniform(-1, 1, 3) * (14, 14, 0.1), self.now, stroke)
            self.wait(0.7 * stroke)
        self.now = end

    def take_load(self, seconds: float) -> None:
        hands, pose = self.deal(_LOADS)
        self.loaded = BOTH if hands == 2 else (self.pick(BOTH),)
        varied = pose + self.rng.uniform(-1, 1, 3) * (6, 5, 0.03)
        for hand in self.loaded:
            self.pose_arm(hand, varied, seconds)
