"""What an actor feels."""

from server.stage.cues.base import ActorCue, Label, Name, Share, Signed


class Feel(ActorCue, frozen=True):
    emotion: Name
    intensity: Share = 0.7
    hold: bool = False
    target: Name | None = None
    cause: Label = ""


class Mood(ActorCue, frozen=True):
    pleasure: Signed | None = None
    arousal: Signed | None = None
    dominance: Signed | None = None
    hold: bool = False


class Temperament(ActorCue, frozen=True):
    openness: Signed | None = None
    conscientiousness: Signed | None = None
    extraversion: Signed | None = None
    agreeableness: Signed | None = None
    neuroticism: Signed | None = None


class Like(ActorCue, frozen=True):
    target: Name
    value: Signed


class Calm(ActorCue, frozen=True):
    pass
