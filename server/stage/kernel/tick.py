"""One tick of every actor, as three compiled calls: they look round, they move, and their props follow."""

from typing import Annotated, Any

import numpy as np

from affect.state import AFFECT, Affect, step_affect
from common.arrays import Ints
from motion.api import Body, Face, Manner, stepping
from motion.core.compiled import NumpyRecord, kernel
from motion.core.prefetch import cache_lines, prefetch
from motion.core.rotations import IDENTITY, Quat
from motion.core.vectors import ORIGIN, Vec3
from motion.world.neighbours import Surroundings, sort_into_cells
from motion.world.pieces import NOBODY, Piece, move_piece
from server.stage.kernel.manner import MannerMap, find_manner


class Actor(NumpyRecord):
    """All that changes about an actor from tick to tick."""

    affect: Annotated[Affect, AFFECT]
    manner: Manner
    hidden_manner: Manner
    manner_map: MannerMap
    body: Body
    face: Face


# A large cast outgrows the processor's cache, so each actor's memory is sent for while the last one moves.
CACHE_HOLDS = 128  # slots
IN_CONSTANT_USE = cache_lines(
    Actor.dtype, but={"manner_map.by_emotion", *(f"body.{field}" for field in stepping.RARELY_READ)}
)


def look_round(actors: Any, slots: Ints, scenery: Any) -> None:
    """Everyone looks before anyone moves, so neither their order nor their threads change anything.

    `scenery` is an array of one.
    """
    around = scenery[0].around
    for row in range(len(slots)):
        body = actors[slots[row]].body
        watched, met = stepping.slots_of_interest(body)
        stepping.look_round(body, actors[watched].body, actors[met].body, scenery[0], around.actors[row])
        touched, neighbour = stepping.slots_in_touch(body)
        stepping.keep_in_touch(body, actors[touched].body, actors[neighbour].body, scenery[0])
    sort_into_cells(around, len(slots))


def step_actors(
    actors: Any, slots: Ints, workspace: Any, scenery: Any, clips: Any, poses: Any, dt: float
) -> int:
    """Step the actors in `slots`, write one pose for each, and count those with an event.

    It changes only them and the workspace, which is an array of one, so shares of a cast can run at once.
    """
    events = 0
    for row in range(len(slots)):
        actor = actors[slots[row]]
        if len(actors) > CACHE_HOLDS and row + 1 < len(slots):
            prefetch(actors[slots[row + 1]], IN_CONSTANT_USE)
        events += _step_actor(actor, workspace[0], scenery[0].around, clips, poses[row], dt)
    return events


def move_set(actors: Any, scenery: Any, dt: float) -> None:
    for slot in range(scenery[0].used):
        piece = scenery[0].pieces[slot]
        origin, turn = parent_of(piece, actors)
        move_piece(piece, origin, turn, dt)


@kernel
def parent_of(piece: Piece, actors: Any) -> tuple[Vec3, Quat]:
    """The hand that holds it, or else the stage."""
    if piece.holder == NOBODY:
        return ORIGIN, IDENTITY
    return stepping.hand_frame(actors[piece.holder].body, piece.side)


@kernel
def _step_actor(
    actor: Actor, workspace: stepping.Workspace, around: Surroundings, clips: Any, pose: np.record, dt: float
) -> bool:
    affect, body, face = actor.affect, actor.body, actor.face
    step_affect(affect, dt)
    find_manner(actor.manner.values, actor.hidden_manner.values, affect, actor.manner_map)
    stepping.add_conditions(body, affect.shown, actor.manner.values, workspace, dt)
    stepping.set_manner(body, actor.manner.values, actor.hidden_manner.values, affect.hidden, dt)
    has_event = stepping.move(body, around, clips, workspace)
    stepping.express(face, body, affect.shown, affect.shown_mood, affect.hidden, affect.feigned, workspace)
    stepping.write_pose(pose, body, face)
    stepping.copy(pose.mood, affect.mood)
    stepping.copy(pose.emotions, affect.felt)
    return has_event
