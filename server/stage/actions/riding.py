"""Riding a seesaw."""

import math

from motion.core.rotations import aimed, mirrored, quat, rotate, yawed
from motion.core.vectors import FORWARD, UP, Vec3, sided, vec
from motion.limbs.job import REACH
from motion.rig.skeleton import sign_of
from motion.state import Body
from motion.walking.saddle import LEAVING, MOUNTED, OFF, straddle
from server.stage import cues
from server.stage.actions.action import LEGS, ActionError, Doing
from server.stage.actions.grips import grip_shape
from server.stage.actions.moving import get_up
from server.stage.actions.reaching import glance_at, send_hand
from server.stage.actions.routing import Goal, go
from server.stage.actions.sitting import hips_above_seat
from server.stage.actions.using import USING, claim_free_hands, claim_place, lasting_s, require_shape
from server.stage.looking import attend_to
from server.stage.set.furniture import SEESAW_HANDLE, SEESAW_SEAT
from server.stage.set.users import astride_of, claims_on

NATURAL_S, WAITS_ALONE_S, LINGERS_S, LONGEST_WAIT_S, LOOK_AGAIN_S, SLOWING_S = 20.0, 15.0, 2.0, 90.0, 0.2, 1.0
CLEAR_OF_END_M, FEET_AHEAD_M, LEVEL_ENOUGH, MOUNTING_S = 0.27, 0.17, 0.08, 2.5
# A left hand over the bar. Vectors are [outward, up, forward].
FINGERS, BAR_IN_HAND_PALMS, BAR_CURL, TO_THE_BAR_S = Vec3(-0.12, 0.05, 1.0), Vec3(0.95, -0.33, 0.0), 0.68, 1.1


def ride(doing: Doing, cue: cues.Ride) -> bool:
    name, action, sitting = doing.action.thing, doing.action, doing.body.sitting
    if "got off" in action.steps:
        return sitting.settled
    require_shape(doing, name, "seesaw")
    if "mount" in action.steps and sitting.saddle.piece < 0:
        raise ActionError("gone", f'"{name}" is no longer the seesaw that it was.')
    end = 1.0 - 2.0 * claim_place(doing, name)

    def lower() -> None:
        doing.part.seat, sitting.wanted, sitting.settled = name, True, False
        _take_hold(doing, name, end)

    if not (
        get_up(doing)
        and go(doing, "to the end", lambda: _beyond_end(doing, name, end))
        and doing.step("mount", lambda: _mount(doing, name, end), lambda: _is_ready(doing, name))
        and doing.step("sit", lower, lambda: sitting.settled)
    ):
        return False
    if "slowing" in action.numbers or _has_ridden(doing, name, cue.seconds):
        sitting.saddle.keen = False
        action.steps.pop(USING, None)
        if doing.pause("slowing", SLOWING_S):
            doing.once("got off", lambda: end_riding(doing, None))
    return False


def end_riding(doing: Doing, error: ActionError | None) -> None:
    """However a ride ends, the rider gets off."""
    if "mount" not in doing.action.steps or "left" in doing.action.steps:
        return
    doing.action.steps["left"], doing.part.seat = True, ""
    dismount(doing.body)
    doing.agenda.let_go_of_hands(doing)
    if doing.action.partner:
        attend_to(doing.company, doing.who, doing.part.heeding.target or doing.part.look.target)


def dismount(body: Body) -> None:
    sitting, saddle = body.sitting, body.sitting.saddle
    if saddle.phase != OFF:
        saddle.phase, saddle.keen, saddle.gripping[0], saddle.gripping[1] = LEAVING, False, False, False
        sitting.wanted = sitting.settled = False


def _beyond_end(doing: Doing, name: str, end: float) -> Goal:
    yaw = doing.company.set.yaw(name) + math.pi * (end > 0)
    tip = doing.company.set.point_of(name, FORWARD * (end / 2))
    return Goal(tip - rotate(yawed(yaw), FORWARD) * CLEAR_OF_END_M, yaw)


def _mount(doing: Doing, name: str, end: float) -> None:
    layout, saddle = doing.company.set, doing.body.sitting.saddle
    seat = layout.offset_of(name, SEESAW_SEAT._replace(z=end * SEESAW_SEAT.z))
    saddle.piece, saddle.end = layout.slots[name], end
    saddle.hips[:] = seat + hips_above_seat(doing.body.figure.rig)
    saddle.on[:] = layout.position(name) + rotate(yawed(layout.yaw(name)), FORWARD) * (
        seat.z - end * FEET_AHEAD_M
    )
    saddle.off[:] = _beyond_end(doing, name, end).position
    straddle(saddle, doing.body.feet, True)
    glance_at(doing, layout.point_of(name, Vec3(0.0, SEESAW_HANDLE.y, end * SEESAW_HANDLE.z / 2)), MOUNTING_S)


def _is_ready(doing: Doing, name: str) -> bool:
    doing.look_again_in(LOOK_AGAIN_S)
    tilt = doing.company.set[name].seesaw.tilt.value
    return bool(doing.body.sitting.saddle.phase == MOUNTED and abs(tilt) < LEVEL_ENOUGH)


def _take_hold(doing: Doing, name: str, end: float) -> None:
    layout, saddle, palm_m = doing.company.set, doing.body.sitting.saddle, doing.body.figure.rig.palm_length
    base, turn = vec(layout[name].on_stage.position), quat(layout[name].on_stage.rotation)
    for side in claim_free_hands(doing):
        sign, doing.action.side = sign_of(side), side
        hand = yawed(math.pi * (end > 0)) * mirrored(aimed(FINGERS, UP), sign)
        bar = layout.offset_of(
            name, Vec3(-end * sign * SEESAW_HANDLE.x, SEESAW_HANDLE.y, end * SEESAW_HANDLE.z)
        )
        wrist = bar - rotate(hand, sided(BAR_IN_HAND_PALMS, sign) * palm_m)
        send_hand(
            doing,
            REACH,
            base + rotate(turn, wrist),
            grip_shape(BAR_CURL),
            turn * hand,
            TO_THE_BAR_S + 0.15 * side,
        )
        saddle.wrists[side], saddle.hands[side], saddle.gripping[side] = wrist, hand, True


def _has_ridden(doing: Doing, name: str, asked_s: float | None) -> bool:
    """Only time spent riding together counts."""
    company, action, numbers = doing.company, doing.action, doing.action.numbers
    doing.body.sitting.saddle.keen = True
    doing.look_again_in(LOOK_AGAIN_S)
    partner = next((who for who in astride_of(company, name) if who != doing.who), "")
    if partner and partner != action.partner and not doing.part.look.steady:
        action.partner = partner
        attend_to(company, doing.who, partner)

    if action.steps.pop(USING, False):
        numbers["ridden_s"] = numbers.get("ridden_s", 0.0) + doing.acted_s - numbers["alone_s"]
    if partner and company[partner].body.sitting.saddle.keen:
        action.steps[USING], numbers["alone_s"] = True, doing.acted_s
        return numbers.get("ridden_s", 0.0) >= lasting_s(doing, asked_s, NATURAL_S)

    alone_s = doing.acted_s - numbers.setdefault("alone_s", doing.acted_s)
    coming = any(
        a.kind == "ride" and a.thing == name and "slowing" not in a.numbers and LEGS in a.parts
        for who in claims_on(company, name, doing.who).values()
        for a in company.parts[who].actions
    )
    if coming and alone_s < LONGEST_WAIT_S:
        return False
    if "ridden_s" not in numbers and alone_s > WAITS_ALONE_S:
        raise ActionError("alone", f'Nobody took the other end of "{name}". Have a second actor ride it.')
    return "ridden_s" in numbers and alone_s > LINGERS_S
