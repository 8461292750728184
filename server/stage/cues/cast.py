"""Who is on stage."""

from msgspec import Struct

from server.stage.cues.base import ActorCue, Degrees, Label, Name, Place, Signed


class Traits(Struct, frozen=True, omit_defaults=True):
    openness: Signed | None = None
    conscientiousness: Signed | None = None
    extraversion: Signed | None = None
    agreeableness: Signed | None = None
    neuroticism: Signed | None = None


class Enter(ActorCue, frozen=True):
    position: Place | None = None
    facing: Degrees | Place | None = None
    name: Name | None = None
    body: Name | None = None
    temperament: Traits = Traits()
    style: Name | None = None
    voice: Label | None = None
    language: Name | None = None


class Exit(ActorCue, frozen=True):
    pass


class Wear(ActorCue, frozen=True):
    body: Name


class Cut(ActorCue, frozen=True):
    position: Place | None = None
    facing: Degrees | Place | None = None
