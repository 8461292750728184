"""Written by `uv run python -m tools.generate`, from server/avatars/bones.toml."""

MIDDLE_STEMS = {
    "head": ["head"],
    "jaw": ["jaw", "jawroot"],
}

SIDED_STEMS = {
    "UpperLeg": ["upperleg", "upleg", "thigh"],
    "Eye": ["eye", "faceeye"],
    "LowerLeg": ["lowerleg", "calf", "shin", "knee", "leg"],
    "Foot": ["foot", "ankle"],
    "Toes": ["toebase", "toes", "toe", "ball", "toe0"],
    "LowerArm": ["lowerarm", "forearm", "elbow"],
    "UpperArm": ["upperarm", "arm"],
    "Hand": ["hand", "wrist"],
    "ThumbDistal": ["thumb3", "thumbdistal"],
    "ThumbProximal": ["thumb2", "thumbintermediate", "thumbproximal"],
    "ThumbMetacarpal": ["thumb1", "thumbmetacarpal", "thumbproximal"],
    "IndexProximal": ["index1", "indexproximal"],
    "IndexIntermediate": ["index2", "indexintermediate"],
    "IndexDistal": ["index3", "indexdistal"],
    "MiddleProximal": ["middle1", "mid1", "middleproximal"],
    "MiddleIntermediate": ["middle2", "mid2", "middleintermediate"],
    "MiddleDistal": ["middle3", "mid3", "middledistal"],
    "RingProximal": ["ring1", "ringproximal"],
    "RingIntermediate": ["ring2", "ringintermediate"],
    "RingDistal": ["ring3", "ringdistal"],
    "LittleProximal": ["pinky1", "little1", "littleproximal"],
    "LittleIntermediate": ["pinky2", "little2", "littleintermediate"],
    "LittleDistal": ["pinky3", "little3", "littledistal"],
}
