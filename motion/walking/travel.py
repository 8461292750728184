"""One tick of getting about: steering, the root, and the rhythm of the steps."""

from motion.core.compiled import kernel
from motion.core.scalars import DEGREE, wrap
from motion.core.vectors import ORIGIN, length, put_vec, vec
from motion.eyes.attention import NOTHING
from motion.limbs.job import REACH
from motion.root import follow_guide
from motion.state import Body
from motion.walking.avoidance import Surroundings
from motion.walking.footsteps import decide_to_step
from motion.walking.gait import CarriageTable, find_carriage, keep_time, natural_speed
from motion.walking.steering import has_arrived, steer, turn_guide

# A focus that stays this far round brings the feet after it, until this much of the turn is left.
TURN_TO_LOOK, TURN_LEAVES, TURN_AFTER_S = 72.0 * DEGREE, 22.0 * DEGREE, 0.35


@kernel
def travel(body: Body, table: CarriageTable, around: Surroundings) -> None:
    root, route, gait, moment = body.root, body.route, body.gait, body.moment
    leg_m, dt = body.figure.rig.leg_length, moment.dt
    if route.active or gait.going.trail.value > 0.0 or moment.time < 2.0:
        find_carriage(gait, table, moment)
    cruise_m_s = (
        route.speed
        if route.active and route.speed > 0.0
        else natural_speed(gait, leg_m, route.active and route.hurried)
    )

    if body.outside.owns_root:
        _obey_owner(body)
    else:
        _turn_to_focus(body)
        steer(root.guide, route, cruise_m_s, body.ties, around, dt)
        turn_guide(root.guide, body.feet, dt)
    follow_guide(root, dt)
    decide_to_step(gait, body.feet, root, body.posture.signals.sway)
    keep_time(gait, root, cruise_m_s, leg_m, moment)

    at_rest = not gait.stepping and length(vec(root.position) - vec(root.guide.position)) < 0.01
    if route.active and (route.blocked or (at_rest and has_arrived(root.guide, route))):
        route.active, body.news = False, True
        root.guide.wished_heading = root.guide.heading


@kernel
def _obey_owner(body: Body) -> None:
    """An engine or tracker owns the root. The feet step to keep up with it."""
    guide = body.root.guide
    put_vec(guide.position, vec(body.outside.position))
    put_vec(guide.velocity, vec(body.root.velocity))
    put_vec(guide.wish, vec(body.root.velocity))
    guide.wished_heading += wrap(body.outside.heading - guide.wished_heading)
    guide.remaining = length(vec(body.root.velocity))
    turn_guide(guide, body.feet, body.moment.dt)


@kernel
def _turn_to_focus(body: Body) -> None:
    attention, guide = body.attention, body.root.guide
    rooted = (
        max(body.sitting.down.value, body.moment.qualities.crouched) > 0.03
        or body.jobs[0].kind == REACH
        or body.jobs[1].kind == REACH
    )
    busy = (
        body.route.active or body.gait.stepping or rooted or body.sitting.wanted or attention.errand_s > 0.0
    )
    wanted = attention.may_turn and attention.kind != NOTHING and abs(body.gaze.focus_yaw) > TURN_TO_LOOK
    attention.strained_s = attention.strained_s + body.moment.dt if wanted and not busy else 0.0
    if attention.strained_s > TURN_AFTER_S:
        turn = body.gaze.focus_yaw
        guide.wished_heading = body.root.heading + turn - (TURN_LEAVES if turn > 0.0 else -TURN_LEAVES)
        put_vec(guide.wish, ORIGIN)
