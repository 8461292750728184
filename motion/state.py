"""The record of one body, and the tables that bodies share."""

from typing import Annotated

from motion.core.compiled import Record
from motion.eyes.attention import Attention
from motion.eyes.gaze import Gaze
from motion.gestures.pulls import Pulls
from motion.limbs.arm_pose import ArmPose
from motion.limbs.arms import Arm
from motion.limbs.foot import Feet
from motion.limbs.job import Job
from motion.limbs.landmarks import Landmarks
from motion.limbs.stances import StanceChoice, Stances
from motion.moment import Moment
from motion.posture.breath import Breath
from motion.posture.controllers import Controllers, Posture
from motion.posture.idle import Sway
from motion.posture.solver import Equations
from motion.rig.figure import Figure
from motion.rig.outside import Outside
from motion.root import Root
from motion.talk import Score
from motion.walking.avoidance import Ties
from motion.walking.carriage import CarriageTable
from motion.walking.gait import Gait
from motion.walking.sitting import Sitting
from motion.walking.steering import Route


class Repertoire(Record):
    controllers: Controllers
    stances: Stances
    carriage: CarriageTable


class Scratch(Record):
    """Working space that means nothing between ticks."""

    equations: Equations
    keys: Annotated[list[ArmPose], 2]


class Body(Record):
    news: bool  # something that an action waits for has happened
    moment: Moment
    root: Root
    ties: Ties
    gait: Gait
    feet: Feet
    sitting: Sitting
    posture: Posture
    breath: Breath
    sway: Sway
    attention: Attention
    gaze: Gaze
    stance: StanceChoice
    arms: Annotated[list[Arm], 2]
    landmarks: Landmarks
    figure: Figure
    route: Route
    jobs: Annotated[list[Job], 2]
    pulls: Pulls
    outside: Outside
    score: Score
