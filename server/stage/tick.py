"""One tick of every actor, as three compiled calls: they look round, they move, and their props follow."""

from functools import cache
from typing import Annotated, Any

import numpy as np

from affect.emotions import EMOTIONS, MOOD_AXES
from affect.state import AFFECT, Affect, step_affect
from motion.body import step_body
from motion.core.compiled import Floats, Ints, Record, kernel
from motion.core.prefetch import cache_lines, prefetch
from motion.core.vectors import UP, put_vec, vec
from motion.eyes.attention import PERSON, THING
from motion.face.expression import Face, move_face, play_feelings, play_gestures
from motion.face.muscles import Muscles, load_muscles
from motion.face.outside import blend_outside_face
from motion.face.subtext import play_subtext
from motion.leaks import time_leaks
from motion.limbs.stances import load_stances
from motion.moment import Manner, begin_moment
from motion.posture.table import load_controllers
from motion.rig.skeleton import HIPS
from motion.state import Body, Repertoire, Scratch
from motion.walking.carriage import load_carriage
from motion.walking.flocking import show_flock
from motion.walking.neighbours import Neighbour, Surroundings, sort_into_cells
from server.stage.manner import MannerMap, find_manner, load_manner_map
from server.stage.set.pieces import Scenery, move_props, ride_piece


class Actor(Record):
    """All that changes about an actor from tick to tick."""

    affect: Annotated[Affect, AFFECT]
    manner: Manner
    hidden_manner: Manner
    manner_map: MannerMap
    watching: int  # the slot of the actor or the piece of the set in focus
    body: Body
    face: Face


# A large cast outgrows the processor's cache, so each actor's memory is sent for while the last one moves.
CACHE_HOLDS = 128  # slots
IN_CONSTANT_USE = cache_lines(
    Actor.dtype,
    but={
        "manner_map.by_emotion",
        *(
            f"body.{part}"
            for part in ("route.points", "jobs.path", "score.curves", "outside", "pulls.tracks")
        ),
        *(
            f"body.{part}"
            for part in ("pulls.left_over", "figure.rig.girth.radius", "figure.rig.skull.radius")
        ),
    },
)


class Tables(Record):
    manner_map: MannerMap
    repertoire: Repertoire
    muscles: Muscles


class Workspace(Record):
    """What the actors on one thread share."""

    tables: Tables
    scratch: Scratch


@cache
def _load() -> tuple[Tables, list[str], list[str]]:
    tables = Tables.new()
    load_manner_map(tables.manner_map)
    load_stances(tables.repertoire.stances)
    load_carriage(tables.repertoire.carriage)
    return (
        tables,
        load_controllers(tables.repertoire.controllers),
        load_muscles(tables.muscles, EMOTIONS, MOOD_AXES),
    )


def built_in_tables() -> Tables:
    return _load()[0]


def row_names() -> tuple[list[str], list[str]]:
    """Of the controllers, and of the muscles."""
    return _load()[1:]


def look_round(actors: Any, slots: Ints, scenery: Any) -> None:
    """Everyone looks before anyone moves, so neither their order nor their threads change anything.

    `scenery` is an array of one.
    """
    around = scenery[0].around
    for row in range(len(slots)):
        actor, seen = actors[slots[row]], around.actors[row]
        _notice_others(actor, actors, scenery[0], seen)
        show_flock(seen, actor.body.ties, actor.body.root.guide, actor.body.route)
    sort_into_cells(around, len(slots))


def step_actors(actors: Any, slots: Ints, workspace: Any, scenery: Any, poses: Any, dt: float) -> int:
    """Step the actors in `slots`, write one pose for each, and count those with news.

    It changes only them and the workspace, which is an array of one, so shares of a cast can run at once.
    """
    news = 0
    for row in range(len(slots)):
        actor = actors[slots[row]]
        if len(actors) > CACHE_HOLDS and row + 1 < len(slots):
            prefetch(actors[slots[row + 1]], IN_CONSTANT_USE)
        _step_actor(actor, workspace[0], scenery[0].around, dt)
        _write_pose(poses[row], actor)
        news += actor.body.news
    return news


def move_set(actors: Any, scenery: Any, dt: float) -> None:
    move_props(scenery[0], actors, dt)


@kernel
def _notice_others(actor: Actor, actors: Any, scenery: Scenery, seen: Neighbour) -> None:
    body = actor.body
    seen.slot = body.ties.slot
    put_vec(seen.position, vec(body.root.guide.position))
    put_vec(seen.velocity, vec(body.root.guide.velocity))
    ride_piece(body, scenery)
    if body.attention.kind == PERSON:
        put_vec(body.attention.focus, vec(actors[actor.watching].body.gaze.eyes))
    elif body.attention.kind == THING:
        piece = scenery.pieces[actor.watching]
        put_vec(body.attention.focus, vec(piece.on_stage.position) + UP * (piece.height / 2))
    if body.ties.meeting >= 0:
        put_vec(
            body.route.points[body.route.count - 1], vec(actors[body.ties.meeting].body.root.guide.position)
        )


@kernel
def _step_actor(actor: Actor, workspace: Workspace, around: Surroundings, dt: float) -> None:
    affect, body, tables = actor.affect, actor.body, workspace.tables
    step_affect(affect, dt)
    find_manner(actor.manner.values, actor.hidden_manner.values, affect, actor.manner_map)
    begin_moment(body.moment, actor.manner.values, actor.hidden_manner.values, dt)
    time_leaks(body.moment, _most(affect.hidden))
    step_body(body, tables.repertoire, around, workspace.scratch)
    play_feelings(actor.face, tables.muscles, affect.shown, affect.shown_mood, body.moment)
    play_subtext(actor.face, tables.muscles, affect.hidden, _most(affect.feigned), body.moment)
    play_gestures(actor.face, body.pulls)
    move_face(actor.face, tables.muscles, body.gaze, body.score, body.moment)
    blend_outside_face(actor.face.channels, body.outside, body.score.now.presence, dt)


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
def _most(values: Floats) -> float:
    most = 0.0
    for value in values:
        most = max(most, value)
    return most


@kernel
def _copy(target: Floats, source: Floats) -> None:
    for i in range(len(target)):
        target[i] = source[i]
