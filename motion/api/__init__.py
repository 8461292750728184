"""All that the rest of Offbook may do with a body. To its callers, a `Body` or a `Face` is only a handle.

Each module has the commands and queries of one subject. Points are in stage space, in metres, and angles are
in radians. A command takes effect from the next tick, and nothing pops unless its name ends in `at_once`.
"""

from motion.humanoid.context import Gains, Manner
from motion.humanoid.eyes.attention import PERSON, SILENT, SPEAKING, THING, THINKING
from motion.humanoid.face.expression import Face
from motion.humanoid.gestures.definition import ClipOutline, GestureDefinition
from motion.humanoid.gestures.keys import check_gesture
from motion.humanoid.gestures.planning import GestureRequest, SpeechTiming
from motion.humanoid.gestures.space import GestureSpace
from motion.humanoid.limbs.grips import grip_shape
from motion.humanoid.limbs.hand_pose import HandEntry, HandShape
from motion.humanoid.limbs.hand_task import BUTTONS, STICK
from motion.humanoid.limbs.landmarks import Landmarks, find_landmarks
from motion.humanoid.limbs.stances import hands_file
from motion.humanoid.settling import STEPS_FROM
from motion.humanoid.state import Body
from motion.humanoid.talk.habits import HABITS, weigh
from motion.humanoid.talk.plan import Lips, Phrase, TalkPlan
from motion.humanoid.walking.avoidance import by_liking

__all__ = [
    "BUTTONS",
    "HABITS",
    "PERSON",
    "SILENT",
    "SPEAKING",
    "STEPS_FROM",
    "STICK",
    "THING",
    "THINKING",
    "Body",
    "ClipOutline",
    "Face",
    "Gains",
    "GestureDefinition",
    "GestureRequest",
    "GestureSpace",
    "HandEntry",
    "HandShape",
    "Landmarks",
    "Lips",
    "Manner",
    "Phrase",
    "SpeechTiming",
    "TalkPlan",
    "by_liking",
    "check_gesture",
    "find_landmarks",
    "grip_shape",
    "hands_file",
    "weigh",
]  # fmt: skip
