"""Direct a body's attention."""

from motion.core.vectors import Vec3, put_vec, vec
from motion.humanoid.eyes.attention import NOTHING, POINT, SPEAKING_AWAY_SPELL_S, glance_away, refocus
from motion.humanoid.face.expression import Face
from motion.humanoid.state import Body

GLANCE_S = 1.1


def watch(body: Body, kind: int, slot: int) -> None:
    """A PERSON or a THING, wherever it goes."""
    body.attention.kind, body.attention.slot = kind, slot
    refocus(body.attention)


def watch_point(body: Body, point: Vec3 | None) -> None:
    """With none, the eyes go to whatever is about."""
    body.attention.kind = POINT if point else NOTHING
    if point:
        put_vec(body.attention.focus, point)
    refocus(body.attention)


def set_steady(body: Body, steady: bool) -> None:
    """A steady look never glances away."""
    body.attention.steady = steady


def let_feet_follow(body: Body, follow: bool) -> None:
    """Whether the body turns after a focus that is far round."""
    body.attention.may_turn = follow


def glance_at(body: Body, point: Vec3, seconds: float = GLANCE_S) -> None:
    put_vec(body.attention.task_focus, point)
    body.attention.task_focus_s = seconds


def end_glance(body: Body) -> None:
    body.attention.task_focus_s = 0.0


def look_away(body: Body, afresh: bool = False) -> None:
    """For a moment. If it is doing so already, it chooses a new place only when told `afresh`."""
    if afresh or not body.attention.away:
        body.attention.away = False
        body.attention.spell = 0.0


def look_aside(body: Body, yaw: float, pitch: float, seconds: float) -> None:
    """A speaker's glance away from the focus, in radians to the left and down."""
    if not body.attention.steady:
        glance_away(body.attention, yaw, pitch, seconds / SPEAKING_AWAY_SPELL_S)


def look_back(body: Body) -> None:
    refocus(body.attention)


def wink(face: Face, winking: bool) -> None:
    face.winking = winking


def show_eyes_at(body: Body, point: Vec3) -> None:
    """Others will look there for its eyes, on the next tick."""
    put_vec(body.gaze.eyes, point)


def position(body: Body) -> Vec3:
    """The point between them."""
    return vec(body.gaze.eyes)


def yaw(body: Body) -> float:
    return float(body.gaze.yaw)


def feet_may_follow(body: Body) -> bool:
    return body.attention.may_turn
