"""One change brings on others, so that the eyes, trunk, weight and arms move together and then all rest.

Each has its own clock. Left to those alone, they would look like layers of animation.
"""

from motion.core.chance import happens, uniform
from motion.core.compiled import kernel
from motion.humanoid.eyes.attention import NOTHING
from motion.humanoid.posture.wander import stir
from motion.humanoid.state import Body

# The chances that one goes with another.
WEIGHT_WITH_ARMS, EYES_WITH_ARMS, TRUNK_WITH_WEIGHT, TRUNK_WITH_EYES = 0.15, 0.5, 0.6, 0.45
WEIGHT_FOLLOWS_S = (0.05, 0.45)
# Whatever is due this soon is done now instead.
POSTURE_DUE_S, FIDGET_DUE_S, SHIFT_DUE_S = 2.5, 6.0, 6.0
SEATED_POSTURE_DUE_S = 9.0  # on a seat, a shift of weight has little else to show for itself


@kernel
def spread_changes(body: Body, at_leisure: bool) -> None:
    rest, sway, attention, dice = body.rest, body.sway, body.attention, body.rest.dice
    arms_moved, looked_round = rest.arms_moved, attention.looked_round
    rest.arms_moved = attention.looked_round = False
    if body.pacing.sets_out:
        stir(body.wander)
    if not at_leisure or rest.unseen:
        return
    if arms_moved:
        stir(body.wander)
        if sway.resting and happens(dice, WEIGHT_WITH_ARMS):
            _shift_soon(body)
        if attention.kind == NOTHING and attention.away and happens(dice, EYES_WITH_ARMS):
            attention.spell = 0.0
    if sway.shifted and happens(dice, TRUNK_WITH_WEIGHT):
        stir(body.wander)
        rest.left_s *= rest.left_s > (SEATED_POSTURE_DUE_S if body.sitting.wanted else POSTURE_DUE_S)
        rest.fidget.due_s *= rest.fidget.due_s > FIDGET_DUE_S
    if looked_round and happens(dice, TRUNK_WITH_EYES):
        stir(body.wander)
        if sway.resting and sway.wait_s < SHIFT_DUE_S:
            _shift_soon(body)


@kernel
def _shift_soon(body: Body) -> None:
    body.sway.wait_s = min(body.sway.wait_s, uniform(body.rest.dice, *WEIGHT_FOLLOWS_S))
