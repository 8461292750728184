"""Choose the gestures that go with a piece of speech, and start each in time to land on its syllable."""

import bisect
import math
import random
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from motion.api import HABITS, GestureDefinition, clips, hands, manner, resting, weigh
from motion.core.scalars import clamp, ramp
from server import cues
from server.library.catalogue import Library
from server.stage.scheduler import ActorContext
from server.stage.speech.directions import interpret
from server.stage.state.action import HANDS, Timed
from server.stage.state.line import Line, Stroke
from server.stage.state.taste import Situation, choose, liking_for, situation_of
from voice.markup import Token
from voice.speech import SpeechAudio

APEX_LEADS_S = 0.03  # before the vowel, since late looks worse than early
BEAT_LEAD_S = 0.75
# The least time in which a stroke can be made: from rest, with the hand up, and with the head alone.
FROM_REST_S, FROM_THE_AIR_S, HEAD_ALONE_S = 0.42, 0.3, 0.2
BEAT_HOLD_S, WORD_HOLD_S = 0.14, 0.4  # before the next gesture may begin
MOST_HURRIED = 0.65  # of the usual time from rest
STAYS_UP_S = 1.2  # a hand waits in the air for a stroke that is this near
MAIN_ACCENT, PLAIN_WORD, MEANING_COUNTS = 0.7, 0.35, 0.3
SIZE_AT_NOTHING, SIZE_BY_STRENGTH = 0.55, 0.55
WORD_SIZE, HEAD_SIZE = 0.72, 0.5  # a gesture within speech is smaller than one that stands for it
URGE_BY_PASSING = 0.3  # it builds with each chance let go, so that nobody is still for a whole speech by luck
OTHER_HAND_SHARE, TRUNK_JOINS_BY_STRENGTH = 0.3, 0.7
VIGOUR_SPREAD, SPIRIT_SPREAD, MOST_VIGOUR = 0.3, 0.5, 1.35
FEET_JOIN, FEET_JOIN_FROM_VIGOUR = 0.35, (0.9, 1.3)
BOTH_HANDS_BY_SIZE = 6.0  # the appeal that each step past 1 in a line's size gives to a beat of both hands
BOTH_HANDS, BOTH_HANDS_BY_STYLE = 2.0, 6.0  # multiples of its appeal: always, and by `gesture_both_hands`
EYES_BACK_FOR_S = 1.8  # a turn is handed over with a look
SIZES = (0.2, 1.5)  # that a gesture's cue allows


class _Chance(NamedTuple):
    apex_s: float
    strength: float
    name: str = ""
    asked: bool = False


def plan_strokes(
    line: Line, words: list[Token], speech: SpeechAudio, start_s: float, now_s: float, library: Library
) -> None:
    """Keep the chances that matter most, as far apart as a hand needs."""
    chances = [_Chance(start_s + accent.at_s - APEX_LEADS_S, accent.strength) for accent in speech.accents]
    if line.cue.open and line.cue.pcm_rate:  # a live stream gives no warning, so its beats come a little late
        chances = [chance._replace(apex_s=max(chance.apex_s, now_s + FROM_REST_S)) for chance in chances]
    chances += _for_words(words, speech, start_s, library)
    kept: list[_Chance] = []
    for chance in sorted(chances, key=lambda chance: (not chance.asked, -chance.strength, not chance.name)):
        place = bisect.bisect(kept, chance)
        before_s = _held_until_s(kept[place - 1], library) if place else line.hands_free_s
        after_s = kept[place].apex_s if place < len(kept) else math.inf
        by_head = chance.name and not library.gesture[chance.name].roles()
        least_s = HEAD_ALONE_S if by_head else FROM_REST_S
        fits = min(chance.apex_s - before_s, after_s - _held_until_s(chance, library)) >= FROM_THE_AIR_S
        if chance.asked or (fits and chance.apex_s >= now_s + least_s):
            kept.insert(place, chance)

    for chance in kept:
        line.mark(_stroke(line, chance, library))
    strokes = [mark for mark in line.marks if isinstance(mark, Stroke)]
    by_hand = [stroke for stroke in strokes if not stroke.name or library.gesture[stroke.name].roles()]
    for stroke, following in pairwise(by_hand):
        stroke.next_apex_s = following.apex_s


def plan_closing_gestures(line: Line, names: list[str], at_s: float, library: Library) -> None:
    for name in names:
        line.mark(_stroke(line, _Chance(at_s + library.gesture[name].lead_s, 1.0, name, True), library))


def _for_words(
    words: list[Token], speech: SpeechAudio, start_s: float, library: Library
) -> Iterator[_Chance]:
    meanings = {text: name for name, gesture in library.gesture.items() for text in gesture.words}
    accents = {accent.word: accent for accent in speech.accents}
    bare = [re.sub(r"^\W+|\W+$", "", word.text.lower().replace("’", "'")) for word in words]  # noqa: RUF001
    stresses_s = [phoneme.start_s for phoneme in speech.phonemes if phoneme.stressed]
    for index, (token, word) in enumerate(zip(words, speech.words, strict=False)):
        accent = accents.get(index)
        first = bisect.bisect_left(stresses_s, word.start_s)
        stress_s = next((s for s in stresses_s[first : first + 1] if s < word.end_s), word.start_s)
        apex_s = start_s + (accent.at_s if accent else stress_s) - APEX_LEADS_S
        directions = interpret(token.tags, library)
        for name in directions.gestures:
            # A sigh or a laugh has the silence before its word to itself.
            gesture = library.gesture[name]
            in_silence_s = start_s + word.start_s - gesture.silence_s + gesture.lead_s
            yield _Chance(in_silence_s if gesture.silence_s else apex_s, 1.0, name, asked=True)
        endings = (" ".join(bare[max(index - count, 0) : index + 1]) for count in (2, 1, 0))
        if meant := next((meanings[text] for text in endings if text in meanings), ""):
            strength = accent.strength + MEANING_COUNTS if accent else PLAIN_WORD
            yield _Chance(apex_s, strength if token.text[-1].isalnum() else strength + MEANING_COUNTS, meant)


def _held_until_s(chance: _Chance, library: Library) -> float:
    if chance.asked:
        return chance.apex_s + library.gesture[chance.name].follow_through_s
    return chance.apex_s + (WORD_HOLD_S if chance.name else BEAT_HOLD_S)


def _stroke(line: Line, chance: _Chance, library: Library) -> Stroke:
    lead_s = library.gesture[chance.name].lead_s if chance.name else BEAT_LEAD_S
    begin_s = min(max(chance.apex_s - lead_s, line.hands_free_s), chance.apex_s - FROM_THE_AIR_S)
    line.hands_free_s = _held_until_s(chance, library)
    habit = line.phrase_at(chance.apex_s).turn
    return Stroke(begin_s, chance.apex_s, chance.name, chance.strength, chance.asked, habit)


def begin_stroke(ctx: ActorContext, line: Line, stroke: Stroke) -> None:
    """The mood of the moment decides whether it is made, and which beat it is."""
    library = ctx.world.library
    qualities = _qualities_at(ctx, line, stroke)
    urge = weigh(HABITS.gesturing, qualities) * library.style[ctx.state.style].gesture_rate
    urge *= manner.gain(ctx.body, "hands") if line.cue.gestures else 0.0
    urge *= (
        min(_spirit(ctx, line, stroke), 1.0)
        * math.sqrt(stroke.strength / MAIN_ACCENT)
        * (1.0 + URGE_BY_PASSING * line.strokes_passed)
    )
    dice = ctx.chance(line.next_throw())
    situation = situation_of(ctx.world[ctx.who].affect, line.cue.act)
    liking = liking_for(stroke.name, ctx.state.taste, situation)
    wanted = dice.random() < urge * max(liking, 1.0)
    line.strokes_passed = 0 if wanted or stroke.asked else line.strokes_passed + 1
    if not (wanted or stroke.asked):
        return
    # People keep to one hand and one shape for a phrase.
    habit = ctx.chance(line.number, "phrase", stroke.habit)
    side = ctx.lead_side ^ (habit.random() < OTHER_HAND_SHARE)
    free = [s for s in (side, 1 - side) if _is_free(ctx, s)]
    free.sort(key=lambda side: not hands.is_gesturing(ctx.body, side))
    name = stroke.name
    if not stroke.asked:
        # To act out a word twice running would be a mime's habit.
        fresh = "" if name == line.last_gesture or dice.random() >= liking else name
        choices = filter(None, (fresh, _choose_beat(ctx, line, qualities, situation, len(free), habit)))
        time_s = stroke.apex_s - ctx.now_s + 1 / ctx.stage.rate
        name = next((n for n in choices if _least_s(ctx, library.gesture[n], free) <= time_s), "")
    if name:
        _add_gesture(ctx, line, stroke, name, free)
    if name and not stroke.asked and (director := ctx.stage.director):
        director.note_gesture(ctx.who, name, situation)


def _add_gesture(ctx: ActorContext, line: Line, stroke: Stroke, name: str, free: list[int]) -> None:
    gesture = ctx.world.library.gesture[name]
    size = SIZE_AT_NOTHING + SIZE_BY_STRENGTH * min(stroke.strength, 1.0)
    if stroke.asked:
        size = 1.0
    elif name == stroke.name:
        size *= WORD_SIZE if gesture.roles() else HEAD_SIZE
    size = min(max(size * line.cue.size, SIZES[0]), SIZES[1])
    hand = cues.HAND_NAMES[free[0]] if free else None
    cue = cues.Gesture(actor=ctx.who, name=name, size=size, hand=hand, priority="will")
    # What the writer asked for is better late than flung.
    least_s = _least_s(ctx, gesture, [*free, 0, 1]) if stroke.asked else 0.0
    apex_s = max(stroke.apex_s, ctx.now_s + least_s)
    action = ctx.scheduler.add(cue, reports=False)
    action.line = line.utterance
    poised_until_s = stroke.next_apex_s if stroke.next_apex_s - apex_s < STAYS_UP_S else 0.0
    vigour = weigh(HABITS.vigour, _qualities_at(ctx, line, stroke)) * size
    dice = ctx.chance(line.next_throw())
    vigour *= _spirit(ctx, line, stroke) * dice.lognormvariate(0, VIGOUR_SPREAD)
    personal = math.sqrt(ctx.world.library.style[ctx.state.style].gesture_size)
    thought = ctx.chance(line.number, "thought", stroke.habit).getrandbits(32)
    glances = apex_s < line.end_s - EYES_BACK_FOR_S
    action.timed = Timed(
        apex_s, poised_until_s, line.cue.size, thought, min(vigour, MOST_VIGOUR) * personal, glances
    )
    if dice.random() < TRUNK_JOINS_BY_STRENGTH * stroke.strength:
        resting.stir_trunk(ctx.body)
    if dice.random() < FEET_JOIN * ramp(vigour, *FEET_JOIN_FROM_VIGOUR):
        resting.step_soon(ctx.body)
    line.last_gesture = name if name == stroke.name else line.last_gesture


def _spirit(ctx: ActorContext, line: Line, stroke: Stroke) -> float:
    """Some phrases are acted out in full, and some are only said."""
    return ctx.chance(line.number, "spirit", stroke.habit).lognormvariate(0, SPIRIT_SPREAD)


def _qualities_at(ctx: ActorContext, line: Line, stroke: Stroke) -> dict[str, float]:
    """A stroke may begin before its phrase does."""
    swell = line.phrase_at(stroke.apex_s).swell + math.log(_spirit(ctx, line, stroke))
    return manner.qualities(ctx.body) | {"swell": clamp(swell, -1.0, 1.0)}


def _least_s(ctx: ActorContext, gesture: GestureDefinition, free: list[int]) -> float:
    """The least time in which it can reach its apex without being flung."""
    hand_count = len(gesture.roles())
    if hand_count > len(free):
        return math.inf
    if gesture.clip:  # it lifts the hands as fast as its animator had it
        return MOST_HURRIED * gesture.lead_s
    lifting_s = (
        FROM_THE_AIR_S
        if all(hands.is_gesturing(ctx.body, side) for side in free[:hand_count])
        else FROM_REST_S
    )
    return (
        max(lifting_s, MOST_HURRIED * gesture.lead_s * (lifting_s / FROM_REST_S))
        if hand_count
        else HEAD_ALONE_S
    )


def _is_free(ctx: ActorContext, side: int) -> bool:
    owners = (action for action in ctx.state.actions if HANDS[side] in action.parts)
    in_use = ctx.state.holding[side] or clips.is_arm_busy(ctx.body, side)
    return not in_use and all(a.kind == "gesture" and not a.priority for a in owners)


def _choose_beat(
    ctx: ActorContext,
    line: Line,
    qualities: dict[str, float],
    situation: Situation,
    hand_count: int,
    dice: random.Random,
) -> str:
    expansive = BOTH_HANDS_BY_SIZE * max(line.cue.size - 1.0, 0.0)
    paired = BOTH_HANDS * BOTH_HANDS_BY_STYLE ** ctx.world.library.style[ctx.state.style].gesture_both_hands
    beats = [
        (name, appeal * paired + expansive if len(gesture.roles()) == 2 else appeal)
        for name, gesture in ctx.world.library.gesture.items()
        if gesture.as_beat and len(gesture.roles()) <= hand_count
        for appeal in [weigh(gesture.as_beat, qualities)]
    ]
    return choose(beats, ctx.state.taste, situation, dice)
