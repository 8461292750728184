"""A listener's nod, smile or frown, chosen by its own manner, the speaker's, and what was just said."""

from motion.api import HABITS, manner, resting, supports, weigh
from server import cues
from server.cues.base import Hand
from server.stage.scheduler import ActorContext
from server.stage.state.action import Action, Timed
from server.stage.state.taste import choose, situation_of

APEX_S, SIZE, STARTLED_SIZE, VIGOUR = (0.35, 0.65), (0.8, 1.4), (0.9, 1.2), 0.3
BYSTANDER_ANSWERS, LEAST_BETWEEN_S = 0.4, 1.4
OWED_BY_SILENCE = 0.4  # each phrase that goes unanswered makes the next answer likelier
HANDS_ANSWER_FROM, HANDS_NEED_ROOM = 0.5, 0.5  # of their gain, and of the room that there could be
HANDS_AFTER_WEIGHT_S, BODY_JOINS_A_NOD = 0.35, 0.3
LONG_AGO_S = -1e9


def unanswered_s(listener: ActorContext, speaker: str) -> float:
    """Since its last answer to this speaker. For someone who is not listening, 0."""
    state = _listening(listener, speaker)
    return listener.now_s - state.numbers.get("answered_s", LONG_AGO_S) if state else 0.0


def answer(listener: ActorContext, speaker: str, phrase: dict[str, float], after_s: float = 0.0) -> None:
    """`phrase` has the qualities of what is answered, which is `after_s` from now."""
    world, state = listener.world, _listening(listener, speaker)
    if not state or listener.now_s < state.numbers.get("answered_s", LONG_AGO_S) + LEAST_BETWEEN_S:
        return
    numbers = state.numbers
    numbers["phrases"] = numbers.get("phrases", 0) + 1
    qualities = manner.qualities(listener.body) | phrase
    dice = listener.chance(state.serial, numbers["phrases"])
    chance = weigh(HABITS.answering, qualities) * manner.gain(listener.body, "talk")
    chance *= 1.0 + OWED_BY_SILENCE * (numbers["phrases"] - numbers.get("answered", 0) - 1)
    if speaker:
        qualities |= {f"their_{name}": value for name, value in manner.qualities(world[speaker].body).items()}
        chance *= 1.0 if world.actors[speaker].focus.target == listener.who else BYSTANDER_ANSWERS
    if dice.random() >= chance:
        return
    acts = (line.cue.act for line in world.actors[speaker].lines if line.started) if speaker else iter(())
    situation = situation_of(world[listener.who].affect, next(acts, None))
    if name := choose(_appeals(listener, qualities), listener.state.taste, situation, dice):
        numbers["answered_s"], numbers["answered"] = listener.now_s + after_s, numbers["phrases"]
        # Either side may lead, unless a hand is needed.
        gesture = world.library.gesture[name]
        of_hands = bool(gesture.roles())
        hand = None if of_hands else dice.choice(cues.HAND_NAMES)
        apex_in_s = dice.uniform(*APEX_S) + max(after_s, HANDS_AFTER_WEIGHT_S * of_hands)
        if "their_sudden" in phrase:
            gesture_soon(listener, name, dice.uniform(*STARTLED_SIZE), gesture.lead_s, hand)
        else:
            gesture_soon(listener, name, dice.uniform(*SIZE), apex_in_s, hand)
        if of_hands or dice.random() < BODY_JOINS_A_NOD:
            resting.move_with_the_arms(listener.body)
        if director := listener.stage.director:
            director.note_gesture(listener.who, name, situation)


def gesture_soon(ctx: ActorContext, name: str, size: float, apex_s: float, hand: Hand | None = None) -> None:
    """Of the actor's own accord, with its apex `apex_s` from now."""
    cue = cues.Gesture(actor=ctx.who, name=name, size=size, hand=hand, priority="will")
    timed = Timed(ctx.now_s + apex_s, thought=ctx.stage.tick, vigour=VIGOUR * size)
    ctx.scheduler.add(cue, reports=False).timed = timed
    ctx.scheduler.rouse(ctx.who)


def _listening(listener: ActorContext, speaker: str) -> Action | None:
    return next(
        (a for a in reversed(listener.state.actions) if (a.kind, a.partner) == ("listen", speaker)), None
    )


def _appeals(listener: ActorContext, qualities: dict[str, float]) -> list[tuple[str, float]]:
    body = listener.body
    by_hand = manner.gain(body, "hands") > HANDS_ANSWER_FROM and not any(listener.state.holding)
    by_hand &= not (supports.bears_weight(body, 0) or supports.bears_weight(body, 1))
    by_hand &= resting.room(body) > HANDS_NEED_ROOM
    by_hand &= "their_sudden" in qualities or not resting.has_arms_entwined(body)
    return [
        (name, weigh(gesture.as_answer, qualities))
        for name, gesture in listener.world.library.gesture.items()
        if gesture.as_answer and (by_hand or gesture.clip or not gesture.roles())
    ]
