"""Hand an actor's bones, face and root to a tracker or an engine."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from motion.face.arkit import CHANNEL_INDEX
from motion.rig.outside import hand_back
from motion.rig.skeleton import BONE_INDEX
from server.stage import cues, places
from server.stage.actions.action import LEGS
from server.stage.actions.agenda import Agenda
from server.stage.company import Company
from server.stage.cues import PRIORITIES
from server.stage.cutting import cut

ROOT_JUMP_M = 2.5  # an owner who moves the root further than this at once makes a cut


class Tracked(NamedTuple):
    """Which of an actor's controls a tracker has."""

    bones: NDArray[np.bool_] | bool = False
    face: NDArray[np.bool_] | bool = False
    root: bool = False


def pose(cue: cues.Pose, who: str, agenda: Agenda) -> None:
    body = agenda.company[who].body
    outside = body.outside
    for name, rotation in cue.bones.items():
        outside.rotation[BONE_INDEX[name]] = np.divide(rotation, np.linalg.norm(rotation))
        outside.weight[BONE_INDEX[name]], outside.active = cue.weight, True
    for name, value in cue.face.items():
        outside.face[CHANNEL_INDEX[name]] = value
        outside.face_weight[CHANNEL_INDEX[name]], outside.face_active = cue.weight, True
    if cue.position is None and cue.facing is None:
        if not (cue.bones or cue.face) and cue.weight == 0:
            hand_back(outside)
        return
    far = cue.position and math.dist(places.point(cue.position, 0.0), body.root.position) > ROOT_JUMP_M
    if far or body.sitting.wanted:
        cut(cues.Cut(actor=who, position=cue.position, facing=cue.facing), who, agenda)
    if not outside.owns_root:
        take_root(who, agenda, '"pose"')
    if cue.position is not None:
        outside.position[:] = places.point(cue.position, 0.0)
    if cue.facing is not None:
        outside.heading = math.radians(cue.facing)


def poses_held(company: Company, tracked: Mapping[str, Tracked]) -> Iterator[cues.Pose]:
    """The cues that would hand back to engines what they hold. A tracker takes its own again by itself."""
    for who in company.parts:
        outside, others = company[who].body.outside, tracked.get(who, Tracked())
        if outside.owns_root and not others.root:
            yield cues.Pose(
                who,
                position=outside.position.tolist(),
                facing=math.remainder(math.degrees(outside.heading), 360),
            )
        if not (outside.active or outside.face_active):
            continue
        bones, face = np.where(others.bones, 0, outside.weight), np.where(others.face, 0, outside.face_weight)
        for weight in sorted({*bones.tolist(), *face.tolist()} - {0.0}):
            yield cues.Pose(
                who,
                bones={
                    name: outside.rotation[i].tolist() for name, i in BONE_INDEX.items() if bones[i] == weight
                },
                face={name: float(outside.face[i]) for name, i in CHANNEL_INDEX.items() if face[i] == weight},
                weight=weight,
            )


def take_root(who: str, agenda: Agenda, by: str, in_place: bool = True) -> None:
    """Give the root to an owner outside. With `in_place`, the owner starts from where the actor is."""
    body = agenda.company[who].body
    agenda.stop(who, len(PRIORITIES), by, lambda action: LEGS in action.parts or action.kind == "reach")
    body.outside.owns_root = True
    if in_place:
        body.outside.position[:], body.outside.heading = body.root.position, body.root.heading


def track(cue: cues.Track, who: str, company: Company) -> None:
    part = company.parts[who]
    had_root, part.tracking = part.tracking.get("root", 1.0), cues.zone_weights(part.tracking, cue)
    if had_root and not part.tracking.get("root", 1.0):  # at once, for a walk that comes in the same tick
        company[who].body.outside.owns_root = False
