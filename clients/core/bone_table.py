"""Written by `uv run python -m tools.generate`, from server/avatars/bones.toml."""

MIDDLE_STEMS = {
    "head": ["head", "spine6", "face"],
    "jaw": ["jaw", "jawroot", "mjaw", "lowerjaw"],
}

SIDED_STEMS = {
    "UpperLeg": ["upperleg", "upleg", "thigh", "thighbend", "femur", "upperleg1", "hip"],
    "Eye": ["eye", "faceeye"],
    "LowerLeg": ["lowerleg", "calf", "shin", "knee", "tibia", "lowleg", "lowerleg1", "leg"],
    "Foot": ["foot", "ankle"],
    "Toes": ["toebase", "toes", "toe", "ball", "toe0"],
    "LowerArm": ["lowerarm", "forearm", "forearmbend", "elbow", "radius", "lowarm", "lowerarm1"],
    "UpperArm": ["upperarm", "arm", "uparm", "shldr", "shldrbend", "humerus", "upperarm1", "shoulder"],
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
