"""Have the body speak, or take part in a conversation."""

from collections.abc import Sequence

from motion.api.manner import gain, qualities
from motion.humanoid.eyes.attention import SPEAKING
from motion.humanoid.face.expression import Face
from motion.humanoid.state import Body
from motion.humanoid.talk.curves import write_score
from motion.humanoid.talk.plan import TalkPlan
from motion.humanoid.talk.score import draw_curves

REDRAW_S = 0.8  # `play` must be called this often during a line. It is well within the length of the curves.
BLINK_SOON_S, SETTLED_SWAY = 0.08, 0.05


def play(body: Body, plans: Sequence[TalkPlan], shown_s: float, speed: float) -> None:
    """`shown_s` is the time of the frame last made, and `speed` is the body's clock against the sound's."""
    body.score.haste = 1 / speed - 1
    write_score(body.score, draw_curves(plans, shown_s, qualities(body), gain(body, "talk")))


def converse(body: Body, conversing: bool, role: int) -> None:
    """`role` is SILENT, SPEAKING or THINKING, and sets how much the eyes wander."""
    body.context.qualities.talking = float(conversing)
    body.context.qualities.speaking = float(role == SPEAKING)
    body.attention.role = role


def blink_soon(face: Face) -> None:
    face.blink.wait_s = min(face.blink.wait_s, BLINK_SOON_S)


def is_shifting_weight(body: Body) -> bool:
    return bool(abs(body.sway.shown.trail.velocity) >= SETTLED_SWAY)


def shift_weight(body: Body) -> None:
    body.sway.wait_s = 0.0
