"""The kernels that the tick calls for each body, in their order."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, kernel
from motion.core.records import with_attributes
from motion.core.rotations import Quat
from motion.core.vectors import UP, Vec3, across, put_vec, vec
from motion.humanoid.anchors import keep_contacts
from motion.humanoid.base.colouring import load_colours
from motion.humanoid.body import step_body
from motion.humanoid.conditions import feel_conditions, load_conditions, quiver_face
from motion.humanoid.context import begin_tick
from motion.humanoid.eyes.attention import PERSON, THING
from motion.humanoid.face.expression import Face, move_face, play_feelings
from motion.humanoid.face.external import blend_external_face
from motion.humanoid.face.muscles import load_muscles
from motion.humanoid.face.subtext import play_subtext
from motion.humanoid.gestures.pulls import pull_face
from motion.humanoid.leaks import time_leaks
from motion.humanoid.limbs.stances import load_stances
from motion.humanoid.playing.face import lay_clip_on_face
from motion.humanoid.posture.coupling import load_couplings
from motion.humanoid.posture.table import load_controllers
from motion.humanoid.posture.wander import load_wander
from motion.humanoid.resting.table import load_postures
from motion.humanoid.riding import ride_piece
from motion.humanoid.state import Body, BodyTables, Scratch
from motion.humanoid.supported.table import load_support_keys
from motion.humanoid.walking.carriage import load_carriage
from motion.humanoid.walking.companion import watch_companion
from motion.humanoid.walking.flocking import show_flock
from motion.humanoid.yielding.neighbour import NO_ONE, feel_neighbour
from motion.rig.figure import position_of, rotation_of
from motion.rig.skeleton import HAND, HIPS, on_side
from motion.world.neighbours import Neighbour, Surroundings
from motion.world.pieces import Scenery

# The large fields of a body that most ticks do not read.
RARELY_READ = (
    "route.points", "hand_paths", "score.curves", "external", "pulls.tracks", "pulls.left_over",
    "figure.rig.girth.radius", "figure.rig.skull.radius", "figure.rig.straightening", "base_pose",
    "rest.likings", "conditions.bouts", "supported.progress", "supported.speeds", "neighbour.capsules",
    "figure.rig.capsules",
)  # fmt: skip


class Workspace(NumpyRecord):
    """What the bodies on one thread share."""

    tables: BodyTables
    scratch: Scratch


def new_workspace(emotions: Sequence[str], mood_axes: Sequence[str]) -> np.ndarray[Any, Any]:
    """An array of one, for feelings that will come in this order."""
    workspace = np.zeros(1, Workspace.dtype)
    tables = with_attributes(workspace)[0].tables
    tables.controllers = load_controllers()[0]
    load_stances(tables.stances)
    load_carriage(tables.carriage)
    load_colours(tables.colours)
    load_postures(tables.postures)
    load_wander(tables.wander)
    load_support_keys(tables.support_keys)
    load_couplings(tables.couplings)
    load_conditions(tables.conditions, emotions)
    load_muscles(tables.muscles, emotions, mood_axes)
    return workspace


@kernel
def slots_of_interest(body: Body) -> tuple[int, int]:
    """Of the actor that it watches, and the one that it is walking to. Its own stands for none."""
    own, meeting = body.relations.slot, body.relations.meeting
    return body.attention.slot if body.attention.kind == PERSON else own, meeting if meeting >= 0 else own


@kernel
def look_round(body: Body, watched: Body, met: Body, scenery: Scenery, seen: Neighbour) -> None:
    """Read what it needs of the others and the set, and write into `seen` what they need of it."""
    seen.slot = body.relations.slot
    put_vec(seen.position, vec(body.root.guide.position))
    put_vec(seen.velocity, vec(body.root.guide.velocity))
    ride_piece(body, scenery)
    body.following.heard_deg = watched.score.now.nod * (body.attention.kind == PERSON)
    if body.attention.kind == PERSON:
        put_vec(body.attention.focus, vec(watched.gaze.eyes))
    elif body.attention.kind == THING:
        piece = scenery.pieces[body.attention.slot]
        put_vec(body.attention.focus, vec(piece.on_stage.position) + UP * (piece.height / 2))
    if body.relations.meeting >= 0:
        put_vec(body.route.points[body.route.count - 1], vec(met.root.guide.position))
    show_flock(seen, body.relations, body.root.guide, body.route)


@kernel
def slots_in_touch(body: Body) -> tuple[int, int]:
    """Of the actor that its hands are held to, and the one that it gives way to."""
    return body.touched, body.relations.slot if body.neighbour.slot == NO_ONE else body.neighbour.slot


@kernel
def keep_in_touch(body: Body, touched: Body, neighbour: Body, scenery: Scenery) -> None:
    feel_neighbour(body.neighbour, body.figure, neighbour.figure)
    keep_contacts(body, touched, scenery)
    if body.companion.left_m != 0.0:
        own, theirs, walks = body.companion, touched.companion, body.route.active
        watch_companion(own, body.root.guide, walks, theirs, touched.root.guide, touched.route.active)


@kernel
def add_conditions(body: Body, shown: Floats, manner: Floats, workspace: Workspace, dt: float) -> None:
    """Add to `manner` what the body's states, and the fits of its `shown` feelings, do to it."""
    feel_conditions(body.conditions, workspace.tables.conditions, shown, manner, body.context, dt)


@kernel
def set_manner(body: Body, manner: Floats, hidden_manner: Floats, hidden_feelings: Floats, dt: float) -> None:
    begin_tick(body.context, manner, hidden_manner, dt)
    time_leaks(body.context, _most(hidden_feelings))


@kernel
def move(body: Body, around: Surroundings, clips: Any, workspace: Workspace) -> bool:
    """Returns whether it has an event. `clips` are the store's frames."""
    step_body(body, workspace.tables, around, clips, workspace.scratch)
    return body.has_event


@kernel
def express(
    face: Face, body: Body, shown: Floats, mood: Floats, hidden: Floats, feigned: Floats, workspace: Workspace
) -> None:
    ctx, muscles = body.context, workspace.tables.muscles
    play_feelings(face, muscles, shown, mood, ctx)
    play_subtext(face, muscles, hidden, _most(feigned), ctx)
    pull_face(face, body.pulls)
    move_face(face, muscles, body.gaze, body.score, ctx)
    free = (1.0 - body.score.now.presence) * ctx.gains.face
    quiver_face(face.channels, body.conditions, workspace.tables.conditions, free)
    if body.has_base:
        lay_clip_on_face(face.channels, body.base_pose, workspace.scratch.samples, body.score.now.presence)
    blend_external_face(face.channels, body.external, body.score.now.presence, ctx.dt)


@kernel
def write_pose(pose: np.record, body: Body, face: Face) -> None:
    """Into the fields `hips`, `rotations` and `face`."""
    copy(pose.hips, body.figure.position[HIPS])
    for bone in range(len(body.figure.local)):
        copy(pose.rotations[bone], body.figure.local[bone])
    copy(pose.face, face.channels)


@kernel
def hand_frame(body: Body, side: int) -> tuple[Vec3, Quat]:
    """What a held prop is placed from."""
    return position_of(body.figure, on_side(HAND, side)), rotation_of(body.figure, on_side(HAND, side))


@kernel
def show_to_minds(body: Body, seen: Neighbour) -> None:
    put_vec(seen.position, across(vec(body.root.position), UP))
    put_vec(seen.velocity, vec(body.root.guide.velocity))


@kernel
def _most(values: Floats) -> float:
    most = 0.0
    for value in values:
        most = max(most, value)
    return most


@kernel
def copy(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]
