"""The record of one body, and the tables that bodies share."""

from typing import Annotated

from common.arrays import Floats
from motion.core.compiled import NumpyRecord, kernel
from motion.core.solver import Equations
from motion.core.springs import Spring
from motion.fitting.figures import TRUNK
from motion.humanoid.base.colouring import ColourTable
from motion.humanoid.base.external import ExternalPose, external_weight
from motion.humanoid.base.pose import BasePose, wake_base
from motion.humanoid.base.tracks import ARM, OWN, Samples
from motion.humanoid.conditions import Conditions, ConditionTable
from motion.humanoid.context import TickContext
from motion.humanoid.eyes.attention import Attention
from motion.humanoid.eyes.gaze import Gaze
from motion.humanoid.face.muscles import Muscles
from motion.humanoid.gestures.hand_path import HandPath
from motion.humanoid.gestures.pulls import Pulls
from motion.humanoid.limbs.arm_pose import ArmPose
from motion.humanoid.limbs.arms import Arm
from motion.humanoid.limbs.contact import HandContact
from motion.humanoid.limbs.crossing import Crossing
from motion.humanoid.limbs.foot import Feet
from motion.humanoid.limbs.hand_task import HandTask
from motion.humanoid.limbs.landmarks import Landmarks
from motion.humanoid.limbs.stances import StanceChoice, Stances
from motion.humanoid.posture.breath import Breath
from motion.humanoid.posture.controllers import Controllers, Lived, Posture
from motion.humanoid.posture.coupling import Coupling, CouplingTable
from motion.humanoid.posture.idle import Sway
from motion.humanoid.posture.pendulum import Pendulum
from motion.humanoid.posture.wander import Wander, WanderTable
from motion.humanoid.resting.choice import Rest
from motion.humanoid.resting.footwork import Footwork
from motion.humanoid.resting.table import RestingPostures
from motion.humanoid.resting.tapping import Tapping
from motion.humanoid.root import Root
from motion.humanoid.supported.blending import Blend
from motion.humanoid.supported.progress import Supported
from motion.humanoid.supported.table import SupportKeys
from motion.humanoid.talk.curves import Score
from motion.humanoid.talk.following import Following
from motion.humanoid.walking.avoidance import Relations
from motion.humanoid.walking.carriage import CarriageTable
from motion.humanoid.walking.companion import Companion
from motion.humanoid.walking.gait import Gait
from motion.humanoid.walking.pacing import PacingMoves
from motion.humanoid.walking.shuffle import Shuffle
from motion.humanoid.walking.sitting import Sitting
from motion.humanoid.walking.steering import Route
from motion.humanoid.yielding.arm import YieldingArm
from motion.humanoid.yielding.neighbour import SolidNeighbour
from motion.humanoid.yielding.trunk import YieldingTrunk
from motion.rig.figure import Figure
from motion.rig.skeleton import UPPER_ARM, on_side


class BodyTables(NumpyRecord):
    controllers: Controllers
    stances: Stances
    carriage: CarriageTable
    muscles: Muscles
    colours: ColourTable
    postures: RestingPostures
    wander: WanderTable
    couplings: CouplingTable
    conditions: ConditionTable
    support_keys: SupportKeys


class Scratch(NumpyRecord):
    """Working space that means nothing between ticks."""

    equations: Equations
    keys: Annotated[list[ArmPose], 2]
    samples: Samples
    lived: Lived
    supported: Blend
    trunk: Annotated[Floats, len(TRUNK)]


class Body(NumpyRecord):
    has_event: bool  # something that an action waits for has happened
    has_base: bool  # false once no clip or tracker has left a trace, so that they cost nothing
    context: TickContext
    root: Root
    relations: Relations
    pacing: PacingMoves
    shuffle: Shuffle
    companion: Companion
    gait: Gait
    feet: Feet
    sitting: Sitting
    supported: Supported
    posture: Posture
    breath: Breath
    sway: Sway
    rest: Rest
    footwork: Footwork
    tapping: Tapping
    wander: Wander
    couplings: Annotated[list[Coupling], 2]
    head_pulls: Annotated[list[Spring], 2]  # as the trunk follows them: the nod, and the tilt
    pendulums: Annotated[list[Pendulum], 2]
    conditions: Conditions
    attention: Attention
    gaze: Gaze
    stance: StanceChoice
    arms: Annotated[list[Arm], 2]
    crossing: Crossing
    landmarks: Landmarks
    figure: Figure
    route: Route
    hand_tasks: Annotated[list[HandTask], 2]
    touched: int  # the slot of the actor that the contacts are on
    contacts: Annotated[list[HandContact], 2]
    yielding_trunk: YieldingTrunk
    yielding_arms: Annotated[list[YieldingArm], 2]
    neighbour: SolidNeighbour
    hand_paths: Annotated[list[HandPath], 2]
    pulls: Pulls
    external: ExternalPose
    following: Following
    speaking: Spring  # the quality, eased in and out
    score: Score
    base_pose: BasePose


def give_base(body: Body) -> None:
    if not body.has_base:
        body.has_base = True
        wake_base(body.base_pose)


@kernel
def is_arm_lent(body: Body, side: int) -> bool:
    """To a clip or a tracker."""
    from_clip = body.has_base and body.base_pose.sources[ARM + side] != OWN
    return from_clip or external_weight(body.external, on_side(UPPER_ARM, side)) > 0.0
