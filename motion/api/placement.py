"""Where a body and its joints are, and putting it somewhere else."""

from common.arrays import Floats
from motion.core.rotations import Quat, quat, rotate, yawed
from motion.core.scalars import wrap
from motion.core.vectors import FORWARD, Vec3, vec
from motion.humanoid.state import Body
from motion.rig.figure import position_of, rotation_of
from motion.rig.proportions import Rig
from motion.rig.skeleton import HIPS


def position(body: Body) -> Vec3:
    """Of the root, on the floor."""
    return Vec3(*body.root.position.tolist())


def heading(body: Body) -> float:
    return float(body.root.heading)


def velocity(body: Body) -> Vec3:
    return vec(body.root.velocity)


def steered_position(body: Body) -> Vec3:
    """Where steering has got to. The root trails it, and comes to rest there, so plans start from here."""
    return Vec3(*body.root.guide.position.tolist())


def steered_heading(body: Body) -> float:
    return float(body.root.guide.heading)


def steered_ahead(body: Body) -> Vec3:
    return rotate(yawed(body.root.guide.heading), FORWARD)


def rig(body: Body) -> Rig:
    return body.figure.rig


def joint_position(body: Body, bone: int) -> Vec3:
    """Of a bone of the trunk or an arm."""
    return position_of(body.figure, bone)


def joint_rotation(body: Body, bone: int) -> Quat:
    return rotation_of(body.figure, bone)


def between_feet(body: Body) -> Vec3:
    left, right = (vec(foot.ankle) for foot in body.feet)
    return ((left + right) * 0.5)._replace(y=0.0)


def shift_at_once(body: Body, position: Vec3, turn: float) -> None:
    """As `put_at_once`, but it keeps its speed."""
    speed = rotate(yawed(turn), vec(body.root.guide.velocity))
    put_at_once(body, position, body.root.heading + turn)
    body.root.guide.velocity[:] = body.root.velocity[:] = speed


def put_at_once(body: Body, position: Vec3, heading: float) -> None:
    """For an entrance, a cut or a seat that moves."""
    root, gaze, guide = body.root, body.gaze, body.root.guide
    turn = wrap(heading - root.heading)
    origin = vec(root.position)

    def carry(*points: Floats) -> None:
        for point in points:
            point[:] = position + rotate(yawed(turn), vec(point) - origin)

    for foot in body.feet:
        carry(foot.footprint, foot.ankle, foot.last_ankle, foot.swing.start)
        foot.swing.start_velocity[:] = rotate(yawed(turn), vec(foot.swing.start_velocity))
        foot.yaw += turn
        foot.footprint_yaw += turn
        foot.swing.start_yaw += turn
    carry(gaze.eyes, body.sitting.hips, body.sitting.saddle.on, body.sitting.saddle.off, root.position)
    if body.has_base:
        base, turned = body.base_pose, yawed(turn)
        hips, hips_turn, gaps = base.hips, base.bones[HIPS], (base.hips_gap, base.bone_gaps[HIPS])
        carry(hips.last[:3], hips.before[:3], gaps[0].source[:3])
        for rotation in (hips_turn.last, hips_turn.before, gaps[1].source):
            rotation[:] = turned * quat(rotation)
        vectors = [vector for it in gaps for vector in (it.offset, it.speed, it.drift)]
        for vector in (*vectors, base.legs.root_lead):
            vector[:] = rotate(turned, vec(vector))
        for footing in base.legs.feet:
            for place in (footing.wanted, footing.shown, footing.hold):
                place.x, _, place.z = position + rotate(turned, Vec3(place.x, 0.0, place.z) - origin)
                place.yaw += turn
            for gap in (footing.offset, footing.velocity, footing.start, footing.start_velocity):
                gap.x, _, gap.z = rotate(turned, Vec3(gap.x, 0.0, gap.z))
    body.pacing.active = body.shuffle.active = body.sitting.slides = False
    gaze.yaw += turn
    gaze.start_yaw += turn
    gaze.end_yaw += turn
    root.heading = guide.heading = guide.wished_heading = body.external.heading = root.heading + turn
    guide.position[:] = body.external.position[:] = position
    for spring in (body.external.shown_place_weight.lead, body.external.shown_place_weight.trail):
        spring.value = spring.velocity = 0.0
    guide.velocity[:] = root.velocity[:] = root.turn.velocity = 0.0
    for spring in root.travel:
        spring.velocity = 0.0
