"""Everything that a worker does on the ladder."""

import math
from collections.abc import Collection

import numpy as np

from rungwatch.capture.simulator.ladder import draw_ladder, draw_style
from rungwatch.capture.simulator.performer import BOTH, OUTWARD, Performer, turned
from rungwatch.capture.simulator.walking import walk_to

BALL_OF_FOOT, HEEL = 0.1, 0.03
"""Metres from the ankle to the part of the sole that is on the rung, facing the ladder and facing away."""
HAND = 0.06
"""Metres from the wrist to what the hand holds."""


class Climber:
    """One visit to a ladder, in one style. Rung 0 is the floor."""

    def __init__(self, body: Performer, backward: bool) -> None:
        """Walk to the ladder and stand at its foot."""
        self.body, self.backward, self.rung = body, backward, 0
        self.ladder = draw_ladder(body)
        self.style = draw_style(body, self.ladder)
        self.lean = self._lean_for(self.style.arm_room)
        gap = (body.between(0.2, 0.3) if backward else body.between(0.3, 0.42)) - 0.006 * (
            90 - self.ladder.angle
        )
        walk_to(body, np.array([0, 0, -gap]), 180 if backward else 0)

    def settle(self, seconds: float, late: Collection[int] = ()) -> None:
        """Take the posture and the holds for this rung. The `late` hands will join in during the climb."""
        body = self.body
        body.pelvis.move(self._pelvis(self.rung), body.now, seconds)
        body.lean(seconds, *self._posture())
        for side in BOTH:
            if side in late:
                body.pose_arm(side, body.rng.uniform((5, 0, 0.8), (35, 12, 0.97)), seconds)
            elif side in self._gripping_hands() and not body.holds_on(side):
                height = sum(self._hand_range()) / 2 + body.between(-0.08, 0.08)
                body.grasp(side, self._hold(side, self.rung, height), body.now, seconds)
            elif side not in (*self._gripping_hands(), *body.loaded):
                body.pose_arm(
                    side, (body.between(0, 25), body.between(12, 35), body.between(0.8, 0.96)), seconds
                )

    def climb(self, rungs: int, pause: float) -> tuple[float, float]:
        """Go up, or down if `rungs` is negative. Return when the first foot left and the last arrived."""
        body, up = self.body, rungs > 0
        awkward = self.backward or bool(body.loaded)
        both_feet = body.chance(body.worker.likes_both_feet_on_each_rung + 0.3 * awkward)
        beat = body.paced(0.55, 0.95) * (1.2 if awkward else 1) * (0.8 if both_feet else 1)
        body.look(0.6, body.between(-25, 25) if up else body.between(5, 60), body.between(-20, 20))
        start = body.now
        before_pause = rungs // 2 if pause and abs(rungs) > 1 else 0
        if before_pause:
            self._flight(before_pause, both_feet, beat)
            body.look(min(pause, 0.8), body.between(-20, 30), body.between(-50, 50))
            body.wait(pause)
        self._flight(rungs - before_pause, both_feet, beat)
        return start, body.now - 0.25 * beat

    def turn_round(self) -> None:
        body, seconds = self.body, self.body.paced(1.6, 2.2)
        self.backward = not self.backward
        first = body.pick(BOTH)
        body.heading.move(body.facing + 180 * OUTWARD[first], body.now, seconds)
        body.pelvis.move(self._pelvis(self.rung), body.now, seconds)
        body.lean(seconds / 2, 5)
        for side, delay in ((first, 0.1), (1 - first, 0.45)):
            self._place_foot(side, self.rung, body.now + delay * seconds, 0.45 * seconds)
            if side not in body.loaded:
                body.pose_arm(side, (20, 20, 0.8), 0.5 * seconds)
        body.wait(0.55 * seconds)
        self.settle(0.45 * seconds)
        body.wait(0.45 * seconds)

    def reach(self, side: int, hold: float) -> tuple[float, float]:
        """Lean out past the rail, stay for `hold` seconds and come back. Return the start and the end."""
        body, start, outward = self.body, self.body.now, OUTWARD[side]
        out, back = body.paced(0.8, 1.3), body.paced(0.8, 1.2)
        home, far_foot = self._pelvis(self.rung), body.ankles[1 - side]
        body.pelvis.move(home + np.array([outward * body.between(0.1, 0.24), -0.02, 0.04]), start, out)
        body.lean_out(side, out, 0.6 * self.lean)
        # The other hand comes across, or its arm would be too short.
        far_hold = body.holds[1 - side].goal
        across = self._hold(1 - side, self.rung, -0.2)
        across[0] = -outward * body.between(0, 0.1)
        body.grasp(1 - side, across, start, 0.6 * out)
        on_rung = far_foot.goal
        if body.chance(0.3):
            far_foot.move(on_rung + np.array([-outward * body.between(0.05, 0.25), 0.1, -0.05]), start, out)
        body.wait(out)
        body.fiddle((side,), hold, 0.5)
        far_foot.move(on_rung, body.now, back)
        body.look(back)
        body.grasp(1 - side, far_hold, body.now + 0.4 * back, 0.6 * back)
        self.settle(back)
        body.wait(back)
        return start + 0.1 * out, body.now - 0.1 * back

    def work(self, seconds: float) -> None:
        """Work between the rails, with one hand or both."""
        body, move = self.body, self.body.paced(0.5, 0.9)
        hands = body.pick([(0,), (1,), BOTH])
        raised = body.between(35, 150)
        for side in hands:
            body.pose_arm(side, (raised, body.between(-15, 20), body.between(0.55, 0.9)), move)
        body.lean(move, self.lean * body.between(0.2, 1.3), body.between(-5, 5), body.between(-15, 15))
        body.look(move, (90 - raised) / 2)
        body.wait(move)
        body.fiddle(hands, seconds, 1)
        self.settle(move)
        body.wait(move)

    def _flight(self, rungs: int, both_feet: bool, beat: float) -> None:
        """Climb from both feet on one rung to both feet on another."""
        body, direction = self.body, 1 if rungs > 0 else -1
        passed = [self.rung + direction * count for count in range(1, abs(rungs) + 1)]
        footfalls = [rung for rung in passed for _ in BOTH] if both_feet else [*passed, passed[-1]]
        # The hips ride on the lower foot.
        hip_rungs = [min(pair) for pair in zip([self.rung, *footfalls], footfalls, strict=False)]
        side = body.pick(BOTH)
        for step, rung in enumerate(footfalls):
            seconds = beat * body.between(0.9, 1.1)
            self._place_foot(side, rung, body.now, 0.85 * seconds)
            body.pelvis.move(self._pelvis(hip_rungs[step]), body.now - 0.2 * seconds, 1.2 * seconds)
            sway = turned(body.facing, -OUTWARD[side] * body.between(0.02, 0.07), 0, 0)
            body.pelvis.pulse(sway, body.now - 0.3 * seconds, 1.5 * seconds)
            rock = (body.between(-7, 11), OUTWARD[side] * body.between(-9, 4), body.between(-12, 12))
            body.trunk.pulse(rock, body.now - 0.4 * seconds, 1.7 * seconds)
            body.heading.pulse(body.between(-12, 12), body.now - 0.4 * seconds, 2 * seconds)
            self._move_hands(side, hip_rungs[step:], direction, seconds)
            self.rung = hip_rungs[step]
            body.wait(seconds)
            side = 1 - side

    def _move_hands(self, foot: int, hip_rungs: list[int], direction: int, seconds: float) -> None:
        """Move the hand whose turn it is, if it would be left behind before its next turn."""
        body, hands = self.body, self._gripping_hands()
        low, high = self._hand_range()
        # Near the end, a hand stays for as long as the arm allows.
        slack = 0.15 if len(hip_rungs) <= 2 else 0
        for side in hands:
            if self.backward:
                slid = self._hold(side, hip_rungs[0], body.between(low, high))
                body.grasp(side, slid, body.now - 0.1 * seconds, seconds)
            elif len(hands) == 1 or (side != foot) == self.style.diagonal:
                height = body.holds[side].goal[1] - self._shoulder_height(hip_rungs[:2][-1])
                if body.holds_on(side) and max(low - slack, -0.9 * body.worker.arm) <= height <= high + slack:
                    continue
                wanted = (low + high) / 2 if len(hip_rungs) == 1 else high if direction > 0 else low
                if direction > 0 and body.chance(0.15):
                    wanted = 0.6 * body.worker.arm
                hold = self._hold(side, hip_rungs[0], wanted - direction * body.between(0, 0.1))
                # A lone hand must snatch at its next hold.
                lasts = max(seconds * (0.55 if len(hands) == 1 else body.between(0.55, 0.95)), 0.4)
                start = body.now + seconds * body.between(0, 0.25)
                body.grasp(side, hold, start, lasts)
                body.holds[side].pulse((0.04 * OUTWARD[side], 0, -0.03), start, lasts)

    def _place_foot(self, side: int, rung: int, start: float, seconds: float) -> None:
        body, ankle = self.body, self.body.ankles[side]
        if rung:
            x = self._outward(side) * body.between(0.05, 0.12)
            goal = self.ladder.point(x, rung * self.ladder.rise, HEEL if self.backward else BALL_OF_FOOT)
            goal[1] += body.worker.ankle_height
        else:
            goal = body.footprint(side)
        # The foot swings clear of the rungs, and is at its highest near the upper one.
        late = 0.3 if goal[1] > ankle.goal[1] else 0
        ankle.pulse((0, body.between(0.06, 0.12), 0), start + late * seconds, 0.8 * seconds)
        ankle.pulse((0, 0, -body.between(0.07, 0.14)), start, seconds)
        ankle.move(goal, start + (0.3 - late) * seconds / 2, 0.9 * seconds)

    def _pelvis(self, rung: int) -> np.ndarray:
        worker = self.body.worker
        if not rung:
            return self.body.near(0, worker.hip_height - 0.01, 0)
        height = rung * self.ladder.rise + worker.ankle_height + 0.95 * worker.leg
        foot = self.ladder.point(0, rung * self.ladder.rise)[2]
        hips = self.ladder.point(
            0, height, 0.6 * self.style.standoff if self.backward else self.style.standoff
        )
        hips[2] = np.clip(hips[2], foot - 0.36, foot + 0.02)
        return hips

    def _lean_for(self, arm_room: float) -> float:
        """The lean that puts the shoulders this far behind the wrists."""
        worker, hips = self.body.worker, self._pelvis(1)
        wrists = self.ladder.point(
            0, hips[1] + worker.trunk + (self.style.lowest_hand + self.style.highest_hand) / 2, HAND
        )
        sine = np.clip((wrists[2] - hips[2] - arm_room) / worker.trunk, -0.05, 0.6)
        return math.degrees(math.asin(sine)) - worker.stoop

    def _posture(self) -> tuple[float, float]:
        """Degrees of lean forward and to the left."""
        if self.backward:
            return self.style.backward_lean, 0
        counterweight = -7 * sum(OUTWARD[side] for side in self.body.loaded)
        return self.lean * (0.6 if self.body.loaded else 1), counterweight

    def _gripping_hands(self) -> tuple[int, ...]:
        hands = self.style.hands_behind if self.backward else BOTH
        return tuple(side for side in hands if side not in self.body.loaded)

    def _hand_range(self) -> tuple[float, float]:
        arm = self.body.worker.arm
        if self.backward:
            return -0.75 * arm, -0.5 * arm
        if self.body.loaded:
            # A lone hand pulls from above; a low one could only push.
            return max(self.style.lowest_hand, -0.5 * arm), max(self.style.highest_hand, 0.3 * arm)
        return self.style.lowest_hand, self.style.highest_hand

    def _shoulder_height(self, rung: int) -> float:
        lean = math.radians(self.body.worker.stoop + self._posture()[0])
        return self._pelvis(rung)[1] + self.body.worker.trunk * math.cos(lean)

    def _hold(self, side: int, rung: int, above_shoulder: float) -> np.ndarray:
        """Where the wrist goes for the hold nearest to this height."""
        height, x = self._shoulder_height(rung) + above_shoulder, self.ladder.width / 2 + 0.02
        if not (self.style.on_rails or self.backward):
            height, x = round(height / self.ladder.rise) * self.ladder.rise, x - 0.1
        return self.ladder.point(self._outward(side) * x, height, HAND)

    def _outward(self, side: int) -> int:
        return -OUTWARD[side] if self.backward else OUTWARD[side]
