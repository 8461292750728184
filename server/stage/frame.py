"""What a stage gives out each tick."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from affect.emotions import EMOTION_COUNT, MOOD_AXES
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.skeleton import BONE_COUNT
from server.avatars.registry import Avatar
from server.cues import Cue
from voice.speech import SpeechAudio

# One actor in one frame, in glTF's space. Everything after the hips lies within -1 to 1.
POSE = np.dtype(
    [
        ("hips", np.float32, 3),
        ("rotations", np.float32, (BONE_COUNT, 4)),
        ("face", np.float32, CHANNEL_COUNT),
        ("mood", np.float32, len(MOOD_AXES)),
        ("emotions", np.float32, EMOTION_COUNT),
    ]
)
POSE_VALUES = POSE.itemsize // 4
UNIT_STEPS = 32767  # streams and takes store those unit values as int16

# One thing of the set in one frame. Its position is the middle of its base.
PLACE = np.dtype([("position", np.float32, 3), ("rotation", np.float32, 4)])

Places = NDArray[np.void]
Poses = NDArray[np.void]
Event = dict[str, Any]


class CastMember(NamedTuple):
    id: str
    name: str
    avatar: Avatar
    entrance: int  # counts up over the stage's life, so an actor who leaves and returns is a new member


PART = "part"  # the kind of what moves by itself, such as a door's leaf. No cue can name one.


class Thing(NamedTuple):
    id: str
    kind: str  # mark, obstacle, seat, prop or part
    shape: str  # a mark's is spot or arrow; the others' are as their cues say
    size: tuple[float, float, float]  # width, height and depth in metres
    entrance: int = 0  # counts up over the set's life, apart from the actors'; a new shape is a new thing


class Cast(NamedTuple):
    revision: int  # changes when the members or the things do
    members: tuple[CastMember, ...]
    things: tuple[Thing, ...] = ()

    @property
    def whole_things(self) -> list[Thing]:
        return [thing for thing in self.things if thing.kind != PART]


class Clip(NamedTuple):
    """A stretch of an utterance's sound, usually a sentence, placed on the stage clock ahead of its time."""

    utterance: str  # unique on its stage
    actor: str
    start_s: float
    speech: SpeechAudio


class Frame(NamedTuple):
    """Nothing in a frame changes after it is made, so any thread may read it."""

    tick: int
    time: float
    cut: bool
    cast: Cast
    poses: Poses  # one for each member
    places: Places  # one for each thing
    cues: list[Cue]  # those given since the frame before
    events: list[Event]
    clips: Sequence[Clip] = ()  # those placed since the frame before
    silenced: Sequence[str] = ()  # utterances whose clips stop at this frame's time, or never start


def pose_values(poses: Poses) -> NDArray[np.float32]:
    """The same memory as rows of plain numbers."""
    return poses.view(np.float32).reshape(len(poses), POSE_VALUES)
