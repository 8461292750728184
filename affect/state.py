"""One actor's feelings as a flat record, and the kernel that lets them run for a tick."""

import math

import numpy as np
from numba.extending import register_jitable

from affect.emotions import EMOTION_COUNT, HALF_LIVES_S, MOOD_POINTS
from affect.temperament import TRAITS

MAX_INSTANCES = 32
FORGOTTEN = 0.01  # a fading emotion ends here

PUSH_HALF_LIFE_S = 10.0  # of the mood's way to a full emotion
RETURN_HALF_LIFE_S = 60.0  # of its way back to the temperament
PUSH_REACH = 1.4  # a long emotion carries the mood beyond its own point

Affect = np.record
AFFECT = np.dtype(
    [
        # Instances: being angry with Theo and angry about the rain are two. Intensity 0 is a free slot.
        ("emotion", np.int64, MAX_INSTANCES),
        ("intensity", np.float64, MAX_INSTANCES),
        ("held", np.int8, MAX_INSTANCES),  # Numba takes no arrays of bool in a record
        # Each emotion over all of its instances, and what the actor lets show of it.
        ("felt", np.float64, EMOTION_COUNT),
        ("shown", np.float64, EMOTION_COUNT),
        ("hidden", np.float64, EMOTION_COUNT),
        # A mask: the share of each emotion that is held back, and what is put on instead.
        ("hiding", np.float64, EMOTION_COUNT),
        ("feigned", np.float64, EMOTION_COUNT),
        ("shown_mood", np.float64, 3),
        ("mood", np.float64, 3),
        ("mood_held", np.int8, 3),
        ("traits", np.float64, len(TRAITS)),
        ("resting_mood", np.float64, 3),
    ],
    align=True,
)


@register_jitable(_nrt=False, error_model="numpy")
def step_affect(affect: Affect, dt: float) -> None:
    affect.felt.fill(0.0)
    for slot in range(MAX_INSTANCES):
        intensity, emotion = affect.intensity[slot], affect.emotion[slot]
        if intensity > 0.0:
            # Each instance takes its share of what is left, so together they never pass 1.
            affect.felt[emotion] += intensity * (1.0 - affect.felt[emotion])
            if not affect.held[slot]:
                intensity *= math.exp2(-dt / HALF_LIVES_S[emotion])
                affect.intensity[slot] = intensity if intensity > FORGOTTEN else 0.0

    total = 0.0
    for emotion in range(EMOTION_COUNT):
        total += affect.felt[emotion]

    push = math.log(2.0) * dt / PUSH_HALF_LIFE_S / max(total, 1.0)
    for axis in range(3):
        if affect.mood_held[axis]:
            continue
        mood = affect.mood[axis]
        change = (affect.resting_mood[axis] - mood) * math.log(2.0) * dt / RETURN_HALF_LIFE_S
        for emotion in range(EMOTION_COUNT):
            change += (PUSH_REACH * MOOD_POINTS[emotion, axis] - mood) * affect.felt[emotion] * push
        affect.mood[axis] = mood + change
    _mask(affect)


@register_jitable(_nrt=False, error_model="numpy")
def _mask(affect: Affect) -> None:
    cover = 0.0
    for emotion in range(EMOTION_COUNT):
        felt, hiding = affect.felt[emotion], affect.hiding[emotion]
        affect.hidden[emotion] = felt * hiding
        affect.shown[emotion] = max(felt * (1.0 - hiding), affect.feigned[emotion])
        cover = max(cover, hiding)
    for axis in range(3):
        mood = affect.mood[axis]
        affect.shown_mood[axis] = mood + (affect.resting_mood[axis] - mood) * cover
