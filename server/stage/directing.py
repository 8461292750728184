"""What each cue does to the company, and what must be true before it can."""

import math
from collections.abc import Collection, Iterator
from itertools import count

import numpy as np

from affect import direction
from affect.emotions import MOOD_AXES
from affect.temperament import TRAITS
from motion.body import Body
from motion.core.chance import channel_key
from motion.core.tables import suggest
from motion.core.vectors import Vec3, vec
from motion.eyes.attention import NOTHING, PERSON, POINT, refocus
from motion.moment import Gains
from motion.placing import put_body
from motion.rig.skeleton import BONE_INDEX, EYE
from server.stage import cues
from server.stage.avatars import BODIES
from server.stage.company import Company
from server.stage.cues import Cue, CueError, given
from server.stage.names import actor_id, display_name

MAX_ACTORS = 2000
# Actors who enter with no position fill rows from the origin, this far apart.
SPACING_M, ROW_LENGTH = 1.2, 41


def check(cue: Cue, present: set[str]) -> None:
    """Raise if the cue cannot be taken by this cast, and leave `present` as the cue would."""
    assert isinstance(cue, cues.ActorCue)
    who = actor_id(cue.actor)
    if isinstance(cue, cues.Enter):
        if who in present:
            raise CueError(f'"{who}" is already on stage. Send "exit" first, or choose another name.')
        if len(present) >= MAX_ACTORS:
            raise CueError(f"The stage is full: it admits {MAX_ACTORS:,} actors.")
    else:
        _require(who, present)

    match cue:
        case cues.Look(target=str(other)) | cues.Enter(facing=str(other)) | cues.Cut(facing=str(other)):
            if actor_id(other) == who:
                raise CueError(f'"{who}" cannot face or look at itself. Name another actor, or give a point.')
            _require(actor_id(other), present)
    if isinstance(cue, cues.Enter):
        present.add(who)
    elif isinstance(cue, cues.Exit):
        present.remove(who)


def _require(who: str, present: Collection[str]) -> None:
    if who not in present:
        hint = suggest(who, sorted(present)) if present else "The stage is empty."
        raise CueError(f'There is no actor "{who}" on stage. {hint} The "enter" cue brings one on.')


def apply(cue: Cue, company: Company) -> None:
    """Carry out a cue that has passed `check`."""
    assert isinstance(cue, cues.ActorCue)
    who = actor_id(cue.actor)
    if isinstance(cue, cues.Enter):
        return _enter(cue, who, company)
    actor = company[who]
    match cue:
        case cues.Exit():
            company.remove(who)
        case cues.Cut():
            _place(actor.body, cue.position, cue.facing, company)
        case cues.Feel():
            about = direction.About(actor_id(cue.target) if cue.target else "", cue.cause)
            feeling = direction.Feeling(cue.emotion, cue.intensity, cue.hold, about)
            direction.feel(actor.affect, company.parts[who].abouts, feeling)
        case cues.Mood():
            direction.set_mood(actor.affect, given(cue, MOOD_AXES), cue.hold)
        case cues.Temperament():
            direction.set_temperament(actor.affect, given(cue, TRAITS))
        case cues.Calm():
            direction.calm(actor.affect)
        case cues.Look():
            _look(cue, who, company)
        case cues.Stop():
            actor.body.attention.kind, actor.body.attention.steady = NOTHING, False
            refocus(actor.body.attention)
            actor.body.outside.weight[:], actor.body.outside.owns_root = 0.0, False
        case cues.Gain():
            actor.body.moment.wanted_gains.values[Gains.index[cue.layer]] = cue.value
        case cues.Pose():
            _pose(cue, actor.body)


def _enter(cue: cues.Enter, who: str, company: Company) -> None:
    position = cue.position or _free_spot(company)
    body = cue.body or (who if who in BODIES else BODIES[channel_key(who) % len(BODIES)])
    actor = company.add(who, cue.name or display_name(cue.actor), body)
    direction.set_temperament(actor.affect, given(cue.temperament, TRAITS))
    direction.calm(actor.affect)
    _place(actor.body, position, cue.facing, company)
    company.settle(who)


def _free_spot(company: Company) -> list[float]:
    slots = [part.slot for part in company.parts.values()]
    others = company.records["body"]["root"]["position"][slots][:, [0, 2]]
    near = np.round(others / SPACING_M).astype(int)
    taken = set(map(tuple, near.tolist()))
    return next(
        [column * SPACING_M, row * SPACING_M] for column, row in _spots() if (column, row) not in taken
    )


def _spots() -> Iterator[tuple[int, int]]:
    for row in count():
        for place in range(ROW_LENGTH):
            yield (place + 1) // 2 * (1 if place % 2 else -1), -row


def _point(coordinates: list[float], height: float) -> Vec3:
    """`[x, y, z]`, or `[x, z]` at this height."""
    return Vec3(coordinates[0], coordinates[1] if len(coordinates) == 3 else height, coordinates[-1])


def _place(
    body: Body, to: list[float] | None, facing: float | list[float] | str | None, company: Company
) -> None:
    position = _point(to, 0.0) if to else vec(body.root.position)
    if isinstance(facing, str | list):
        seen = (
            vec(company[actor_id(facing)].body.root.position)
            if isinstance(facing, str)
            else _point(facing, 0.0)
        )
        heading = math.atan2(seen.x - position.x, seen.z - position.z)
    else:
        heading = body.root.heading if facing is None else math.radians(facing)
    put_body(body, position, heading)


def _look(cue: cues.Look, who: str, company: Company) -> None:
    actor = company[who]
    attention = actor.body.attention
    if isinstance(cue.target, str):
        attention.kind, actor.watching = PERSON, company.parts[actor_id(cue.target)].slot
    else:
        eye_level = actor.body.root.position[1] + actor.body.figure.rig.rest[EYE, 1]
        attention.kind, attention.focus[:] = POINT, _point(cue.target, eye_level)
    attention.steady = cue.steady
    refocus(attention)


def _pose(cue: cues.Pose, body: Body) -> None:
    outside = body.outside
    for name, rotation in cue.bones.items():
        outside.rotation[BONE_INDEX[name]] = np.divide(rotation, np.linalg.norm(rotation))
        outside.weight[BONE_INDEX[name]], outside.active = cue.weight, True
    if cue.position is not None or cue.facing is not None:
        if not outside.owns_root:
            outside.position[:], outside.heading, outside.owns_root = (
                body.root.position,
                body.root.heading,
                True,
            )
        if cue.position is not None:
            outside.position[:] = _point(cue.position, 0.0)
        if cue.facing is not None:
            outside.heading = math.radians(cue.facing)
