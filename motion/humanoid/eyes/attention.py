"""What the eyes choose to rest on: the focus, a glance away from it, or whatever is about."""

import math

from motion.core.chance import Dice, around, either_way, happens, uniform
from motion.core.compiled import NumpyRecord, Vector, kernel
from motion.core.scalars import DEGREE, mix, ramp
from motion.humanoid.context import TickContext
from motion.humanoid.posture.idle import liveliness

NOTHING, PERSON, POINT, THING = range(4)
SILENT, SPEAKING, THINKING = range(3)

# A listener looks away for about 1.1 s in every 8, mostly sideways (Andrist and colleagues,
# "Conversational Gaze Aversion for Virtual Agents").
LOOK_SPELL_S = 6.0
AWAY_SPELL_S = 1.1
SIDEWAYS_SHARE, UPWARD_SHARE = 0.58, 0.25  # the second is of the rest
# A speaker looks away more, and someone who is thinking mostly does, as often upward as sideways.
SPEAKING_LOOK_SPELL_S, SPEAKING_AWAY_SPELL_S = 3.0, 1.5
THINKING_LOOK_SPELL_S, THINKING_AWAY_SPELL_S = 0.35, 3.5
THINKING_SIDEWAYS_SHARE, THINKING_UPWARD_SHARE, THINKING_GLANCE = 0.31, 0.57, 24.0 * DEGREE
THINKING_ASIDE = 0.75
WITHDRAWN_LOOK_SPELL_S = 0.7
WITHDRAWN_AWAY_SPELL_S = 7.0
SORROW_WITHDRAWS, SORROW_WITHDRAWS_BY = 0.55, (0.1, 0.65)
CHANGE_OF_HEART = 0.25  # this much more or less withdrawal does not wait for the present look to end
GLANCE, SPEAKERS_GLANCE, LISTENERS_GLANCE = 17.0 * DEGREE, 1.5, 0.6
# Someone who waits looks well round, or at the floor, and seldom straight ahead.
IDLE_SPELL_S, IDLE_AWAY_SPELL_S, IDLE_GLANCE = 2.8, 4.4, 46.0 * DEGREE
IDLE_SIDEWAYS_SHARE, IDLE_UPWARD_SHARE, IDLE_GLANCE_LESS_IF_STIRRED = 0.65, 0.4, 0.5
MUSING_SHARE, MUSING_PITCH, MUSING_SPELLS = 0.25, (20.0 * DEGREE, 36.0 * DEGREE), 1.2
IMPATIENCE_LOOKS_UP, IMPATIENCE_LOOKS_SOONER = 0.8, 0.55

FIXATION_S = 0.9
FACE_SPREAD = 1.6 * DEGREE  # eyes and mouth, seen at a talking distance
POINT_SPREAD = 0.4 * DEGREE
IDLE_SPREAD = 3.0 * DEGREE
ALARM_SPREAD = 7.0 * DEGREE
DOWNCAST = 46.0 * DEGREE
FACE_HIDDEN = 30.0 * DEGREE
RECOVERY_GLANCE, RECOVERY_SPELL = 17.0 * DEGREE, 0.7


class Attention(NumpyRecord):
    dice: Dice
    kind: int  # of focus
    slot: int  # of the actor or the piece of the set in focus
    focus: Vector  # in stage space
    role: int  # in a conversation
    steady: bool  # told not to glance away
    away: bool
    spell: float  # the share of this look or glance that is left
    looked_round: bool  # it has begun a glance with nothing to do, and the body has yet to join in
    fixation_s: float
    # Turns away from the focus, in radians. The head shares in a glance but not in a dart.
    glance_yaw: float
    glance_pitch: float
    dart_yaw: float
    dart_pitch: float
    gestured_yaw: float
    gestured_pitch: float
    # For a moment, the eyes go to what the hands are after.
    task_focus: Vector
    task_focus_s: float
    has_task: bool
    # Where a resting posture has the eyes, or 0.
    absorbed_yaw: float
    absorbed_pitch: float
    may_turn: bool  # the feet may follow the look
    strained_s: float
    withdrawal: float  # as it was when this spell began


@kernel
def attend(
    attention: Attention, ctx: TickContext, gestured_left_deg: float, gestured_down_deg: float
) -> None:
    attention.gestured_yaw, attention.gestured_pitch = gestured_left_deg * DEGREE, gestured_down_deg * DEGREE
    attention.task_focus_s = max(attention.task_focus_s - ctx.dt, 0.0)
    qualities = ctx.qualities
    withdrawal = min(qualities.hiding + SORROW_WITHDRAWS * ramp(qualities.heavy, *SORROW_WITHDRAWS_BY), 1.0)
    attention.spell -= ctx.dt / _spell_s(attention, ctx, withdrawal)
    if attention.spell <= 0.0 or abs(withdrawal - attention.withdrawal) > CHANGE_OF_HEART:
        _begin_spell(attention, ctx, withdrawal)
    if ctx.leaks.recovering and not attention.steady:
        _drop_the_eyes(attention)

    attention.fixation_s -= ctx.dt * (1.0 + 0.4 * ctx.manner.energy + qualities.guarded)
    if attention.fixation_s <= 0.0:
        spread = FACE_SPREAD if attention.kind == PERSON else POINT_SPREAD
        if attention.away or attention.kind == NOTHING:
            spread = IDLE_SPREAD
        if not attention.steady:
            spread += ALARM_SPREAD * qualities.guarded * qualities.restless
        attention.dart_yaw = uniform(attention.dice, -spread, spread)
        attention.dart_pitch = uniform(attention.dice, -0.4 * spread, 0.7 * spread)
        attention.fixation_s = around(attention.dice, FIXATION_S, 0.5)


@kernel
def refocus(attention: Attention) -> None:
    """Look straight at a new focus."""
    attention.away, attention.spell = False, 1.0
    attention.glance_yaw = attention.glance_pitch = attention.dart_yaw = attention.dart_pitch = 0.0


@kernel
def glance_away(attention: Attention, yaw: float, pitch: float, spell: float) -> None:
    """`spell` is a share of the usual length of a glance."""
    attention.away, attention.spell = True, spell
    attention.glance_yaw, attention.glance_pitch = yaw, pitch


@kernel
def _drop_the_eyes(attention: Attention) -> None:
    """Having given something away, they go down and aside while the face is mended."""
    dice = attention.dice
    spell = around(dice, RECOVERY_SPELL, 0.25)
    yaw = either_way(dice) * uniform(dice, 0.4, 1.0) * RECOVERY_GLANCE
    glance_away(attention, yaw, uniform(dice, 0.6, 1.0) * RECOVERY_GLANCE, spell)


@kernel
def mind_the_task(attention: Attention, busy: bool) -> None:
    """A wide idle glance ends when there is something to do."""
    if busy and not attention.has_task and attention.kind == NOTHING and attention.away:
        attention.spell = 0.0
    attention.has_task = busy


@kernel
def _spell_s(attention: Attention, ctx: TickContext, withdrawal: float) -> float:
    look_s, away_s = LOOK_SPELL_S, AWAY_SPELL_S
    if attention.role == THINKING:
        look_s, away_s = THINKING_LOOK_SPELL_S, THINKING_AWAY_SPELL_S
    elif attention.role == SPEAKING:
        look_s, away_s = SPEAKING_LOOK_SPELL_S, SPEAKING_AWAY_SPELL_S
    elif attention.kind == NOTHING:
        lost_in_thought = mix(
            1.0 / min(liveliness(ctx), 1.0), IMPATIENCE_LOOKS_SOONER, ctx.qualities.impatient
        )
        look_s, away_s = IDLE_SPELL_S * lost_in_thought, IDLE_AWAY_SPELL_S * lost_in_thought
    if attention.away:
        return mix(away_s, WITHDRAWN_AWAY_SPELL_S, withdrawal)
    qualities = ctx.qualities
    stare = 1.0 + 3.0 * qualities.forceful + 1.5 * qualities.guarded + qualities.dominant + qualities.drawn
    return mix(look_s * stare, WITHDRAWN_LOOK_SPELL_S, min(1.3 * withdrawal, 1.0))


@kernel
def _begin_spell(attention: Attention, ctx: TickContext, withdrawal: float) -> None:
    dice, qualities = attention.dice, ctx.qualities
    changed_heart = abs(withdrawal - attention.withdrawal) > CHANGE_OF_HEART
    leaves = withdrawal > CHANGE_OF_HEART if changed_heart else not attention.away
    # Politeness ends a look at a person. Only talk, thought, shame or sorrow ends a look at a thing.
    absorbed = attention.kind >= POINT and attention.role == SILENT and withdrawal < CHANGE_OF_HEART
    refocus(attention)
    attention.withdrawal = withdrawal
    attention.spell = around(dice, 1.0, 0.35)
    if attention.steady or absorbed or not leaves:
        return

    attention.away = True
    size = around(dice, IDLE_GLANCE if attention.kind == NOTHING and not attention.has_task else GLANCE, 0.3)
    sideways_share, upward_share = SIDEWAYS_SHARE, UPWARD_SHARE
    if attention.kind == NOTHING:
        size *= 1.0 - IDLE_GLANCE_LESS_IF_STIRRED * qualities.stirred
        sideways_share, upward_share = IDLE_SIDEWAYS_SHARE, IDLE_UPWARD_SHARE
    if attention.role == SPEAKING:
        size *= SPEAKERS_GLANCE
    elif ctx.qualities.talking > 0.0:
        size *= LISTENERS_GLANCE
    if attention.role == THINKING:
        size = around(dice, THINKING_GLANCE, 0.3)
        sideways_share, upward_share = THINKING_SIDEWAYS_SHARE, THINKING_UPWARD_SHARE
    size *= 1.0 - 0.6 * max(qualities.forceful, qualities.guarded)
    unoccupied = attention.kind == NOTHING and attention.role == SILENT and not attention.has_task
    attention.looked_round = unoccupied
    calm = 1.0 - max(qualities.stirred, qualities.walking, IMPATIENCE_LOOKS_UP * qualities.impatient)
    if unoccupied and happens(dice, MUSING_SHARE * calm):
        yaw, pitch = uniform(dice, -0.7, 0.7) * size, uniform(dice, *MUSING_PITCH)
        attention.spell *= MUSING_SPELLS
    elif happens(dice, sideways_share):
        yaw, pitch = either_way(dice) * size, uniform(dice, -0.1, 0.35) * size
    else:
        upward = happens(dice, upward_share + 0.5 * qualities.buoyant + 0.4 * qualities.displaying)
        yaw, pitch = uniform(dice, -0.6, 0.6) * size, min((-0.5 if upward else 0.8) * size, MUSING_PITCH[1])
        if attention.role == THINKING:  # into a corner, where it cannot be taken for a look at the listener
            yaw = math.copysign(THINKING_ASIDE * size, yaw)
    averted = (0.3 * yaw - ctx.lead * FACE_HIDDEN * qualities.hiding) * uniform(dice, 0.8, 1.1)
    sunk = min(2.0 * withdrawal, 1.0)
    attention.glance_yaw = mix(yaw, averted, sunk)
    attention.glance_pitch = mix(pitch, DOWNCAST * math.sqrt(withdrawal) * uniform(dice, 0.85, 1.1), sunk)
