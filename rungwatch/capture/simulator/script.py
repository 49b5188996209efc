"""From a list of actions to planned movements and the labels that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rungwatch.capture.simulator.chores import CHORES
from rungwatch.capture.simulator.climbing import Climber
from rungwatch.capture.simulator.performer import BOTH, Performer
from rungwatch.errors import RungwatchError
from rungwatch.skeleton.body import SIDES
from rungwatch.skeleton.labels import Span
from rungwatch.skeleton.recording import ONLY_PERSON

UNSAFE = ("backward_up", "backward_down", "carry_up", "carry_down", "reach_side")
SAFE = ("climb_up", "climb_down")
ORDINARY = ("rest", *CHORES)
MAX_RUNGS = 100
MAX_SECONDS = 3600

_MANNERS = ("climb",) * 4 + ("carry",) * 3 + ("backward",) * 2
_LOOKALIKES = ("reach_ground", "carry_ground", "walk_away", "gesture")
"""The activities that are most easily taken for a class. Every session has them."""
_OTHER_CHORES = 8


@dataclass(frozen=True)
class Action:
    """One thing for a simulated worker to do. Whatever is None is left to chance."""

    name: str
    rungs: int | None = None
    """How far to climb. A descent goes to the floor unless this is set."""
    pause: float | None = None
    """Seconds of standing still half way through a climb."""
    side: str | None = None
    seconds: float | None = None
    """How long a reach is held, or an ordinary activity is kept up."""

    def __post_init__(self) -> None:
        if self.name not in (names := (*UNSAFE, *SAFE, *ORDINARY)):
            raise RungwatchError(
                f"The simulator has no action '{self.name}'. Choose from: {', '.join(names)}."
            )
        if self.side not in (None, *SIDES):
            raise RungwatchError(f"{self.name}: the side must be left or right, not '{self.side}'.")
        if self.rungs not in (None, *range(1, MAX_RUNGS + 1)):
            raise RungwatchError(f"{self.name}: rungs must be a whole number from 1 to {MAX_RUNGS}.")
        if not all(0 <= (seconds or 0) <= MAX_SECONDS for seconds in (self.pause, self.seconds)):
            raise RungwatchError(f"{self.name}: pause and seconds must be from 0 to {MAX_SECONDS}.")
        if self.pause and self.rungs == 1:
            raise RungwatchError(f"{self.name}: a pause on the way needs at least 2 rungs.")


def whole_session(rng: np.random.Generator) -> list[Action]:
    """Every class at least twice, with ordinary activities between the visits to the ladder."""
    ups, downs = (rng.permutation(_MANNERS) for _ in range(2))
    aloft = rng.permutation(np.resize(["reach_side", "work", "rest"], len(_MANNERS)))
    others = rng.choice([name for name in CHORES if name not in _LOOKALIKES], _OTHER_CHORES, replace=False)
    chores = np.array_split(rng.permutation([*_LOOKALIKES, *others]), len(_MANNERS))
    actions = []
    for before, up, task, down in zip(chores, ups, aloft, downs, strict=True):
        actions += [Action(str(name)) for name in (*before, f"{up}_up", task, f"{down}_down")]
    return actions


class Director:
    """Has a worker do each action, and whatever must come before it."""

    def __init__(self, body: Performer) -> None:
        self.body = body
        self.climber: Climber | None = None
        self.labels: list[Span] = []
        self._rested = False

    def perform(self, actions: Sequence[Action]) -> None:
        self.body.wait(1)
        for action in actions:
            self._do(action)
        self.body.wait(2)

    def _do(self, action: Action) -> None:
        body = self.body
        side = body.pick(BOTH) if action.side is None else SIDES.index(action.side)
        seconds = body.between(0.5, 2.5) if action.seconds is None else action.seconds
        if action.name == "rest":
            self._rest(seconds)
            self._rested = True
        elif action.name == "reach_side":
            self._need_height(1)
            self._label(action.name, *self._get_ready("climb").reach(side, seconds))
        elif action.name == "work" and self.climber:
            self._get_ready("climb").work(seconds)
        elif action.name in CHORES:
            if self.climber:
                self._do(Action("climb_down"))
            self._breathe(0, 0.6)
            CHORES[action.name](body, side, seconds)
        else:
            self._climb(action)

    def _climb(self, action: Action) -> None:
        body = self.body
        manner, direction = action.name.split("_")
        if direction == "down":
            self._need_height(action.rungs or 1)
        climber = self._get_ready(manner)
        if direction == "up":
            rungs = action.rungs or body.pick([2, 2, 3, 3, 3, 4, 4, 5, 6])
        else:
            rungs = -(action.rungs or climber.rung)
        self._label(action.name, *climber.climb(int(rungs), action.pause or 0))
        if not climber.rung:
            self.climber, body.loaded = None, ()
            seconds = body.paced(0.5, 0.9)
            body.stand_at_ease(seconds)
            body.wait(seconds)

    def _need_height(self, rung: int) -> None:
        missing = rung - (self.climber.rung if self.climber else 0)
        if missing > 0:
            self._climb(Action("climb_up", rungs=missing if rung > 1 else None))

    def _get_ready(self, manner: str) -> Climber:
        """Be at the ladder, facing the right way, with a load or without."""
        body, backward, seconds = self.body, manner == "backward", self.body.paced(0.5, 0.9)
        self._breathe(*((0.8, 1.8) if self.climber else (0, 0.6)))
        changes_load = bool(body.loaded) != (manner == "carry")
        body.loaded = body.loaded if manner == "carry" else ()
        if self.climber and self.climber.backward != backward:
            self.climber.turn_round()
            body.wait(body.paced(0.3, 0.8))
        if changes_load and manner == "carry":
            body.take_load(seconds)
        if self.climber is None:
            set_off = body.now
            self.climber = Climber(body, backward)
            # Some take hold while still walking up and stop there; others walk straight into the climb.
            body.now = max(body.now - 0.5 * seconds, set_off)
            flows = body.chance(0.6)
            late = body.pick([(), (0,), (1,), BOTH]) if flows and manner == "climb" else ()
            self.climber.settle(seconds, late)
            body.wait(seconds * (0.5 if flows else body.between(1, 2.5)))
        elif changes_load:
            self.climber.settle(seconds)
            body.wait(seconds * body.between(1, 1.8))
        return self.climber

    def _breathe(self, shortest: float, longest: float) -> None:
        """The break between two actions, unless the script has given one."""
        if not self._rested:
            self._rest(self.body.between(shortest, longest))
        self._rested = False

    def _rest(self, seconds: float) -> None:
        body, end = self.body, self.body.now + seconds
        while (glance := body.between(0.7, 2.5)) < end - body.now:
            body.look(0.6, body.between(-15, 30), body.between(-50, 50))
            body.trunk.pulse(body.rng.normal(0, (2, 1.5, 5)), body.now, glance)
            body.wait(glance)
        body.now = end

    def _label(self, name: str, start: float, end: float) -> None:
        self.labels.append(Span(name, round(start, 2), round(end, 2), ONLY_PERSON))
