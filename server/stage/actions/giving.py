"""Handing a prop from one actor to another."""

import math

from motion.core.scalars import DEGREE, wrap
from motion.core.vectors import UP, Vec3, vec
from motion.rig.skeleton import UPPER_ARM, on_side
from server.stage import cues, places
from server.stage.actions.action import HANDS, LEGS, Action, ActionError, Doing
from server.stage.actions.handling import (
    CLOSE_S,
    OPEN_CURL,
    carry,
    change_grip,
    grip_curl,
    hand_for_prop,
    hold,
    pick_up,
    send_to_grasp,
)
from server.stage.actions.moving import face_if_idle, get_up
from server.stage.actions.reaching import (
    choose_hand,
    glance_at,
    move_hand,
)
from server.stage.actions.routing import Goal, go
from server.stage.cues import PRIORITIES
from server.stage.names import actor_id
from server.stage.places import heading_to

HANDING_M, HANDING_BELOW_SHOULDERS_M = 0.88, 0.27
CHECK_PARTNER_S, PATIENCE_S = 0.1, 8.0
SEATED_NEARER_M, NOTICE_M, NOTICE_S = 0.25, 2.5, 0.25
FACING_ENOUGH, SIDELONG = 30.0 * DEGREE, 80.0 * DEGREE  # the second is for someone who cannot turn


def parts_to_give(doing: Doing, cue: cues.Give) -> list[str]:
    return [LEGS, *hand_for_prop(doing, cue)]


def give(doing: Doing, cue: cues.Give) -> bool:
    company, action, receiver = doing.company, doing.action, actor_id(cue.to)
    prop = action.prop
    places.require(company, receiver)
    if prop in company.parts[receiver].holding:
        return "offer" not in action.steps or move_hand(
            doing, "let go", lambda: change_grip(doing, OPEN_CURL)
        )
    if not pick_up(doing, prop):
        return False
    if prop not in doing.part.holding:
        raise ActionError("empty_handed", f'"{doing.who}" no longer holds "{prop}".')

    def beside_receiver() -> Goal:
        closer_m = SEATED_NEARER_M if company.parts[receiver].seat else 0.0
        return Goal(places.spot(company, receiver), meeting=receiver, stop_short=HANDING_M - closer_m)

    def offer() -> None:
        base = _handing_place(doing, receiver)
        send_to_grasp(doing, prop, base, closed=True)
        glance_at(doing, places.sight(company, receiver, 0.0), 0.8)
        _invite(doing, receiver, base)

    doing.once("carry", lambda: carry(doing))
    if math.dist(places.spot(company, receiver), places.spot(company, doing.who)) < NOTICE_M:
        doing.once("be noticed", lambda: face_if_idle(company, receiver, places.spot(company, doing.who)))
    if not (get_up(doing, "rise with it") and go(doing, "to the receiver", beside_receiver)):
        return False
    move_hand(doing, "offer", offer)
    doing.look_again_in(CHECK_PARTNER_S)
    if doing.pause("patience", PATIENCE_S) or not _partner_of(doing):
        raise ActionError(
            "refused", f'"{receiver}" did not take "{prop}": they are busy, or cannot turn to it.'
        )
    return False


def _handing_place(doing: Doing, receiver: str) -> Vec3:
    figures = doing.body.figure, doing.company[receiver].body.figure
    shoulders = [vec(figure.position[on_side(UPPER_ARM, side)]) for figure in figures for side in range(2)]
    return (
        Vec3(*(float(sum(axis)) / 4 for axis in zip(*shoulders, strict=True)))
        - UP * HANDING_BELOW_SHOULDERS_M
    )


def _invite(giver: Doing, receiver: str, place: Vec3) -> None:
    agenda, holding = giver.agenda, giver.company.parts[receiver].holding
    if all(holding):
        raise ActionError("hands_full", f'The hands of "{receiver}" are full.')
    cue = cues.Give(actor=receiver, to=giver.who, priority=PRIORITIES[giver.action.priority])
    taker = Doing(agenda, receiver, agenda.add(cue, reports=False))
    taker.action.kind, taker.action.prop = "receive", giver.action.prop
    taker.action.partner, giver.action.partner = giver.who, receiver
    taker.first("handing", lambda: place)
    agenda.rouse(receiver)


def _partner_of(doing: Doing) -> Action | None:
    """The other half of a hand-over, while it lasts."""
    part = doing.company.parts.get(doing.action.partner)
    halves = (
        a for a in (part.actions if part else ()) if (a.partner, a.prop) == (doing.who, doing.action.prop)
    )
    return next(halves, None)


def parts_to_receive(doing: Doing, cue: cues.Give) -> list[str]:
    doing.action.side = choose_hand(doing, None, None)
    if doing.part.holding[doing.action.side]:
        raise ActionError("hands_full", f'The hands of "{doing.who}" are full.')
    return [HANDS[doing.action.side]]


def receive(doing: Doing, cue: cues.Give) -> bool:
    """The other half of `give`."""
    action, prop, body = doing.action, doing.action.prop, doing.body
    base = Vec3(*action.points["handing"])
    if "hold" in action.steps:
        return doing.pause("the giver lets go", CLOSE_S)
    giver = _partner_of(doing)
    if giver is None:
        return True
    doing.look_again_in(CHECK_PARTNER_S)

    def is_facing() -> bool:
        turn = heading_to(vec(body.root.position), base) - body.root.heading
        turning = body.gait.stepping or not doing.pause("start to turn", NOTICE_S)
        return body.sitting.wanted or abs(wrap(turn)) < (FACING_ENOUGH if turning else SIDELONG)

    def reach() -> None:
        send_to_grasp(doing, prop, base, closed=False, height_share=0.6)
        glance_at(doing, base)

    return (
        doing.step("face the giver", lambda: face_if_idle(doing.company, doing.who, base), is_facing)
        and doing.pause("notice", NOTICE_S)
        and move_hand(doing, "reach", reach)
        and giver.steps.get("offer", False)
        and move_hand(doing, "close", lambda: change_grip(doing, grip_curl(doing, prop)))
        and doing.once("hold", lambda: hold(doing, prop))
        and doing.pause("the giver lets go", CLOSE_S)
    )
