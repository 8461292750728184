"""Hand an actor's bones, face and root to a tracker or an engine."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motion.api import external, placement, seats
from motion.rig.arkit import CHANNEL_INDEX
from motion.rig.skeleton import BONE_INDEX
from server import cues
from server.cues import PRIORITIES
from server.stage.instant.cut import cut
from server.stage.scheduler import Scheduler
from server.stage.state import places
from server.stage.state.action import LEGS
from server.stage.state.world import World

ROOT_JUMP_M = 2.5  # an owner who moves the root further than this at once makes a cut


class Tracked(NamedTuple):
    """Which of an actor's controls a tracker has."""

    bones: NDArray[np.bool_] | bool = False
    face: NDArray[np.bool_] | bool = False
    root: bool = False


def pose(cue: cues.Pose, who: str, scheduler: Scheduler) -> None:
    body = scheduler.world[who].body
    values = external.values(body)
    bones, face = np.zeros(len(BONE_INDEX), bool), np.zeros(len(CHANNEL_INDEX), bool)
    for name, rotation in cue.bones.items():
        values.bones[BONE_INDEX[name]] = np.divide(rotation, np.linalg.norm(rotation))
        bones[BONE_INDEX[name]] = True
    for name, value in cue.face.items():
        values.face[CHANNEL_INDEX[name]] = value
        face[CHANNEL_INDEX[name]] = True
    external.set_values(body, values, bones, face)
    external.set_weights(body, external.Controls(bones * cue.weight, face * cue.weight), bones, face)
    if cue.position is None and cue.facing is None:
        if not (cue.bones or cue.face) and cue.weight == 0:
            external.hand_back(body)
        return

    wanted = places.point(cue.position, 0.0) if cue.position else None
    if seats.is_down(body) or (wanted and math.dist(wanted, placement.position(body)) > ROOT_JUMP_M):
        cut(cues.Cut(actor=who, position=cue.position, facing=cue.facing), who, scheduler)
    if not external.owns_root(body):
        take_root(who, scheduler, '"pose"')
    position, heading = external.root(body)
    external.move_root(body, wanted or position, heading if cue.facing is None else math.radians(cue.facing))


def poses_held(world: World, tracked: Mapping[str, Tracked]) -> Iterator[cues.Pose]:
    """The cues that would hand back to engines what they hold. A tracker takes its own again by itself."""
    for who in world.actors:
        body = world[who].body
        others = tracked.get(who, Tracked())
        if external.owns_root(body) and not others.root:
            position, heading = external.root(body)
            yield cues.Pose(who, position=list(position), facing=math.remainder(math.degrees(heading), 360))
        if not external.is_posed(body):
            continue
        weights = external.weights(body)
        values = external.values(body)
        bones, face = np.where(others.bones, 0, weights.bones), np.where(others.face, 0, weights.face)
        for weight in sorted({*bones.tolist(), *face.tolist()} - {0.0}):
            yield cues.Pose(
                who,
                bones={
                    name: values.bones[i].tolist() for name, i in BONE_INDEX.items() if bones[i] == weight
                },
                face={name: float(values.face[i]) for name, i in CHANNEL_INDEX.items() if face[i] == weight},
                weight=weight,
            )


def take_root(who: str, scheduler: Scheduler, by: str, in_place: bool = True) -> None:
    """Give the root to an owner outside. With `in_place`, the owner starts from where the actor is."""
    body = scheduler.world[who].body
    scheduler.stop(who, len(PRIORITIES), by, lambda action: LEGS in action.parts or action.kind == "reach")
    external.set_owns_root(body, True)
    if in_place:
        external.move_root(body, placement.position(body), placement.heading(body))


def track(cue: cues.Track, who: str, world: World) -> None:
    state = world.actors[who]
    had_root = state.tracking.get("root", 1.0)
    state.tracking = cues.zone_weights(state.tracking, cue)
    if had_root and not state.tracking.get("root", 1.0):  # at once, for a walk that comes in the same tick
        external.set_owns_root(world[who].body, False)
