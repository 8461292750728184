"""The base pose: what a body is doing before its mood has a say, where that is not its own movement."""

from typing import Annotated

from common.arrays import Floats, Ints
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.joins import Gap, JoinClock, Joined, join_rotation
from motion.core.rotations import quat
from motion.core.springs import Spring
from motion.humanoid.base.colouring import Colouring
from motion.humanoid.base.footing import Footings
from motion.humanoid.base.tracks import OWN, PART_COUNT, Tracks
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.figure import Figure, turn_bone
from motion.rig.skeleton import BONE_COUNT

WARM_UP_TICKS = 2  # the joins must have seen the body's speed before anything changes its source


class ClipLegs(NumpyRecord):
    """What the legs need while their pose is not the gait's, and until they are back with it."""

    from_clip: bool
    carries_root: bool
    low: bool  # a clip has the hips far down, or left them so
    crouches: float  # 1 in a join that gets down to the floor or up from it
    # The root's speed beyond the clip's when they met, which dies away: x, turn and z.
    root_lead: Vector
    root_source: int
    root_since_s: float
    belt: Vector  # how far the ground moves in this tick, under a walk on the spot
    resting: bool  # the gait has them, and nothing here is needed
    engaged: Spring  # 1 while the feet are kept
    freedom: Spring  # 0 while the clip is to be followed exactly
    mood: Spring  # how much the mood shifts the hips
    idling: Spring  # the same, for a clip that stands still
    settling: Spring  # the same, for one that is looped, so that a step is worth taking
    gait: Spring  # the same, for a walk or a run
    striding: Spring  # the same, for one that is looped, so that it need not arrive anywhere
    # What the controllers want of the hips: pitch, yaw and roll, and then to the left and forward.
    stance: Annotated[list[Spring], 5]
    bounce: Joined  # how much deeper the mood makes the dip of a step
    bounce_gap: Gap
    rise: Spring  # of the hips, to keep the knees as they were in the source
    sag: Spring  # how far legs at full stretch hold them down
    feet: Footings


class BasePose(NumpyRecord):
    tracks_given: int
    sources: Annotated[Ints, PART_COUNT]  # the track that each part shows, or OWN
    ticks: int  # since it became active
    tracks: Tracks
    colouring: Colouring
    legs: ClipLegs
    any_pose: Spring
    upright: float  # 1 while the chest is, and 0 for someone who lies
    head_yaw: Spring  # the clip's own turn of the head, while the actor looks at something
    head_pitch: Spring
    eyes_with_head: Spring
    arm_freedom: Annotated[list[Spring], 2]
    legs_join: JoinClock
    trunk_join: JoinClock
    arm_joins: Annotated[list[JoinClock], 2]
    face_join: JoinClock
    hips: Joined
    bones: Annotated[list[Joined], BONE_COUNT]
    last_face: Annotated[Floats, CHANNEL_COUNT]
    face_offset: Annotated[Floats, CHANNEL_COUNT]
    hips_gap: Gap
    bone_gaps: Annotated[list[Gap], BONE_COUNT]


@kernel
def join_bone(base: BasePose, join: JoinClock, figure: Figure, bone: int, importance: float) -> None:
    joined = join_rotation(join, base.bones[bone], base.bone_gaps[bone], quat(figure.local[bone]), importance)
    turn_bone(figure, bone, joined)


def wake_base(base: BasePose) -> None:
    """For a body that has had none until now."""
    base.ticks = 0
    base.sources[:] = OWN
    base.legs.resting = True
    for freedom in (base.legs.freedom, *base.arm_freedom):
        freedom.value, freedom.velocity = 1.0, 0.0
