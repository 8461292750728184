"""One tick of every actor, as one compiled call."""

from functools import cache
from typing import Annotated, Any

import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES
from affect.state import AFFECT, Affect, step_affect
from motion.body import Body, Repertoire, step_body
from motion.core.compiled import Floats, Ints, Record, kernel
from motion.core.vectors import put_vec, vec
from motion.eyes.attention import PERSON
from motion.face.expression import Face, move_face, play_feelings
from motion.face.muscles import Muscles, load_muscles
from motion.limbs.stances import load_stances
from motion.moment import Manner, begin_moment
from motion.posture.solver import Equations
from motion.posture.table import load_controllers
from motion.rig.skeleton import HIPS
from server.stage.manner import MannerMap, find_manner, load_manner_map


class Actor(Record):
    """All that changes about an actor from tick to tick."""

    affect: Annotated[Affect, AFFECT]
    manner: Manner
    watching: int  # the slot of the actor in focus, if the focus is a person
    body: Body
    face: Face


class Tables(Record):
    manner_map: MannerMap
    repertoire: Repertoire
    muscles: Muscles


class Workspace(Record):
    """What a stage's actors share."""

    tables: Tables
    equations: Equations


@cache
def built_in_tables() -> Tables:
    tables = Tables.new()
    load_manner_map(tables.manner_map)
    load_controllers(tables.repertoire.controllers)
    load_stances(tables.repertoire.stances)
    load_muscles(tables.muscles, EMOTIONS, MOOD_AXES)
    return tables


def step_actors(actors: Any, slots: Ints, workspace: Any, poses: Any, dt: float) -> None:
    """Step the actors in `slots`, and write one pose for each. `workspace` is an array of one."""
    # Everyone looks before anyone moves, so the order of the actors changes nothing.
    for slot in slots:
        attention = actors[slot].body.attention
        if attention.kind == PERSON:
            put_vec(attention.focus, vec(actors[actors[slot].watching].body.gaze.eyes))
    for row in range(len(slots)):
        _step_actor(actors[slots[row]], workspace[0], dt)
        _write_pose(poses[row], actors[slots[row]])


@kernel
def _step_actor(actor: Actor, workspace: Workspace, dt: float) -> None:
    affect, body, tables = actor.affect, actor.body, workspace.tables
    step_affect(affect, dt)
    find_manner(actor.manner.values, affect, tables.manner_map)
    begin_moment(body.moment, actor.manner.values, dt)
    step_body(body, tables.repertoire, workspace.equations)
    play_feelings(actor.face, tables.muscles, affect.shown, affect.mood, body.moment)
    move_face(actor.face, tables.muscles, body.gaze, body.moment)


@kernel
def _write_pose(pose: np.record, actor: Actor) -> None:
    figure = actor.body.figure
    _copy(pose.hips, figure.position[HIPS])
    for bone in range(len(figure.local)):
        _copy(pose.rotations[bone], figure.local[bone])
    _copy(pose.face, actor.face.channels)
    _copy(pose.mood, actor.affect.mood)
    _copy(pose.emotions, actor.affect.felt)


@kernel
def _copy(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]
