"""A join between standing and the floor goes by way of a crouch. Taken straight, the body would topple."""

import math

from motion.core.compiled import kernel
from motion.core.joins import JoinClock, join_length_s
from motion.core.rotations import (
    Quat,
    about,
    blend,
    inverse,
    mirrored,
    pitched,
    put_quat,
    quat,
    rolled,
    yawed,
)
from motion.core.scalars import DEGREE, mix, ramp
from motion.humanoid.base.tracks import LEGS, OWN
from motion.humanoid.limbs.arm_pose import ELBOW_AXIS, HANGING
from motion.humanoid.playing.exactness import freedom_of
from motion.humanoid.playing.legs import depth_in_floor_m
from motion.humanoid.state import Body
from motion.rig.figure import turn_bone
from motion.rig.skeleton import (
    FOOT,
    HIPS,
    LOWER_ARM,
    LOWER_LEG,
    SPINE,
    UPPER_ARM,
    UPPER_CHEST,
    UPPER_LEG,
    on_side,
    sign_of,
)

# The height of the hips in leg lengths. A seat is above the first, and a stoop above the second.
ON_THE_FLOOR, ON_ITS_FEET = (0.55, 0.42), (0.7, 0.9)
GETTING_DOWN_DISTANCE, GETTING_UP_DISTANCE = 14.0, 28.0  # which make the join last 1.6 s and 2.1 s
DEEPEST_SHARE, ON_KNEES_BY_SHARE = 0.9, 0.15
OPPOSITE_WITHIN = 0.4  # half a turn from the crouch, as in a somersault, neither way to it is shorter
# The crouch. Each pair is the side that leads, and then the other, so that the two never match.
HIPS_LEGS, HIPS_PITCH, BACK_PITCH = 0.5, 28.0 * DEGREE, 9.0 * DEGREE
THIGH, THIGH_OUT = (-112.0 * DEGREE, -88.0 * DEGREE), 14.0 * DEGREE
KNEE, ANKLE = (124.0 * DEGREE, 132.0 * DEGREE), (-36.0 * DEGREE, -34.0 * DEGREE)
ARM_FORWARD, ARM_OUT = (72.0 * DEGREE, 42.0 * DEGREE), (26.0 * DEGREE, 32.0 * DEGREE)
ELBOW = (50.0 * DEGREE, 22.0 * DEGREE)


@kernel
def _plan_crouch(body: Body) -> None:
    """Once the join of the legs has been measured."""
    base, join, leg_m = body.base_pose, body.base_pose.legs_join, body.figure.rig.leg_length
    end = (base.hips_gap.source[1] - body.figure.floor) / leg_m
    start = end + base.hips_gap.offset[1] / leg_m
    index = base.sources[LEGS]
    share = ramp(min(start, end), *ON_THE_FLOOR) * ramp(max(start, end), *ON_ITS_FEET)
    base.legs.crouches = share * (1.0 if index == OWN else freedom_of(base.tracks[index].mood))
    distance = GETTING_UP_DISTANCE if end > start else GETTING_DOWN_DISTANCE
    join.distance = max(join.distance, distance * base.legs.crouches)


@kernel
def _crouch_share(body: Body) -> float:
    join = body.base_pose.legs_join
    if not join.active or join.ticks < 2:
        return 0.0
    midway = math.sin(math.pi * join.time_s / join_length_s(join.distance)) ** 2
    return DEEPEST_SHARE * body.base_pose.legs.crouches * midway


@kernel
def _lean_towards(body: Body, bone: int, turn: Quat, share: float) -> None:
    """The join is told, so that the next one starts from what was shown."""
    now = quat(body.figure.local[bone])
    alike = abs((turn * inverse(now)).w)
    turn = blend(now, turn, share * ramp(alike, 0.0, OPPOSITE_WITHIN))
    turn_bone(body.figure, bone, turn)
    put_quat(body.base_pose.bones[bone].last, turn)


@kernel
def _goes_with_legs(body: Body, join: JoinClock) -> bool:
    """A part that has had a new source since the legs did is joining from the crouch already."""
    legs_join = body.base_pose.legs_join
    return join.active and legs_join.active and join.ticks == legs_join.ticks


@kernel
def _role(body: Body, side: int) -> int:
    return 0 if sign_of(side) == body.context.lead else 1


@kernel
def crouch_legs_and_back(body: Body) -> None:
    figure, base = body.figure, body.base_pose
    if base.legs_join.active and base.legs_join.ticks == 1:
        _plan_crouch(body)
    share = _crouch_share(body)
    if share == 0.0:
        return
    _lean_towards(body, HIPS, yawed(body.root.heading) * pitched(HIPS_PITCH), share)
    put_quat(figure.rotation[HIPS], quat(figure.local[HIPS]))
    figure.position[HIPS, 1] = mix(
        figure.position[HIPS, 1], figure.floor + HIPS_LEGS * figure.rig.leg_length, share
    )
    if _goes_with_legs(body, body.base_pose.trunk_join):
        for bone in range(SPINE, UPPER_CHEST + 1):
            _lean_towards(body, bone, pitched(BACK_PITCH), share)
    for side in range(2):
        role = _role(body, side)
        thigh = yawed(sign_of(side) * THIGH_OUT) * pitched(THIGH[role])
        _lean_towards(body, on_side(UPPER_LEG, side), thigh, share)
        _lean_towards(body, on_side(LOWER_LEG, side), pitched(KNEE[role]), share)
        _lean_towards(body, on_side(FOOT, side), pitched(ANKLE[role]), share)
    figure.position[HIPS, 1] += depth_in_floor_m(figure) * ramp(share, 0.0, ON_KNEES_BY_SHARE)
    base.hips.last[1] = figure.position[HIPS, 1]


@kernel
def crouch_arm(body: Body, side: int) -> None:
    base, join = body.base_pose, body.base_pose.arm_joins[side]
    if not (_goes_with_legs(body, join) and join.ticks > 0 and base.legs.crouches > 0.0):
        return
    join.distance = max(join.distance, base.legs_join.distance)
    role, sign, share = _role(body, side), sign_of(side), _crouch_share(body)
    upper = pitched(-ARM_FORWARD[role]) * rolled(ARM_OUT[role]) * HANGING
    _lean_towards(body, on_side(UPPER_ARM, side), mirrored(upper, sign), share)
    _lean_towards(body, on_side(LOWER_ARM, side), about(ELBOW_AXIS * sign, ELBOW[role]), share)
