"""What a listener does as each phrase ends, and a speaker when the speech is over."""

from motion.api import HABITS, manner, resting, talk, weigh
from motion.core.scalars import ramp
from server import cues
from server.cues.base import Hand
from server.stage.scheduler import ActorContext
from server.stage.state.action import Timed
from server.stage.state.line import Line
from server.stage.state.taste import choose, situation_of

ANSWER_APEX_S, ANSWER_SIZE, BYSTANDER_ANSWERS = (0.35, 0.65), (0.5, 1.3), 0.4
LEAST_BETWEEN_ANSWERS_S, ANSWER_VIGOUR = 1.4, 0.3
OWED_BY_SILENCE = 0.4  # each phrase that goes unanswered makes the next answer likelier
# The chances, as a phrase ends, of a new set of the trunk, a shift of weight, and the speaker's posture.
STIRS, SHIFTS, MIRRORS, MIRRORS_BY_LIKING = 0.15, 0.02, 0.03, 0.12
HARD_BY_SWELL, HARD_BY_SIZE, HITS_HOME, HIT_SHIFTS = 0.6, 1.0, 0.5, 0.4
BLOW, FELT_AS_A_BLOW = 0.55, (0.12, 0.55)
HANDS_ANSWER_FROM = 0.5  # of their gain
HANDS_NEED_ROOM = 0.5
HANDS_AFTER_WEIGHT_S, BODY_JOINS_A_NOD = 0.35, 0.12
ACKNOWLEDGE, ACKNOWLEDGED_AFTER_S = "acknowledge", 0.9
SUBSIDE, SUBSIDES_FROM_WORDS, SUBSIDES_FROM_STIRRED, SUBSIDED_AFTER_S = "subside", 12, 0.4, 1.5


def take_in(listener: ActorContext, speaker: str, line: Line) -> None:
    world = listener.world
    if listener.who not in world.actors or any(own.is_placed for own in listener.state.lines):
        return
    phrase, dice = line.phrase_at(listener.now_s), listener.chance("takes in", speaker, line.next_throw())
    hard = weigh(HABITS.hardness, manner.qualities(world[speaker].body)) * (
        1.0 + HARD_BY_SWELL * phrase.swell
    )
    hard = (
        min(hard + HARD_BY_SIZE * max(line.cue.size - 1.0, 0.0), 1.0) if line.partner == listener.who else 0.0
    )
    resting.take_a_blow(listener.body, BLOW * ramp(hard, *FELT_AS_A_BLOW))
    if dice.random() < STIRS:
        resting.stir_trunk(listener.body)
    shifts = dice.random() < SHIFTS + HIT_SHIFTS * (hard > HITS_HOME)
    if shifts and not talk.is_shifting_weight(listener.body):
        talk.shift_weight(listener.body)
    if dice.random() < (MIRRORS + MIRRORS_BY_LIKING * listener.state.liking.get(speaker, 0.0)) * (1.0 - hard):
        resting.take_after(listener.body, world[speaker].body)
    answer(listener, speaker, {"their_asking": float(phrase.asks), "their_hard": hard})


def answer(listener: ActorContext, speaker: str, phrase: dict[str, float]) -> None:
    """A nod, a smile or a frown, by the listener's manner, the speaker's, and what the `phrase` was like."""
    world = listener.world
    states = [a for a in listener.state.actions if a.kind == "listen" and a.partner == speaker]
    if not states or listener.now_s < states[-1].numbers.get("answered_s", -1e9) + LEAST_BETWEEN_ANSWERS_S:
        return
    numbers = states[-1].numbers
    numbers["phrases"] = numbers.get("phrases", 0) + 1
    qualities = manner.qualities(listener.body) | phrase
    dice = listener.chance(states[-1].serial, numbers["phrases"])
    chance = weigh(HABITS.answering, qualities) * manner.gain(listener.body, "talk")
    chance *= 1.0 + OWED_BY_SILENCE * (numbers["phrases"] - numbers.get("answered", 0) - 1)
    if speaker:
        qualities |= {f"their_{name}": value for name, value in manner.qualities(world[speaker].body).items()}
        chance *= 1.0 if world.actors[speaker].focus.target == listener.who else BYSTANDER_ANSWERS
    by_hand = manner.gain(listener.body, "hands") > HANDS_ANSWER_FROM and not any(listener.state.holding)
    by_hand &= resting.room(listener.body) > HANDS_NEED_ROOM
    by_hand &= not (resting.has_arms_entwined(listener.body) or qualities["seated"])
    answers = ((name, it) for name, it in world.library.gesture.items() if it.as_answer)
    appeals = [
        (name, weigh(it.as_answer, qualities)) for name, it in answers if by_hand or it.clip or not it.roles()
    ]
    acts = (line.cue.act for line in world.actors[speaker].lines if line.started) if speaker else iter(())
    situation = situation_of(world[listener.who].affect, next(acts, None))
    if dice.random() < chance and (name := choose(appeals, listener.state.taste, situation, dice)):
        numbers["answered_s"], numbers["answered"] = listener.now_s, numbers["phrases"]
        # Either side may lead, unless a hand is needed.
        of_hands = bool(world.library.gesture[name].roles())
        hand = None if of_hands else dice.choice(cues.HAND_NAMES)
        apex_in_s = dice.uniform(*ANSWER_APEX_S) + HANDS_AFTER_WEIGHT_S * of_hands
        _make(listener, name, dice.uniform(*ANSWER_SIZE), apex_in_s, hand)
        if of_hands or dice.random() < BODY_JOINS_A_NOD:
            resting.move_with_the_arms(listener.body)
        if director := listener.stage.director:
            director.note_gesture(listener.who, name, situation)


def acknowledge(ctx: ActorContext) -> None:
    if ctx.chance(ACKNOWLEDGE, ctx.stage.tick).random() < manner.gain(ctx.body, "talk"):
        resting.straighten_up(ctx.body)
        _make(ctx, ACKNOWLEDGE, 1.0, ACKNOWLEDGED_AFTER_S)


def subside(speaker: ActorContext, line: Line) -> None:
    heated = manner.qualities(speaker.body)["stirred"] * min(manner.gain(speaker.body, "talk"), 1.0)
    if heated > SUBSIDES_FROM_STIRRED and len(line.words) >= SUBSIDES_FROM_WORDS and not speaker.state.lines:
        _make(speaker, SUBSIDE, heated, SUBSIDED_AFTER_S)


def _make(ctx: ActorContext, name: str, size: float, apex_in_s: float, hand: Hand | None = None) -> None:
    cue = cues.Gesture(actor=ctx.who, name=name, size=size, hand=hand, priority="will")
    ctx.scheduler.add(cue, reports=False).timed = Timed(
        ctx.now_s + apex_in_s, thought=ctx.stage.tick, vigour=ANSWER_VIGOUR * size
    )
    ctx.scheduler.rouse(ctx.who)
