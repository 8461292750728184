"""What a listener does as a speech goes on, and a speaker when it is over."""

from motion.api import HABITS, manner, resting, talk, weigh
from motion.core.scalars import mix, ramp
from server.stage.scheduler import ActorContext
from server.stage.speech.answering import LEAST_BETWEEN_S, answer, gesture_soon, unanswered_s
from server.stage.state.line import Line, Stroke

# The chances, as a phrase ends, of a new set of the trunk, a shift of weight, and the speaker's posture.
STIRS, SHIFTS, MIRRORS, MIRRORS_BY_LIKING = 0.55, 0.12, 0.03, 0.12
# People change posture as a speaker's phrase ends (Kendon, "Movement coordination in social interaction").
# It is likelier the longer that one has been held, and sooner under hard words.
WEARS_BETWEEN_S, WEARS_UNDER_FIRE = (3.5, 8.5), 2.2
HARD_BY_SWELL, HARD_BY_SIZE, HITS_HOME, HIT_SHIFTS = 0.4, 1.0, 0.5, 0.4
PHRASE_BLOW, STRESS_BLOW, FELT_AS_A_BLOW = 0.4, 0.25, (0.12, 0.55)
STARTLES_FROM, STARTLING_BLOW = 0.4, 0.8
# A stress is answered too, after this long with no answer, if its phrase has some way to go.
SILENT_TOO_LONG_S, SILENT_UNDER_FIRE_S, PHRASE_GOES_ON_S = 2.3, 1.8, 0.9
ANSWER_SETS_OUT_S = 0.25  # before the stress
ACKNOWLEDGE, ACKNOWLEDGED_AFTER_S = "acknowledge", 0.9
SUBSIDE, SUBSIDES_FROM_WORDS, SUBSIDES_FROM_STIRRED, SUBSIDED_AFTER_S = "subside", 12, 0.4, 1.5


def take_in(listener: ActorContext, speaker: str, line: Line) -> None:
    """The end of a phrase."""
    if not _is_attending(listener):
        return
    dice, body = listener.chance("takes in", speaker, line.next_throw()), listener.body
    hard = _hardness(listener, speaker, line)
    blow = ramp(hard, *FELT_AS_A_BLOW)
    resting.take_a_blow(body, PHRASE_BLOW * blow)
    worn_s = resting.held_s(body) * mix(1.0, WEARS_UNDER_FIRE, blow) * manner.gain(body, "resting")
    if dice.random() < ramp(worn_s, *WEARS_BETWEEN_S) * manner.gain(body, "talk"):
        resting.change_posture(body)
    if dice.random() < STIRS:
        resting.stir_trunk(body)
    if dice.random() < SHIFTS + HIT_SHIFTS * (hard > HITS_HOME) and not talk.is_shifting_weight(body):
        talk.shift_weight(body)
    if dice.random() < (MIRRORS + MIRRORS_BY_LIKING * listener.state.liking.get(speaker, 0.0)) * (1.0 - hard):
        resting.take_after(body, listener.world[speaker].body)
    asks = line.phrase_at(listener.now_s).asks
    answer(listener, speaker, {"their_asking": float(asks), "their_hard": hard})


def take_a_stress(listener: ActorContext, speaker: str, line: Line, stroke: Stroke) -> None:
    """One that is about to come."""
    if not _is_attending(listener):
        return
    hard = _hardness(listener, speaker, line)
    blow = ramp(hard, *FELT_AS_A_BLOW)
    resting.take_a_blow(listener.body, STRESS_BLOW * blow * min(stroke.strength, 1.0))
    waited_s = min(unanswered_s(listener, speaker), stroke.apex_s - line.start_s + blow * SILENT_TOO_LONG_S)
    goes_on = line.phrase_at(stroke.apex_s).end_s - stroke.apex_s > PHRASE_GOES_ON_S
    if goes_on and waited_s > mix(SILENT_TOO_LONG_S, SILENT_UNDER_FIRE_S, blow):
        after_s = max(stroke.apex_s - ANSWER_SETS_OUT_S - listener.now_s, 0.0)
        answer(listener, speaker, {"their_hard": hard}, after_s)


def take_a_word(listener: ActorContext, speaker: str, line: Line) -> None:
    """A voice that is much harder than it is braced for makes it start."""
    if not (_is_attending(listener) and unanswered_s(listener, speaker) > LEAST_BETWEEN_S):
        return
    hard = _hardness(listener, speaker, line)
    sudden = ramp(hard, *FELT_AS_A_BLOW) - resting.under_fire(listener.body)
    if sudden > STARTLES_FROM:
        resting.startle(listener.body, STARTLING_BLOW)
        answer(listener, speaker, {"their_hard": hard, "their_sudden": sudden})


def acknowledge(ctx: ActorContext) -> None:
    if ctx.chance(ACKNOWLEDGE, ctx.stage.tick).random() < manner.gain(ctx.body, "talk"):
        resting.straighten_up(ctx.body)
        gesture_soon(ctx, ACKNOWLEDGE, 1.0, ACKNOWLEDGED_AFTER_S)


def subside(speaker: ActorContext, line: Line) -> None:
    heated = manner.qualities(speaker.body)["stirred"] * min(manner.gain(speaker.body, "talk"), 1.0)
    if heated > SUBSIDES_FROM_STIRRED and len(line.words) >= SUBSIDES_FROM_WORDS and not speaker.state.lines:
        gesture_soon(speaker, SUBSIDE, heated, SUBSIDED_AFTER_S)


def _is_attending(listener: ActorContext) -> bool:
    return listener.who in listener.world.actors and not listener.state.is_speaking


def _hardness(listener: ActorContext, speaker: str, line: Line) -> float:
    """Only the one who is spoken to feels it."""
    if line.partner != listener.who:
        return 0.0
    hard = weigh(HABITS.hardness, manner.qualities(listener.world[speaker].body))
    hard *= 1.0 + HARD_BY_SWELL * line.phrase_at(listener.now_s).swell
    return min(hard + HARD_BY_SIZE * max(line.cue.size - 1.0, 0.0), 1.0)
