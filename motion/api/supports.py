"""Kneel, crouch, sit or lie on the floor, and lean. Each such thing is a *way*, from supported.toml."""

import math
from typing import NamedTuple

from motion.core.scalars import clamp
from motion.core.vectors import Vec3
from motion.humanoid.state import Body
from motion.humanoid.supported.progress import is_engaged
from motion.humanoid.supported.table import FACES, MOST_UPRIGHT, NO_WAY, STANDING, Way, supported_file
from motion.rig.figure import FurnitureBox
from motion.rig.skeleton import UPPER_ARM, UPPER_LEG


class Support(NamedTuple):
    """The box that is leant or lain on."""

    base: Vec3
    yaw: float
    size: Vec3


def ways() -> dict[str, Way]:
    return supported_file().ways


def stand_off_m(body: Body, way: str, top_m: float) -> float:
    """From the root to the face of a support. The lower its top, the more room it takes to bend over it."""
    rig, key = body.figure.rig, next(key for key in supported_file().key.values() if key.way == way)
    least_m = float(ways()[way].stand_off * rig.leg_length)
    if not (key.shoulders and key.pelvis):
        return least_m
    above_m, inward_m = (arms * rig.arm_length for arms in key.shoulders)
    hip_m, shoulder_m = rig.rest[UPPER_LEG, 1], rig.rest[UPPER_ARM, 1]
    lowered_m = min(key.pelvis[1] * rig.leg_length + key.tops * top_m, hip_m)
    rise = clamp((top_m + above_m - lowered_m) / (shoulder_m - hip_m), 0.0, MOST_UPRIGHT)
    bent_m = (shoulder_m - hip_m) * math.sqrt(1.0 - rise**2)
    return max(least_m, float(bent_m - inward_m + key.pelvis[2] * rig.leg_length))


def room_m(body: Body, way: str) -> tuple[float, float, float]:
    """The floor that it takes up: to each side of the root, behind it and ahead."""
    aside, behind, ahead = (float(legs * body.figure.rig.leg_length) for legs in ways()[way].room)
    return aside, behind, ahead


def heights_m(body: Body, way: str) -> tuple[float, float]:
    """Of the lowest support that will do, and the highest."""
    least, most = (float(share * body.figure.rig.rest[UPPER_ARM, 1]) for share in ways()[way].heights)
    return least, most


def take(body: Body, way: str, side: int, support: Support | None = None) -> None:
    """From where it stands, or from another way. Only a body that is on its feet changes its leading side."""
    supported, face = body.supported, ways()[way].face
    supported.way, supported.settled = list(ways()).index(way), False
    if supported.active:
        return
    supported.side = side
    supported.face[:] = FACES[face]
    supported.top_m = support.base.y + support.size.y - body.root.guide.position[1] if support else 0.0
    supported.face_m = -supported.top_m if face == "below" else stand_off_m(body, way, supported.top_m)
    if support:
        keep_arms_out_of(body, support)


def keep_arms_out_of(body: Body, box: Support) -> None:
    body.figure.by_furniture = True
    _write_box(body.figure.furniture, box)


def keep_hands_out_of_seat(body: Body, box: Support) -> None:
    _write_box(body.figure.seat, box)


def _write_box(furniture: FurnitureBox, box: Support) -> None:
    furniture.half_size[:] = box.size * 0.5
    furniture.centre[:] = box.base._replace(y=box.base.y + box.size.y / 2)
    furniture.sine, furniture.cosine = math.sin(box.yaw), math.cos(box.yaw)


def take_against(body: Body, way: str, side: int, face_m: float, their_shoulders_m: float) -> None:
    """Against another actor, whose nearest part is `face_m` ahead. Above their shoulders, it is clear."""
    take(body, way, side)
    body.supported.face_m, body.supported.top_m = face_m, their_shoulders_m


def shoulder_height_m(body: Body, way: str) -> float:
    """Once it is in that way against someone."""
    rig = body.figure.rig
    return float(rig.rest[UPPER_ARM, 1] - ways()[way].sinks * rig.leg_length)


def progress(body: Body) -> float:
    """Of the last move into its way, from 0 to 1."""
    return float(body.supported.progress[body.supported.goal]) if body.supported.goal != STANDING else 0.0


def leave(body: Body) -> None:
    supported = body.supported
    supported.way, supported.goal, supported.settled = NO_WAY, STANDING, not supported.active


def leave_at_once(body: Body) -> None:
    supported = body.supported
    supported.active = False
    leave(body)
    supported.progress[:] = supported.low = supported.share = supported.tipped = supported.moved[:] = 0.0
    forget_support(body)


def forget_support(body: Body) -> None:
    """It is no longer there for the arms to keep out of."""
    body.figure.by_furniture = False


def way_of(body: Body) -> str:
    """That it is in or on its way to, if any."""
    return "" if body.supported.way == NO_WAY else list(ways())[body.supported.way]


def leading_side(body: Body) -> int:
    return int(body.supported.side)


def is_off_its_feet(body: Body) -> bool:
    """Or about to be, or not yet back on them."""
    return bool(is_engaged(body.supported))


def is_on_bare_floor(body: Body) -> bool:
    """Kneeling, sitting or lying, with no support."""
    return bool(body.supported.active and not body.supported.face.any())


def is_settled(body: Body) -> bool:
    return bool(body.supported.settled)


def has_no_room_below(body: Body) -> bool:
    """For a low gesture, because a lap or a top is there."""
    return bool(body.supported.active and (body.supported.low > 0.5 or body.supported.face[2] < 0.0))


def pose_name(body: Body) -> str:
    """Of the key that it is making for, if any."""
    supported = body.supported
    return (
        list(supported_file().key)[supported.goal] if supported.way != NO_WAY and supported.goal >= 0 else ""
    )


def bears_weight(body: Body, side: int) -> bool:
    """Whether that hand is needed on the floor or a support. Of two, the leading one can be spared."""
    if not body.supported.active:
        return False
    lead, other = (body.arms[body.supported.side ^ role].planted for role in range(2))
    return bool(other if side != body.supported.side else lead and body.supported.face[0] != 0.0)
