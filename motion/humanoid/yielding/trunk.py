"""The spine and the neck give way to another body. As with an arm, the give is remembered and dies away."""

from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.rotations import from_turn, quat, rotate, unrotate
from motion.core.scalars import DEGREE, ramp, soft_max
from motion.core.springs import Spring, follow
from motion.core.vectors import (
    FORWARD,
    UP,
    Vec3,
    between,
    cross,
    dot,
    length,
    no_longer_than,
    put_vec,
    unit,
    vec,
)
from motion.humanoid.yielding.neighbour import (
    FASTEST_PUSH_M_S,
    FORGOTTEN,
    RETURNS_HALF_LIFE_S,
    Rod,
    SolidNeighbour,
    push_on,
    rod_of,
)
from motion.rig.capsules import CAPSULE_COUNT, FIRST_OF_ARMS, FIRST_OF_HEAD, FIRST_OF_LEGS
from motion.rig.figure import Figure, place_upper_body, position_of, rotation_of, to_stage, turn_bone
from motion.rig.skeleton import CHEST, HEAD, HIPS, NECK, SPINE, UPPER_ARM, UPPER_CHEST, on_side

PASSES, FIRST_THAT_BENDS = 2, 2  # of the capsules
OWN_SHARE, SHORTEST_LEVER_M = 0.5, 0.12  # the other gives way too
NECK_GIVES, MOST_SPINE, MOST_NECK = 6.0, 22.0 * DEGREE, 24.0 * DEGREE
CRANED = (0.8, 0.6)  # sines of the nod at which the neck has no more to give, and all
TILTED = (0.5, 0.35)  # the same, of the tilt of the trunk
KISS_HALF_LIFE_S, KISS_CLOSES_S, FASTEST_KISS_M_S = 0.14, 0.08, 0.4
KISS_STAYS, NECK_SEEKS, FACES_FIT = 0.9, 3.0, 0.05
KNOCK_HALF_LIFE_S = 0.07
TAUT_FROM_ARMS, TAUT_OVER_M, TAUT_CLOSES_S, FASTEST_PULL_M_S = 0.96, 0.02, 0.05, 0.35


class Kiss(NumpyRecord):
    """The same give brings the lips to another's head."""

    wanted: bool
    weight: Spring
    lips: Vector  # from its own head
    on_them: Vector  # and from theirs
    target: Vector  # that, in stage space


class YieldingTrunk(NumpyRecord):
    kiss: Kiss
    active: bool
    spine: Vector  # a turn, in the frame of the hips
    neck: Vector  # and in that of the chest
    knocked: Vector  # how fast a blow is turning the neck


@kernel
def yield_trunk(
    trunk: YieldingTrunk, figure: Figure, neighbour: SolidNeighbour, share: float, dt: float
) -> None:
    """Of a placed body. With no `share`, what it has given only dies away."""
    kissing = follow(trunk.kiss.weight, 1.0 * trunk.kiss.wanted, KISS_HALF_LIFE_S, dt)
    if trunk.active:
        kept = 0.5 ** (dt * (1.0 - KISS_STAYS * kissing) / RETURNS_HALF_LIFE_S)
        put_vec(trunk.spine, vec(trunk.spine) * kept)
        put_vec(trunk.neck, vec(trunk.neck) * kept + vec(trunk.knocked) * (share * dt))
        put_vec(trunk.knocked, vec(trunk.knocked) * 0.5 ** (dt / KNOCK_HALF_LIFE_S))
        trunk.active = length(vec(trunk.spine)) + length(vec(trunk.neck)) > FORGOTTEN
        _bend(figure, vec(trunk.spine), vec(trunk.neck))
    if kissing > FORGOTTEN:
        lips = to_stage(figure, HEAD, vec(trunk.kiss.lips))
        gap = vec(trunk.kiss.target) - lips
        move_m = share * kissing * dt * min(length(gap) / KISS_CLOSES_S, FASTEST_KISS_M_S)
        _give(trunk, figure, lips, unit(gap), move_m, NECK_SEEKS)
    for _ in range(PASSES if neighbour.near and share > 0.0 else 0):
        touched = False
        for index in range(FIRST_THAT_BENDS, FIRST_OF_LEGS):
            # An arm gives way to a trunk, and only a head to an arm.
            is_head, rod = index >= FIRST_OF_HEAD, rod_of(figure, index)
            if is_head:  # a capsule is blunter than a face
                radius_m = rod.start_radius * (1.0 - FACES_FIT * kissing)
                rod = Rod(rod.start, rod.end, radius_m, radius_m)
            along, push = push_on(rod, neighbour, CAPSULE_COUNT if is_head else FIRST_OF_ARMS)
            if dot(push, push) > 0.0:
                touched, point = True, between(rod.start, rod.end, along)
                move_m = share * OWN_SHARE * min(length(push), FASTEST_PUSH_M_S * dt)
                _give(trunk, figure, point, unit(push), move_m, NECK_GIVES * is_head)
        if not touched:
            break


@kernel
def go_with_a_taut_arm(
    trunk: YieldingTrunk, figure: Figure, side: int, wrist: Vec3, share: float, dt: float
) -> None:
    """A hand that has hold of someone draws its own trunk after them."""
    shoulder = position_of(figure, on_side(UPPER_ARM, side))
    short_m = soft_max(length(wrist - shoulder) - TAUT_FROM_ARMS * figure.rig.arm_length, 0.0, TAUT_OVER_M)
    move_m = share * dt * min(short_m / TAUT_CLOSES_S, FASTEST_PULL_M_S)
    if move_m > 0.0:
        _give(trunk, figure, shoulder, unit(wrist - shoulder), move_m, 0.0)


@kernel
def _give(
    trunk: YieldingTrunk, figure: Figure, point: Vec3, way: Vec3, move_m: float, neck_gives: float
) -> None:
    by_spine = cross(point - between(position_of(figure, SPINE), position_of(figure, CHEST), 0.5), way)
    by_neck = cross(point - between(position_of(figure, NECK), position_of(figure, HEAD), 0.5), way)
    chest = rotation_of(figure, UPPER_CHEST)
    if unrotate(chest, by_neck).x < 0.0:  # it would tip the head back
        neck_gives *= ramp(unrotate(chest, rotate(rotation_of(figure, HEAD), FORWARD)).y, *CRANED)
    leaning = unrotate(rotation_of(figure, HIPS), rotate(chest, UP)).x
    if leaning * unrotate(rotation_of(figure, HIPS), by_spine).z < 0.0:  # it would tilt the trunk further
        by_spine = by_spine * ramp(abs(leaning), *TILTED)
    step = move_m / (dot(by_spine, by_spine) + neck_gives * dot(by_neck, by_neck) + SHORTEST_LEVER_M**2)
    spine = vec(trunk.spine) + unrotate(rotation_of(figure, HIPS), by_spine * step)
    neck = vec(trunk.neck) + unrotate(chest, by_neck * (neck_gives * step))
    spine, neck = (
        no_longer_than(spine, MOST_SPINE),
        no_longer_than(neck, max(MOST_NECK, length(vec(trunk.neck)))),
    )
    _bend(figure, spine - vec(trunk.spine), neck - vec(trunk.neck))
    put_vec(trunk.spine, spine)
    put_vec(trunk.neck, neck)
    trunk.active = True


@kernel
def _bend(figure: Figure, spine: Vec3, neck: Vec3) -> None:
    for bone, turn in ((SPINE, spine), (CHEST, spine), (NECK, neck), (HEAD, neck)):
        turn_bone(figure, bone, from_turn(turn * 0.5) * quat(figure.local[bone]))
    place_upper_body(figure)
