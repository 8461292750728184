"""Put a body somewhere else at once, for an entrance, a cut or a seat that moves."""

from motion.core.compiled import Floats
from motion.core.rotations import rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import Vec3, vec
from motion.state import Body


def put_body(body: Body, position: Vec3, heading: float) -> None:
    root, gaze, guide = body.root, body.gaze, body.root.guide
    turn, origin = wrap(heading - root.heading), vec(root.position)

    def carry(*points: Floats) -> None:
        for point in points:
            point[:] = position + rotate(yawed(turn), vec(point) - origin)

    for foot in body.feet:
        carry(foot.print, foot.ankle, foot.last_ankle, foot.swing.start)
        foot.swing.start_velocity[:] = rotate(yawed(turn), vec(foot.swing.start_velocity))
        foot.yaw += turn
        foot.print_yaw += turn
        foot.swing.start_yaw += turn
    carry(gaze.eyes, body.sitting.hips, body.sitting.saddle.on, body.sitting.saddle.off, root.position)
    gaze.yaw += turn
    gaze.start_yaw += turn
    root.heading = guide.heading = guide.wished_heading = body.outside.heading = root.heading + turn
    guide.position[:] = body.outside.position[:] = position
    for spring in (body.outside.shown_place_weight.lead, body.outside.shown_place_weight.trail):
        spring.value = spring.velocity = 0.0
    guide.velocity[:] = root.velocity[:] = root.turn.velocity = 0.0
    for spring in root.travel:
        spring.velocity = 0.0
