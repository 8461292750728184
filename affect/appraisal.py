"""The emotions of a judgement, after Ortony, Clore and Collins, "The Cognitive Structure of Emotions"."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

WEAKEST = 0.06  # a fainter judgement passes unfelt
AFTER_A_PROSPECT = 0.5  # the share of joy or distress that is left beside satisfaction or fears confirmed
BESIDE_A_COMPOUND = 0.3  # and of its two parts beside a compound
LOVE_FROM = 0.5  # of liking

# Each pair is for the good and for the bad.
WELL_BEING, PROSPECT = ("joy", "distress"), ("hope", "fear")
CONFIRMED, DISCONFIRMED = ("satisfaction", "fears_confirmed"), ("disappointment", "relief")
FOR_A_FRIEND, FOR_A_FOE = ("happy_for", "pity"), ("resentment", "gloating")
OWN_ACT, OTHERS_ACT = ("pride", "shame"), ("admiration", "reproach")
OWN_DOING, OTHERS_DOING = ("gratification", "remorse"), ("gratitude", "anger")
ATTRACTION = ("love", "hate")

Focus = Literal["event", "subject", "agent", "object"]


class Judgement(NamedTuple):
    """One actor's view of something that happened. All but `likelihood` run from -1 to 1."""

    good: float = 0.0  # for its subject
    liking: float | None = None  # of the subject; None if that is the actor itself
    likelihood: float = 1.0  # 1 if it has happened, and 0 if it never will
    expected: float = 0.0  # the stake that the actor had in it, as a prospect
    praise: float = 0.0  # of the agent
    own_act: bool = False
    appeal: float = 0.0  # of an object

    @property
    def stake(self) -> float:
        """How good it is for the actor."""
        return self.good if self.liking is None else self.good * self.liking


class Elicited(NamedTuple):
    emotion: str
    intensity: float
    focus: Focus  # what it is directed at


def appraise(judgement: Judgement) -> list[Elicited]:
    found = [*_of_the_outlook(judgement), *_of_the_object(judgement)]
    if judgement.likelihood == 1.0:
        found += _of_what_happened(judgement)
    return [elicited for elicited in found if elicited.intensity >= WEAKEST]


def _of_the_outlook(judgement: Judgement) -> Iterator[Elicited]:
    if judgement.likelihood in (0.0, 1.0):
        yield _either(CONFIRMED if judgement.likelihood else DISCONFIRMED, judgement.expected, "event")
    else:
        # People weigh a slim chance for more than it is worth.
        yield _either(PROSPECT, judgement.stake * judgement.likelihood**0.5, "agent")


def _of_what_happened(judgement: Judgement) -> Iterator[Elicited]:
    stake = judgement.stake
    praise = judgement.praise
    share = 1.0
    if stake * praise > 0 and min(abs(stake), abs(praise)) >= WEAKEST:
        # A compound is as strong as its weaker part allows.
        strength = (stake * praise) ** 0.5 * (1 if stake > 0 else -1)
        yield _either(OWN_DOING if judgement.own_act else OTHERS_DOING, strength, "agent")
        share = 1.0 - (1.0 - BESIDE_A_COMPOUND) * min(abs(stake / praise), abs(praise / stake))
    yield _either(OWN_ACT if judgement.own_act else OTHERS_ACT, praise * share, "agent")
    if judgement.liking is None:
        yield _either(WELL_BEING, stake * share * (AFTER_A_PROSPECT if judgement.expected else 1.0), "event")
    else:
        fortunes = FOR_A_FRIEND if judgement.liking > 0 else FOR_A_FOE
        yield _either(fortunes, judgement.good * abs(judgement.liking), "subject")


def _of_the_object(judgement: Judgement) -> Iterator[Elicited]:
    appeal = judgement.appeal
    # A friend who wounds is not loved in that moment.
    if abs(appeal) >= LOVE_FROM and appeal * (judgement.stake + judgement.praise) >= 0:
        yield _either(ATTRACTION, appeal * abs(appeal) / 2, "object")


def _either(pair: tuple[str, str], value: float, focus: Focus) -> Elicited:
    return Elicited(pair[value < 0], min(abs(value), 1.0), focus)
