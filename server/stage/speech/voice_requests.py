"""Ask for a piece in the voice of its actor, and with the feelings that it will have when it speaks."""

import math
from collections.abc import Iterable

from msgspec.structs import replace

from affect.emotions import EMOTIONS, MOOD_AXES
from motion.api import resting
from motion.core.scalars import clamp
from server import cues
from server.cues import Cue, given
from server.stage.speech.directions import interpret
from server.stage.state.line import Line, LinePiece
from server.stage.state.world import World
from voice.markup import Token
from voice.orders import Directed, Order, Recording, Sentence
from voice.tone import tone_of

UNDER_A_DIRECTION = 0.25  # what is left in the voice of the other feelings
STREAM_CONTEXT_S = 1.0
DB_BY_DOUBLING = 5.0  # of a line's size
# What a condition does to the voice: an emotion with its share, or a change of arousal.
HEARD_AS = {
    "tearful": ("distress", 0.9),
    "sobbing": ("distress", 1.0),
    "laughing": ("joy", 1.0),
    "elated": ("joy", 1.0),
    "raging": ("anger", 1.0),
}
ROUSES = {"tired": -1.0, "drunk": -0.7, "excited": 1.0, "impatient": 0.4}
AROUSAL = MOOD_AXES.index("arousal")

Feelings = tuple[list[float], dict[str, float]]  # the mood, and the shown emotions


def forecast(world: World, who: str, coming: Iterable[Cue]) -> Feelings:
    """An actor's feelings once its cues that are `coming` have run."""
    affect = world[who].affect
    mood = affect.shown_mood.tolist()
    emotions = dict(zip(EMOTIONS, affect.shown.tolist(), strict=True))
    conditions = resting.conditions(world[who].body)
    for cue in coming:
        match cue:
            case cues.Feel():
                emotions[cue.emotion] = cue.intensity * (1.0 - affect.hiding[EMOTIONS.index(cue.emotion)])
            case cues.Mood():
                mood = list((dict(zip(MOOD_AXES, mood, strict=True)) | given(cue, MOOD_AXES)).values())
            case cues.Calm():
                mood = affect.resting_mood.tolist()
                emotions = {}
            case cues.Condition():
                conditions[cue.name] = cue.amount
    for name, (emotion, share) in HEARD_AS.items():
        emotions[emotion] = max(emotions.get(emotion, 0.0), share * conditions.get(name, 0.0))
    mood[AROUSAL] = clamp(
        mood[AROUSAL] + sum(by * conditions.get(name, 0.0) for name, by in ROUSES.items()), -1, 1
    )
    return mood, emotions


def order_for(world: World, who: str, line: Line, piece: LinePiece, feelings: Feelings) -> Order:
    """Also moves the line on past the piece, so call it once."""
    words: list[Directed] = []
    for word in filter(lambda word: word.text, piece.words):
        directions = interpret(word.tags, world.library)
        if directions.feeling or not words:
            line.voiced = directions.feeling or line.voiced
            tone = tone_of(*_directed(feelings, line))
        # A pause before the piece is kept on the stage clock, where the breath can be seen in it.
        plain = Directed(word.text, word.emphasis, directions.pause_s if words else 0.0, tone)
        words.append(delivered(plain, line.cue.pace, line.cue.size))
    if not piece.audio:
        return Sentence(tuple(words), *_voice(world, who, line.cue))
    pcm_rate = line.cue.pcm_rate or 0
    before = line.stream_tail
    if piece.streamed:
        line.stream_tail = (before + piece.audio)[-2 * round(STREAM_CONTEXT_S * pcm_rate) :]
    language = _voice(world, who, line.cue)[1]
    return Recording(piece.audio, pcm_rate, tuple(words), piece.timings, language, piece.streamed, before)


def delivered(word: Directed, pace: float, size: float) -> Directed:
    return replace(word, pace=pace, gain_db=DB_BY_DOUBLING * math.log2(size))


def rehearsal(world: World, who: str, cue: cues.Say, words: list[Token]) -> Sentence:
    """The words alone, which are the slow part for an engine and can be done long before."""
    return Sentence(tuple(Directed(word.text) for word in words if word.text), *_voice(world, who, cue))


def _voice(world: World, who: str, cue: cues.Say) -> tuple[str, str]:
    state = world.actors[who]
    return cue.voice or state.voice, cue.language or state.language


def _directed(feelings: Feelings, line: Line) -> Feelings:
    (mood, emotions), (emotion, intensity) = feelings, line.voiced
    if line.felt[0]:  # an earlier direction, which may be over by then
        emotions = emotions | {line.felt[0]: 0.0}
    if not emotion:
        return mood, emotions
    others = {name: value * UNDER_A_DIRECTION for name, value in emotions.items()}
    return [axis * UNDER_A_DIRECTION for axis in mood], others | {emotion: intensity}
