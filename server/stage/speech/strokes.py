"""Choose the gesture for a moment of speech, and start it in time to land on its syllable."""

import math
import random

import msgspec

from motion.api import HABITS, GestureDefinition, clips, hands, manner, resting, supports, weigh
from motion.core.scalars import clamp, mix, ramp
from server import cues
from server.library.styles import Style
from server.stage.scheduler import ActorContext
from server.stage.speech.stroke_times import FROM_REST_S, FROM_THE_AIR_S, HEAD_ALONE_S
from server.stage.speech.thoughts import Thought, thought_of, turn_to
from server.stage.state.action import HANDS, Timed
from server.stage.state.line import Line, Stroke
from server.stage.state.taste import Situation, choose, liking_for, situation_of

MOST_HURRIED = 0.72  # of the usual time from rest
SWING_S = 0.63  # from rest to its apex
STAYS_UP_S = (0.6, 1.1)  # a hand waits in the air for a stroke this near: of the next thought, and of this
MAIN_ACCENT, ACTED_OUT_BETWEEN = 0.6, (0.3, 0.7)  # a stroke's strength, and a thought's spirit
SIZE_AT_NOTHING, SIZE_BY_STRENGTH = 0.6, 0.5
WORD_SIZE, HEAD_SIZE = 0.8, 0.5  # a gesture within speech is smaller than one that stands for it
URGE_BY_PASSING = 0.3  # it builds with each chance let go, so that nobody is still for a whole speech by luck
VIGOUR_SPREAD, MOST_VIGOUR = 0.15, (0.95, 1.4)  # calm, and stirred
HOLD_OUTLASTS_S, LONGEST_HOLD_S = 0.1, 1.5
# Multiples of the urge: while the hands hold a thought and only keep time, and for each beat that it has had.
BREAKS_A_HOLD, GOES_ON = 0.45, 0.6
# A beat with this long a follow-through draws a picture. It is seen through. The next thought has another.
DEPICTS_FROM_S, SEEN_THROUGH = 0.44, 0.55
DROPPED, SMALL_IN_A_SWING = 0.12, 0.01  # of its retraction; of the appeal of a beat that draws no picture
BOTH_HANDS_BY_SIZE = 6.0  # the appeal that each step past 1 in a line's size gives to a beat of both hands
BOTH_HANDS, BOTH_HANDS_BY_STYLE = 0.9, 6.0  # multiples of its appeal: always, and by `gesture_both_hands`
WALKING_FREES_AN_ARM = 0.55  # to swing
LEAVES_THE_HIP_FROM_SPIRIT = 1.6  # in a lesser thought, the other hand does the talking
TRIES, TRIES_FOR_A_SWING, WALKING = 3, 10, 0.5
HANDS_SAY_IT_FROM = 0.3  # to a speaker who is more driven, a nod or a shake of the head is not enough
EYES_BACK_FOR_S = 1.8  # a turn is handed over with a look
SIZES = (0.2, 1.5)  # that a gesture's cue allows


def meet_stroke(ctx: ActorContext, line: Line, stroke: Stroke) -> bool:
    """Returns false if it is put off, to come again."""
    thought = thought_of(ctx, line, stroke)
    if _is_by_head(ctx, stroke) and thought.driven > HANDS_SAY_IT_FROM:
        stroke = msgspec.structs.replace(stroke, name="")
    if stroke.at_s < (begin_s := _begins_s(ctx, line, stroke, thought)):
        line.mark(msgspec.structs.replace(stroke, at_s=begin_s))
        return False
    if stroke.asked or ctx.now_s >= line.seen_through_s:
        _begin_stroke(ctx, line, stroke, thought)
    return True


def _begins_s(ctx: ActorContext, line: Line, stroke: Stroke, thought: Thought) -> float:
    """A beat waits until the last is seen through, and a swing until it must go up in one arc."""
    if _is_by_head(ctx, stroke):
        return stroke.apex_s - ctx.world.library.gesture[stroke.name].lead_s
    swing_s = SWING_S * max(ctx.world.library.style[ctx.state.style].gesture_time, 1.0)
    begin_s = max(line.seen_through_s, (stroke.apex_s - swing_s) * thought.swings)
    return stroke.at_s if stroke.asked or stroke.name or begin_s > stroke.apex_s - SWING_S else begin_s


def _is_by_head(ctx: ActorContext, stroke: Stroke) -> bool:
    return bool(stroke.name) and not (stroke.asked or ctx.world.library.gesture[stroke.name].roles())


def _begin_stroke(ctx: ActorContext, line: Line, stroke: Stroke, thought: Thought) -> None:
    """The mood of the moment decides whether it is made, and which beat it is."""
    library = ctx.world.library
    urge = weigh(HABITS.gesturing, thought.qualities) * library.style[ctx.state.style].gesture_rate
    urge *= manner.gain(ctx.body, "hands") if line.cue.gestures else 0.0
    urge *= ramp(thought.spirit, *ACTED_OUT_BETWEEN) * math.sqrt(stroke.strength / MAIN_ACCENT)
    urge *= 1.0 + URGE_BY_PASSING * line.strokes_passed
    if thought.key == line.thought:
        held = thought.holds and hands.is_gesturing(ctx.body, thought.side)
        urge = min(urge, 1.0) * (BREAKS_A_HOLD if held else GOES_ON ** (line.beats - 1))
    dice = ctx.chance(line.next_throw())
    situation = situation_of(ctx.world[ctx.who].affect, line.cue.act)
    liking = liking_for(stroke.name, ctx.state.taste, situation)
    wanted = dice.random() < urge * max(liking, 1.0)
    line.strokes_passed = 0 if stroke.asked else line.strokes_passed + 1
    if not (wanted or stroke.asked):
        if line.strokes_passed == 1:  # the body goes on talking as the hands stop
            resting.stir_trunk(ctx.body)
        return
    free = [side for side in (thought.side, 1 - thought.side) if _is_free(ctx, side)]
    if len(free) == 2 and not stroke.asked and thought.spirit < LEAVES_THE_HIP_FROM_SPIRIT:
        free = [side for side in free if not resting.is_stowed(ctx.body, side)]
    free.sort(
        key=lambda side: (not hands.is_gesturing(ctx.body, side), resting.is_underneath(ctx.body, side))
    )
    name = stroke.name
    if not stroke.asked:
        time_s = stroke.apex_s - ctx.now_s + 1 / ctx.stage.rate
        # To act out a word twice running would be a mime's habit.
        fresh = name and name != line.last_gesture and dice.random() < liking
        if not (fresh and _least_s(ctx, library.gesture[name], free) <= time_s):
            name = _choose_beat(ctx, line, thought, situation, free, time_s)
    if name:
        line.strokes_passed = 0
        _add_gesture(ctx, line, stroke, thought, name, free)
    if name and not stroke.asked and (director := ctx.stage.director):
        director.note_gesture(ctx.who, name, situation)


def _add_gesture(
    ctx: ActorContext, line: Line, stroke: Stroke, thought: Thought, name: str, free: list[int]
) -> None:
    gesture, is_beat = ctx.world.library.gesture[name], name != stroke.name
    size = SIZE_AT_NOTHING + SIZE_BY_STRENGTH * min(stroke.strength, 1.0)
    size *= 1.0 if is_beat else WORD_SIZE if gesture.roles() else HEAD_SIZE
    size = clamp((1.0 if stroke.asked else size) * line.cue.size, *SIZES)
    hand = cues.HAND_NAMES[free[0]] if free else None
    action = ctx.scheduler.add(
        cues.Gesture(actor=ctx.who, name=name, size=size, hand=hand, priority="will"), reports=False
    )
    action.line = line.utterance
    # What the writer asked for is better late than flung.
    apex_s = max(stroke.apex_s, ctx.now_s + (_least_s(ctx, gesture, [*free, 0, 1]) if stroke.asked else 0.0))
    depicts = is_beat and _depicts(gesture)
    drops = depicts and thought.swings
    held_until_s = 0.0 if drops else _held_until_s(line, stroke, thought, apex_s)
    glances = apex_s < line.turn_ends_s - EYES_BACK_FOR_S and not _is_spoken_over(ctx, line)
    action.timed = Timed(apex_s, held_until_s, line.cue.size, thought.key, _vigour(ctx, line, thought, size))
    action.timed.glances = glances
    if is_beat:
        turn_to(ctx, line, thought, apex_s, glances)
        action.timed.aside_deg, action.timed.earlier = thought.aside_deg * glances, line.beats
        resting.pace_with_stroke(ctx.body, action.timed.aside_deg)
        if len(free) == 2 and gesture.can_be_echoed:
            action.timed.echo = thought.echo
        line.beats += 1
    line.seen_through_s = apex_s + SEEN_THROUGH * gesture.follow_through_s if depicts else 0.0
    if drops:
        line.seen_through_s = apex_s + gesture.follow_through_s + DROPPED * gesture.retraction_s
    if is_beat and thought.hammers and gesture.preparation and not (depicts or gesture.clip):
        action.timed.again_s = stroke.stresses_s
        line.seen_through_s = max(stroke.stresses_s, default=0.0) - FROM_THE_AIR_S
    line.last_gesture = name if depicts or not (is_beat and gesture.preparation) else line.last_gesture


def _is_spoken_over(ctx: ActorContext, line: Line) -> bool:
    partner = ctx.world.actors.get(line.partner)
    return bool(partner and partner.is_speaking)


def _held_until_s(line: Line, stroke: Stroke, thought: Thought, apex_s: float) -> float:
    """The hands wait in the air for a stroke that is near, or hold a thought to the end of its phrase."""
    phrase_end_s = line.phrase_at(apex_s).end_s
    same_thought = stroke.next_apex_s < phrase_end_s and thought.qualities["walking"] < WALKING
    next_s = stroke.next_apex_s if stroke.next_apex_s - apex_s < STAYS_UP_S[same_thought] else 0.0
    holds = thought.holds and not stroke.asked
    return max(next_s, min(phrase_end_s + HOLD_OUTLASTS_S, apex_s + LONGEST_HOLD_S) if holds else 0.0)


def _vigour(ctx: ActorContext, line: Line, thought: Thought, size: float) -> float:
    vigour = weigh(HABITS.vigour, thought.qualities) * size * thought.spirit
    vigour *= ctx.chance(line.next_throw()).lognormvariate(0, VIGOUR_SPREAD)
    style = ctx.world.library.style[ctx.state.style]
    most = mix(*MOST_VIGOUR, max(thought.qualities["stirred"], thought.qualities["forceful"]))
    return min(vigour, most * line.cue.size) * math.sqrt(style.gesture_size)


def _depicts(gesture: GestureDefinition) -> bool:
    return gesture.follow_through_s - gesture.hold_s >= DEPICTS_FROM_S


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
    in_use = (
        ctx.state.holding[side] or clips.is_arm_busy(ctx.body, side) or supports.bears_weight(ctx.body, side)
    )
    return not in_use and all(a.kind == "gesture" and not a.priority for a in owners)


def _choose_beat(
    ctx: ActorContext, line: Line, thought: Thought, situation: Situation, free: list[int], time_s: float
) -> str:
    """One that there are the hands and the time for. A thought's dice choose the same again if they can."""
    library = ctx.world.library
    style = library.style[ctx.state.style]
    depicting = weigh(HABITS.depicting, thought.qualities) * style.gesture_size * thought.room
    beats = [
        (name, _appeal(gesture, thought, style, line.cue.size, depicting * (not thought.hammers)))
        for name, gesture in library.gesture.items()
        if gesture.as_beat and len(gesture.roles()) <= len(free)
    ]
    dice = random.Random(thought.key)
    for _ in range(TRIES_FOR_A_SWING if thought.swings else TRIES):
        name = choose(beats, ctx.state.taste, situation, dice)
        if not name:
            break
        # With no wind-up, the same beat again would find the hand already there.
        may_repeat = thought.key == line.thought and not thought.swings and library.gesture[name].preparation
        if (may_repeat or name != line.last_gesture) and _least_s(ctx, library.gesture[name], free) <= time_s:
            return name
    return ""


def _appeal(
    gesture: GestureDefinition, thought: Thought, style: Style, line_size: float, depicting: float
) -> float:
    qualities = thought.qualities
    appeal = weigh(gesture.as_beat, qualities)
    if _depicts(gesture):
        appeal *= depicting
    elif thought.swings:
        appeal *= SMALL_IN_A_SWING
    if len(gesture.roles()) == 2:
        appeal *= BOTH_HANDS * BOTH_HANDS_BY_STYLE**style.gesture_both_hands
        appeal *= 1 - WALKING_FREES_AN_ARM * qualities["walking"]
        appeal += BOTH_HANDS_BY_SIZE * max(line_size - 1.0, 0.0) * (_depicts(gesture) or not thought.swings)
    return appeal
