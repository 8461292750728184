"""One mind for the length of one cycle, with what it knows of its own actor."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from affect.mind.rules import Rules
from affect.mind.state import FeltEmotion, Intention, Mind, Spot, Stir, Why, feeling_key

GOODWILL, GOODWILL_BY_AGREEABLENESS = 0.25, 0.2  # towards a stranger
LONGEST_WHY = 8


class IntentionChange(NamedTuple):
    what: Literal["started", "finished", "failed", "suspended"]
    intention: Intention


@dataclass(slots=True)
class Thinker:
    id: str
    mind: Mind
    rules: Rules
    now_s: float
    spot: Spot
    story: dict[str, str]
    traits: dict[str, float]
    liking: dict[str, float]  # of people, things and kinds of thing
    feelings: dict[str, FeltEmotion]  # by `feeling_key`
    name_of: Callable[[str], str]
    whim: Callable[[str], float]  # from -1 to 1, and steady for a while
    sees_it_taken: Callable[[str], bool]
    activity: str = ""  # the goal whose effects the body is earning
    directed: bool = False
    # What the cycle changes, for the stage to carry out.
    stirred: set[str] = field(default_factory=set)
    reliked: bool = False
    turns: list[IntentionChange] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.name_of(self.id)

    def attitude(self, to: str) -> float:
        """Its own view of someone or something, else of that kind of thing."""
        if to in self.liking:
            return self.liking[to]
        kind = self.mind.known[to].kind if to in self.mind.known else ""
        return self.liking.get(kind, self.rules.kind[kind].appeal if kind in self.rules.kind else 0.0)

    def care(self, for_whom: str) -> float:
        """How much another's fortunes count. People wish even strangers a little well."""
        liking = self.attitude(for_whom)
        return liking + (GOODWILL + GOODWILL_BY_AGREEABLENESS * self.traits["agreeableness"]) * (
            1 - abs(liking)
        )

    def warm_to(self, other: str, change: float) -> None:
        if other and other != self.id and change:
            self.liking[other] = towards_the_limit(self.attitude(other), change)
            self.reliked = True

    def feel(self, stir: Stir) -> None:
        """The same again adds to what is left of it, and never passes 1."""
        key = feeling_key(stir.emotion, stir.target, stir.cause)
        before = self.feelings[key].intensity if key in self.feelings else 0.0
        if stir.intensity > 0:
            after = before + min(stir.intensity, 1.0) * (1.0 - before)
            self.mind.reasons[key] = stir.why[:LONGEST_WHY]
        else:
            after = before * (1.0 + stir.intensity)
        if after != before:
            self.feelings[key] = FeltEmotion(stir.emotion, after, stir.target, stir.cause)
            self.stirred.add(key)

    def explain(self, feeling: FeltEmotion) -> Why:
        towards = f" towards {self.name_of(feeling.target)}" if feeling.target else ""
        told = f"{self.name} was directed to" + (
            f', with the cause "{feeling.cause}".' if feeling.cause else "."
        )
        return (
            f"{self.name} feels {spaced(feeling.emotion)}{towards} ({feeling.intensity:.2f}).",
            *self.mind.reasons.get(feeling_key(feeling.emotion, feeling.target, feeling.cause), (told,)),
        )


def towards_the_limit(value: float, change: float) -> float:
    """Move a number between -1 and 1, less the nearer it is to the end that it moves to."""
    change = max(-1.0, min(change, 1.0))
    return value + change * min(1.0, 1.0 - value if change > 0 else 1.0 + value)


def spaced(name: str) -> str:
    return name.replace("_", " ")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?", '"')) else ".")
