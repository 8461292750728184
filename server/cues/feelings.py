"""What an actor feels."""

from typing import Annotated

from server.cues.base import ActorCue, Emotion, Label, Name, Share, Signed, about


class Feel(ActorCue, frozen=True):
    """Sets an emotion, which colours all that the actor does.

    The same emotion, target and cause again replaces it. With another target or cause it adds.
    """

    emotion: Annotated[Emotion, about("Everyday words such as `happy`, `sad` and `afraid` work too.")]
    intensity: Annotated[Share, about("How strongly. 0 ends it.")] = 0.7
    hold: Annotated[bool, about("Keep it from fading.")] = False
    target: Annotated[Name | None, about("Whom or what it is about, on stage or not.")] = None
    cause: Annotated[Label, about("What it is because of, such as `his lie`.")] = ""
    overall: Annotated[
        bool, about("As a fader does: set what the emotion comes to over all its targets and causes.")
    ] = False


class Mood(ActorCue, frozen=True):
    """Sets the axes of the mood that are given: at least one."""

    pleasure: Annotated[Signed | None, about("From miserable to delighted.")] = None
    arousal: Annotated[Signed | None, about("From drowsy to excited.")] = None
    dominance: Annotated[Signed | None, about("From cowed to commanding.")] = None
    hold: Annotated[bool, about("Keep them from drifting with the emotions and the temperament.")] = False


class Temperament(ActorCue, frozen=True):
    """Sets the traits that are given, and so the mood that the actor returns to."""

    openness: Annotated[Signed | None, about("From conventional to curious.")] = None
    conscientiousness: Annotated[Signed | None, about("From careless to careful.")] = None
    extraversion: Annotated[Signed | None, about("From reserved to outgoing.")] = None
    agreeableness: Annotated[Signed | None, about("From harsh to warm.")] = None
    neuroticism: Annotated[Signed | None, about("From steady to nervous.")] = None


class Like(ActorCue, frozen=True):
    """Sets how much an actor likes someone or something: how near it stands, and how it takes them."""

    target: Annotated[Name, about("An actor or a thing, on stage or not, or a kind of thing.")]
    value: Annotated[Signed, about("From loathing to love.")]


class Calm(ActorCue, frozen=True):
    """Ends every emotion, hold and mask, and puts the mood back at the temperament."""
