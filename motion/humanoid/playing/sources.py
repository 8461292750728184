"""Advance an actor's clips, and settle which parts of the body they have in this tick."""

from typing import Any

from motion.core.compiled import kernel
from motion.core.joins import advance_join
from motion.core.springs import follow
from motion.humanoid.base.colouring import ColourTable, find_colour
from motion.humanoid.base.pose import WARM_UP_TICKS
from motion.humanoid.base.tracks import (
    ARM,
    FACE,
    HAND,
    HEAD,
    IDLE_TRACK,
    LEGS,
    OWN,
    PART_COUNT,
    TORSO,
    TRACK_COUNT,
    Samples,
    newest_on,
    play_track,
    source_code,
)
from motion.humanoid.limbs.hand_task import FREE, REACH
from motion.humanoid.limbs.stances import HANGING
from motion.humanoid.playing.feet import feet_are_the_gaits
from motion.humanoid.state import Body
from motion.humanoid.walking.footsteps import root_is_moving
from motion.humanoid.walking.saddle import OFF

ON_THE_MOVE, SEATED = 0.2, 0.01
STANCES_FROM_MOOD = 0.5  # with less, an arm that rests in the clip takes no stance of its own
ANY_POSE_HALF_LIFE_S = 0.12
CODES, NO_TRACE = 1024, 1e-4


@kernel
def play_clips(body: Body, samples: Samples, table: ColourTable, store: Any) -> None:
    base, dt = body.base_pose, body.context.dt
    find_colour(base.colouring, table, body.context, base.ticks == 0)
    playing = False
    for i in range(TRACK_COUNT):
        track = base.tracks[i]
        if track.serial:
            tempo = base.colouring.now.gait_tempo if track.is_gait else base.colouring.now.tempo
            body.has_event |= play_track(track, samples[i], store, tempo, dt)
            playing = True
    for part in range(PART_COUNT):
        newest = newest_on(base.tracks, part) if base.ticks >= WARM_UP_TICKS else OWN
        base.sources[part] = OWN if newest == OWN or _is_taken_back(body, part, newest, samples) else newest

    advance_join(
        base.trunk_join, _code(body, LEGS) + CODES * (_code(body, TORSO) + CODES * _code(body, HEAD)), dt
    )
    advance_join(base.legs_join, _code(body, LEGS), dt)
    advance_join(base.face_join, _code(body, FACE), dt)
    joining = base.trunk_join.active or base.face_join.active
    for side in range(2):
        # An arm swings with the legs, and touches the room only if they are its clip's.
        code = _code(body, ARM + side) + CODES * (_code(body, HAND + side) + CODES * _code(body, LEGS))
        advance_join(base.arm_joins[side], code, dt)
        joining |= base.arm_joins[side].active
    borrowed = max(base.sources[ARM], base.sources[ARM + 1]) != OWN or not feet_are_the_gaits(body)
    body.figure.any_pose = follow(base.any_pose, 1.0 if borrowed else 0.0, ANY_POSE_HALF_LIFE_S, dt)
    base.ticks += 1
    traces = (
        abs(base.head_yaw.value)
        + abs(base.head_pitch.value)
        + base.eyes_with_head.value
        + base.any_pose.value
    )
    if not (playing or joining or traces > NO_TRACE) and feet_are_the_gaits(body):
        body.has_base, body.figure.any_pose = False, 0.0
        body.posture.taken.values.fill(0.0)


@kernel
def _code(body: Body, part: int) -> int:
    return source_code(body.base_pose.tracks, body.base_pose.sources[part])


@kernel
def _is_taken_back(body: Body, part: int, index: int, samples: Samples) -> bool:
    """Whether the actor has its own use for a part. The legs are settled first."""
    track = body.base_pose.tracks[index]
    if part == LEGS:
        return not track.owns_legs and _needs_its_legs(body)
    walking = body.gait.stepping and body.context.qualities.walking > ON_THE_MOVE
    busy_below = body.base_pose.sources[LEGS] == OWN and (walking or body.sitting.down.value > SEATED)
    if index == IDLE_TRACK and (busy_below or _is_reaching(body)):
        return True
    if part < ARM:
        return False
    side = (part - ARM) % 2
    task = body.hand_tasks[side]
    if task.kind != FREE or (task.carrying and index == IDLE_TRACK):
        return True
    spare = track.loop or not track.uses_arm[side]  # there is no time for a stance between two waves
    has_stance = spare and body.stance.current != HANGING and track.mood >= STANCES_FROM_MOOD
    return samples[index].pose.resting[side] > 0.5 and (busy_below or task.carrying or has_stance)


@kernel
def _needs_its_legs(body: Body) -> bool:
    sitting = body.sitting
    seated = sitting.wanted or sitting.down.value > SEATED or sitting.saddle.phase != OFF
    low = body.context.qualities.crouched > SEATED or _is_reaching(body)
    return seated or low or body.route.active or body.gait.stepping or root_is_moving(body.root)


@kernel
def _is_reaching(body: Body) -> bool:
    return body.hand_tasks[0].kind == REACH or body.hand_tasks[1].kind == REACH
