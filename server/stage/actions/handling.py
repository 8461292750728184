"""Taking and putting props. Each starts from what the hands already hold."""

from motion.core.rotations import Quat, aimed, inverse, mirrored, pitched, quat, rotate, unrotate, yawed
from motion.core.scalars import DEGREE, ramp
from motion.core.vectors import FORWARD, UP, Vec3, cross, vec
from motion.limbs.job import FREE, REACH
from motion.rig.skeleton import HAND, UPPER_ARM, on_side, sign_of
from server.stage import cues, places
from server.stage.actions.action import HANDS, ActionError, Doing
from server.stage.actions.grips import UPRIGHT_IN_HAND, curl_round, grip_shape, lie_in_hand, middle_in_hand
from server.stage.actions.reaching import (
    LOWEST_M,
    choose_hand,
    come_within_reach,
    glance_at,
    move_hand,
    reach_time_s,
    send_hand,
)
from server.stage.frame import Thing
from server.stage.names import actor_id
from server.stage.places import heading_to
from server.stage.set.pieces import NOBODY

CLOSE_S, REGRIP_S, SETTLE_S = 0.25, 0.8, 0.15
OPEN_CURL = 0.06
TIPPED_DOWN, TIPPED_UP = 65.0 * DEGREE, 45.0 * DEGREE
LOWEST_GRIP_M = 0.055


def _held(doing: Doing, prop: str) -> tuple[Thing, float]:
    """A prop, and the length of the palm that holds it."""
    return doing.company.set.things[prop], float(doing.body.figure.rig.palm_length)


def grip_curl(doing: Doing, prop: str) -> float:
    return curl_round(*_held(doing, prop))


def _grasp(doing: Doing, prop: str, base: Vec3, height_share: float = 0.5) -> tuple[Vec3, Quat]:
    """The wrist and hand that hold a prop which stands on `base`: thumb up, and tipped down for a low one."""
    body, sign = doing.body, sign_of(doing.action.side)
    rig, guide = body.figure.rig, body.root.guide
    middle = base + UP * max(height_share * doing.company.set.things[prop].size[1], LOWEST_GRIP_M)
    hips = vec(body.sitting.hips) if body.sitting.wanted else vec(guide.position) + UP * rig.rest[0, 1]
    elbow = hips + rotate(yawed(guide.heading), Vec3(sign * 1.3 * rig.rest[UPPER_ARM, 0], 0.0, -0.1))
    above = (middle.y - hips.y) / rig.arm_length
    tip = TIPPED_DOWN * ramp(above, 0.35, -1.0) - TIPPED_UP * ramp(above, 0.7, 1.8)
    towards = yawed(heading_to(elbow, middle))
    hand = towards * pitched(tip) * mirrored(aimed(FORWARD, cross(UP, FORWARD)), sign)
    return middle - rotate(hand, middle_in_hand(*_held(doing, prop), sign)), hand


def send_to_grasp(doing: Doing, prop: str, base: Vec3, closed: bool, height_share: float = 0.5) -> None:
    wrist, hand = _grasp(doing, prop, base, height_share)
    curl = grip_curl(doing, prop) if closed else OPEN_CURL
    shape = grip_shape(curl, 0.25 if closed else 0.55)
    send_hand(doing, REACH, wrist, shape, hand, reach_time_s(doing, wrist))


def change_grip(doing: Doing, curl: float) -> None:
    """Open or close the fingers where the hand is."""
    job = doing.body.jobs[doing.action.side]
    shape = grip_shape(curl)
    send_hand(doing, REACH, vec(job.target), shape, quat(job.rotation), CLOSE_S)


def hold(doing: Doing, prop: str) -> None:
    """The prop is now this hand's, and slips upright in it, keeping the way that it faced."""
    company, side = doing.company, doing.action.side
    company.drop(prop, fall=False)
    hand = quat(doing.body.figure.rotation[on_side(HAND, side)])
    facing = unrotate(hand * UPRIGHT_IN_HAND, rotate(quat(company.set[prop].on_stage.rotation), FORWARD))
    grip = lie_in_hand(*_held(doing, prop), sign_of(side), facing)
    company.set.regrip(prop, company.actors, (doing.part.slot, side), grip, REGRIP_S)
    doing.part.holding[side] = prop
    doing.body.jobs[side].carrying, doing.body.jobs[side].grip_curl = True, grip_curl(doing, prop)


def carry(doing: Doing) -> None:
    doing.body.jobs[doing.action.side].kind = FREE


def hand_for_prop(doing: Doing, cue: cues.Take | cues.Put | cues.Give) -> list[str]:
    """The hand that holds the prop, or else one to fetch it. None if there is nothing for a hand to do."""
    action = doing.action
    action.prop = _meant_prop(doing, cue.prop)
    if held := action.prop in doing.part.holding:
        action.side = doing.part.holding.index(action.prop)
    else:
        asked = cue.hand if isinstance(cue, cues.Take) else None
        action.side = choose_hand(doing, asked, places.spot(doing.company, action.prop))
    return [] if isinstance(cue, cues.Take if held else cues.Put) else [HANDS[action.side]]


def take(doing: Doing, cue: cues.Take) -> bool:
    return pick_up(doing, actor_id(cue.prop))


def pick_up(doing: Doing, prop: str) -> bool:
    company, action = doing.company, doing.action
    places.require(company, prop)
    if "hold" in action.steps or prop in doing.part.holding:
        return True
    if holder := company.holder_of(prop):
        raise ActionError("prop_taken", f'"{prop}" is held by "{holder}". Have them give it or put it down.')
    if doing.part.holding[action.side]:
        full = f'The {HANDS[action.side]} of "{doing.who}" holds "{doing.part.holding[action.side]}"'
        raise ActionError("hands_full", f"{full}. Put it down first.")

    base = company.set.position(prop)
    if doing.has_moved("prop", base):
        doing.agenda.start_again(doing)
        return pick_up(doing, prop)

    def reach() -> None:
        send_to_grasp(doing, prop, base, closed=False)
        glance_at(doing, base, reach_time_s(doing, base) + CLOSE_S)

    return (
        come_within_reach(doing, "to the prop", base + UP * LOWEST_M)
        and move_hand(doing, "reach", reach)
        and move_hand(doing, "close", lambda: change_grip(doing, grip_curl(doing, prop)))
        and doing.once("hold", lambda: hold(doing, prop))
    )


def _meant_prop(doing: Doing, named: str | None) -> str:
    """The prop that a cue means: the one named, else what the leading hand or the other holds."""
    lead = doing.lead_side
    prop = actor_id(named) if named else doing.part.holding[lead] or doing.part.holding[1 - lead]
    if not prop:
        raise ActionError("empty_handed", f'"{doing.who}" holds nothing. Have them take something first.')
    return prop


def put(doing: Doing, cue: cues.Put) -> bool:
    company, action = doing.company, doing.action
    prop = places.require(company, action.prop)
    if "let go" not in action.steps and prop not in doing.part.holding:
        raise ActionError("empty_handed", f'"{doing.who}" does not hold "{prop}". Have them take it first.')
    if isinstance(cue.on, str) and "let go" not in action.steps:
        if company.set.things[places.require(company, cue.on)].shape == "seesaw":
            raise ActionError("unsuitable", f'"{prop}" would slide off "{cue.on}". Put it somewhere else.')
        if sitter := next((who for who, part in company.parts.items() if part.seat == actor_id(cue.on)), ""):
            raise ActionError("seat_taken", f'"{sitter}" is sitting on "{cue.on}".')
        if doing.has_moved("support", places.spot(company, cue.on)):
            doing.agenda.start_again(doing)
    base = doing.first("place", lambda: places.resting_place(company, cue.on, doing.who))

    def lower() -> None:
        send_to_grasp(doing, prop, base, closed=True)
        wrist, hand = _grasp(doing, prop, base)
        upright = unrotate(hand, base - wrist), inverse(hand) * yawed(company.set.yaw(prop))
        company.set.regrip(prop, company.actors, (doing.part.slot, action.side), upright, REGRIP_S)
        glance_at(doing, base, reach_time_s(doing, base))

    def let_go() -> None:
        company.drop(prop, fall=False)
        company.set.regrip(prop, company.actors, (NOBODY, 0), (base, yawed(company.set.yaw(prop))), SETTLE_S)
        change_grip(doing, OPEN_CURL)

    return (
        come_within_reach(doing, "to the place", base + UP * LOWEST_M)
        and move_hand(doing, "lower", lower)
        and doing.pause("steady", 0.1)
        and move_hand(doing, "let go", let_go)
    )
