"""Put a body somewhere else at once, for an entrance or a cut."""

from motion.body import Body
from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import Vec3, vec
from motion.root import move_root


def put_body(body: Body, position: Vec3, heading: float) -> None:
    turn = wrap(heading - body.root.heading)
    gaze = body.gaze
    gaze.eyes[:] = position + rotate(yawed(turn), vec(gaze.eyes) - vec(body.root.position))
    gaze.yaw += turn
    gaze.start_yaw += turn
    move_root(body.root, body.feet, position, body.root.heading + turn)
    body.outside.position[:], body.outside.heading = position, body.root.heading
