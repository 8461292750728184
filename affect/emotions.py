"""The emotions: the 22 of Ortony, Clore and Collins, with surprise, disgust and contempt."""

import numpy as np

MOOD_AXES = ("pleasure", "arousal", "dominance")

# Pleasure, arousal and dominance of the first 22 are from Gebhard, "ALMA: A Layered Model of Affect".
# The last three, and all of the half-lives in seconds, are our own.
_TABLE = {
    "joy": (0.4, 0.2, 0.1, 8),
    "distress": (-0.4, -0.2, -0.5, 12),
    "happy_for": (0.4, 0.2, 0.2, 7),
    "pity": (-0.4, -0.2, -0.5, 8),
    "resentment": (-0.2, -0.3, -0.2, 15),
    "gloating": (0.3, -0.3, -0.1, 7),
    "hope": (0.2, 0.2, -0.1, 10),
    "fear": (-0.64, 0.6, -0.43, 6),
    "satisfaction": (0.3, -0.2, 0.4, 10),
    "disappointment": (-0.3, 0.1, -0.4, 10),
    "fears_confirmed": (-0.5, -0.3, -0.7, 12),
    "relief": (0.2, -0.3, 0.4, 5),
    "pride": (0.4, 0.3, 0.3, 10),
    "shame": (-0.3, 0.1, -0.6, 10),
    "admiration": (0.5, 0.3, -0.2, 8),
    "reproach": (-0.3, -0.1, 0.4, 8),
    "gratification": (0.6, 0.5, 0.4, 10),
    "remorse": (-0.3, 0.1, -0.6, 15),
    "gratitude": (0.4, 0.2, -0.3, 8),
    "anger": (-0.51, 0.59, 0.25, 8),
    "love": (0.3, 0.1, 0.2, 15),
    "hate": (-0.6, 0.6, 0.3, 15),
    "surprise": (0.1, 0.7, -0.15, 1.2),
    "disgust": (-0.55, 0.25, 0.1, 4),
    "contempt": (-0.25, 0.0, 0.55, 8),
}

EMOTIONS = tuple(_TABLE)
EMOTION_COUNT = len(EMOTIONS)
MOOD_POINTS = np.array([row[:3] for row in _TABLE.values()])
HALF_LIVES_S = np.array([row[3] for row in _TABLE.values()], np.float64)

_EVERYDAY_WORDS = {
    "joy": "happy happiness glad joyful delighted",
    "distress": "sad sadness sorrow grief upset distressed",
    "resentment": "resentful envy envious jealous",
    "gloating": "smug",
    "hope": "hopeful",
    "fear": "afraid scared frightened fearful",
    "satisfaction": "satisfied content",
    "disappointment": "disappointed",
    "relief": "relieved",
    "pride": "proud",
    "shame": "ashamed embarrassed",
    "remorse": "guilt guilty sorry",
    "gratitude": "grateful thankful",
    "anger": "angry furious mad",
    "love": "loving",
    "hate": "hatred",
    "surprise": "surprised shocked",
    "disgust": "disgusted",
    "contempt": "scorn scornful",
}

# Every word that a director may use, and the emotion that it means.
EMOTION_WORDS = {name: name for name in EMOTIONS} | {
    word: name for name, words in _EVERYDAY_WORDS.items() for word in words.split()
}
