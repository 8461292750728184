"""The director's hold on a stage: what it can see there, and how it gives cues."""

import math
import random
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from affect.mind.state import Spot
from common.errors import UserError
from motion.api import placement
from motion.core.chance import channel_key
from server import cues
from server.cues import PRIORITIES, Cue
from server.screenplay.adjustments import Tastes
from server.screenplay.directing.performance import Performance
from server.screenplay.play import Character, Scene
from server.stage.stage import Stage
from server.stage.state.world import World

SCRIPT = PRIORITIES.index("script")
CENTRE = (0.0, 0.4)  # of the acting area


@dataclass
class DirectorContext:
    stage: Stage
    performance: Performance

    @property
    def world(self) -> World:
        return self.stage.world

    @property
    def now_s(self) -> float:
        return self.stage.time

    @property
    def scene(self) -> Scene:
        return self.performance.play.scenes[self.performance.open_scene]

    def character(self, who: str) -> Character | None:
        return next((it for it in self.performance.play.characters if it.id == who), None)

    def players(self) -> list[str]:
        """The play's characters who are on stage, in the order of their entrances."""
        return [who for who in self.world.actors if who in self.performance.roles]

    def spot(self, who: str) -> Spot:
        """Where an actor is, or will be at the end of its walk."""
        for action in self.world.actors[who].actions:
            if isinstance(action.cue, cues.Walk | cues.Run) and isinstance(to := action.cue.to, list):
                return to[0], to[-1]
        x, _, z = placement.steered_position(self.world[who].body)
        return x, z

    def nearest(self, who: str) -> str:
        others = (other for other in self.players() if other != who)
        return min(others, key=lambda other: math.dist(self.spot(who), self.spot(other)), default="")

    def is_claimed(self, who: str, part: str) -> bool:
        """Whether an operator has that part of the body."""
        return any(a.priority > SCRIPT and part in a.parts for a in self.world.actors[who].actions)

    def chance(self, *purpose: object) -> random.Random:
        return random.Random(channel_key(self.world.seed, "director", *purpose))

    def give(self, *batch: Cue, line: int = 0) -> bool:
        """Whether all were taken. One that is refused is reported, and costs only itself."""
        taken = True
        for cue in batch:
            try:
                self.stage.take([replace(cue, priority="script") if isinstance(cue, cues.ActorCue) else cue])
            except UserError as error:
                self.fail(line or self.performance.line, "refused", str(error))
                taken = False
        return taken

    def give_tastes(self, tastes: Tastes) -> None:
        """To those on stage, and to those who enter later."""
        self.performance.tastes = tastes
        for who, state in self.world.actors.items():
            state.taste = tastes.get(who, {})

    def tell(self, event: str, **details: Any) -> None:
        self.stage.events.append({"time": self.now_s, "event": event, **details})

    def fail(self, line: int, reason: str, error: str) -> None:
        self.tell("script.failed", line=line, reason=reason, error=error)
