"""Have an actor perform in a style, and measure it just as a recording is measured."""

import msgspec
import numpy as np

from common.arrays import Floats
from motion.api import resting
from motion.clips.animation import Animation
from motion.fitting.measures import RATE, Measured, measure
from motion.rig.arkit import CHANNEL_COUNT
from motion.rig.skeleton import BONE_COUNT
from server import cues
from server.library.catalogue import built_in_library
from server.library.styles import Style
from server.stage.frame import Frame
from server.stage.stage import Stage

BODY = "ada"
SECONDS, ACTORS = 30, 4  # each has its own luck
POSING_S = 0.2
SPEECH = (
    "I meant to tell you about the market. It opens at six, long before the town is up, and the fish is"
    " gone by seven. The first time, I walked straight past it. Now I know the man on the corner stall,"
    " and he keeps something back for me. He talks the whole time, mostly about his knees. Last week he"
    " gave me a crab as wide as a plate, and I had no idea what to do with it. So I rang my aunt, who"
    " laughed for a full minute."
)


def audition(style: Style, talks: bool, seed: int = 0) -> list[Measured]:
    names = [f"actor_{number}" for number in range(ACTORS)]
    stage = _stage_with(dict.fromkeys(names, style), seed)
    stage.take([cues.Say(actor=who, text=SPEECH) for who in names if talks])
    return _measured([stage.step() for _ in range(round(SECONDS * RATE))])


def wrists_at_rest() -> dict[str, Floats]:
    """Where they are in each posture that a calm actor stands in, as in Measured."""
    names = resting.posture_names()
    stage = _stage_with({name: Style(postures={it: float(it == name) for it in names}) for name in names}, 0)
    posed = _measured([stage.step() for _ in range(round(POSING_S * RATE))])
    taken = (resting.posture(stage.world[name].body) for name in names)
    return {name: it.wrists[0] for name, it, own in zip(names, posed, taken, strict=True) if own == name}


def _stage_with(styles: dict[str, Style], seed: int) -> Stage:
    """An actor of each name, out of earshot of the others."""
    stage = Stage(seed, RATE, msgspec.structs.replace(built_in_library(), style=styles))
    stage.take([cues.Enter(who, body=BODY, position=[10.0 * row, 0.0]) for row, who in enumerate(styles)])
    return stage


def _measured(frames: list[Frame]) -> list[Measured]:
    no_face = np.zeros((len(frames), CHANNEL_COUNT)), np.zeros(CHANNEL_COUNT, bool)
    recordings = []
    for member, poses in zip(frames[0].cast.members, np.stack([it.poses for it in frames], 1), strict=True):
        body = (
            member.avatar.rig.rest.astype(float),
            poses["hips"].astype(float),
            poses["rotations"].astype(float),
        )
        recordings.append(measure(Animation(RATE, *body, np.ones(BONE_COUNT, bool), *no_face)))
    return recordings
