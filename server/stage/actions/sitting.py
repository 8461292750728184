"""Sitting on a stool or a bench, and standing."""

from motion.core.rotations import rotate, yawed
from motion.core.vectors import FORWARD, UP, Vec3
from motion.rig.proportions import Rig
from motion.rig.skeleton import LOWER_LEG, UPPER_LEG
from server.stage import cues
from server.stage.actions.action import LEGS, ActionError, Doing
from server.stage.actions.moving import get_up
from server.stage.actions.routing import Goal, go
from server.stage.actions.using import claim_place, require_shape
from server.stage.company import Company
from server.stage.set.furniture import SITTING_PLACES

ROOM_BEFORE_SEAT_M, WAY_IN_M = 0.7, 0.47
HIP_JOINT_ABOVE_SEAT_LEGS, FEET_AHEAD_THIGHS = 0.105, 0.95


def sit(doing: Doing, cue: cues.Sit) -> bool:
    seat, part, sitting = doing.action.thing, doing.part, doing.body.sitting
    require_shape(doing, seat, "stool", "bench", advice="Ride it instead.")
    claim_place(doing, seat)

    def lower() -> None:
        part.seat, sitting.wanted, sitting.settled = seat, True, False
        sitting.hips[:] = seated_hips(doing.company, doing.who, seat)

    try:
        there = part.seat == seat or (
            get_up(doing) and go(doing, "to the seat", lambda: before_seat(doing.company, doing.who, seat))
        )
    except ActionError as error:
        if error.reason != "no_path":
            raise
        advice = (
            f"A seat needs {ROOM_BEFORE_SEAT_M:g} m clear in front of its middle, and a way to get there."
        )
        raise ActionError("no_path", f'"{doing.who}" cannot get to the seat "{seat}". {advice}') from None
    return there and doing.step("sit", lower, lambda: sitting.settled)


def _sitting_place(company: Company, who: str, seat: str) -> Vec3:
    spots = SITTING_PLACES[company.set.things[seat].shape]
    return spots[min(company.parts[who].place, len(spots) - 1)]


def before_seat(company: Company, who: str, seat: str) -> Goal:
    yaw, below = (
        company.set.yaw(seat),
        company.set.point_of(seat, _sitting_place(company, who, seat)._replace(y=0.0)),
    )
    ahead, thigh_m = rotate(yawed(yaw), FORWARD), -company[who].body.figure.rig.offset[LOWER_LEG, 1]
    feet = below + ahead * (FEET_AHEAD_THIGHS * thigh_m)
    return Goal(feet, yaw, seat=company.set.slots[seat], way_in=below + ahead * WAY_IN_M)


def hips_above_seat(rig: Rig) -> Vec3:
    return UP * float(HIP_JOINT_ABOVE_SEAT_LEGS * rig.leg_length - rig.offset[UPPER_LEG, 1])


def seated_hips(company: Company, who: str, seat: str) -> Vec3:
    top = company.set.point_of(seat, _sitting_place(company, who, seat))
    return top + hips_above_seat(company[who].body.figure.rig)


def legs_if_seated(doing: Doing, cue: cues.Stand) -> list[str]:
    return [LEGS] if doing.part.seat or doing.part.heading_for else []


def stand(doing: Doing, cue: cues.Stand) -> bool:
    return LEGS not in doing.action.parts or get_up(doing)
