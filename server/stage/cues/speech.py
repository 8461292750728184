"""Speaking, listening and thinking."""

from typing import Annotated

from msgspec import Meta

from server.stage.cues.base import ActorCue, Audio, Label, Name, Seconds, Text, Timings


class Say(ActorCue, frozen=True):
    text: Text = ""
    to: Name | None = None
    voice: Label | None = None
    language: Name | None = None
    interrupt: bool = True
    gestures: bool = True
    open: bool = False
    audio: Audio = b""
    pcm_rate: Annotated[int, Meta(ge=8000, le=192_000)] | None = None
    timings: Timings = ()


class Append(ActorCue, frozen=True):
    text: Text = ""
    end: bool = False
    line: Label | int | None = None
    audio: Audio = b""
    timings: Timings = ()


class Hush(ActorCue, frozen=True):
    line: Label | int | None = None


class Listen(ActorCue, frozen=True):
    to: Name | None = None
    seconds: Seconds | None = None


class Think(ActorCue, frozen=True):
    seconds: Seconds | None = None
