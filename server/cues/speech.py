"""Speaking, listening and thinking."""

from typing import Annotated

from msgspec import Meta

from server.cues.base import (
    FASTEST_PACE,
    LARGEST_LINE,
    SLOWEST_PACE,
    SMALLEST_LINE,
    ActorCue,
    Audio,
    Label,
    Name,
    Seconds,
    Text,
    Timings,
    about,
)

_Rate = Annotated[int, Meta(ge=8000, le=192_000)]
_Pace = Annotated[float, Meta(ge=SLOWEST_PACE, le=FASTEST_PACE)]
_Size = Annotated[float, Meta(ge=SMALLEST_LINE, le=LARGEST_LINE)]
_Timings = Annotated[Timings, about("When each `word` or `phoneme` of `audio` has its `start` and `end`.")]
_Span = Annotated[
    Seconds | None,
    about("With none the cue is done at once, and lasts until `listen`, `think`, `stop` or the next line."),
]


class Say(ActorCue, frozen=True):
    """Speaks a line, with lips, breath, head, hands and eyes, and a listener who reacts."""

    text: Annotated[
        Text, about("The words. They may hold `*stress*`, and `[sad]`, `[pause]`, `[shrug]` and the like.")
    ] = ""
    to: Annotated[Name | None, about("By default whoever the actor is attending to.")] = None
    voice: Annotated[Label | None, about("By default that of `enter`.")] = None
    language: Annotated[Name | None, about("By default that of `enter`.")] = None
    interrupt: Annotated[bool, about("Replace the line being spoken. If false, wait for it.")] = True
    gestures: Annotated[bool, about("If false, only the gestures that the text asks for.")] = True
    open: Annotated[bool, about("More will come by `append`.")] = False
    audio: Annotated[Audio, about("Your own recording, of which `text` is the transcript.")] = b""
    pcm_rate: Annotated[_Rate | None, about("`audio` is bare 16-bit mono samples at this rate.")] = None
    timings: _Timings = ()
    act: Annotated[Name | None, about("What the line does, such as `insult`. Its hearers appraise that.")] = (
        None
    )
    topic: Annotated[Name | None, about("What the act is about, such as the thing admired.")] = None
    pace: Annotated[_Pace, about("Scales the speed of the words, but not of your own `audio`.")] = 1.0
    size: Annotated[_Size, about("Scales its gestures, and the loudness of the words.")] = 1.0


class Append(ActorCue, frozen=True):
    """Adds to an open line. Chunks may be cut anywhere, and each sentence is spoken once it is whole."""

    text: Annotated[Text, about("More words.")] = ""
    end: Annotated[bool, about("This is the last chunk.")] = False
    line: Annotated[Label | int | None, about("The `id` of its `say`, or its `utterance`.")] = None
    audio: Annotated[Audio, about("More sound: a whole file, or samples if the line has `pcm_rate`.")] = b""
    timings: _Timings = ()


class Hush(ActorCue, frozen=True):
    """Cancels all lines that are being spoken or wait their turn."""

    line: Annotated[
        Label | int | None, about("Only the line with this `id` or `utterance`, even if it is still to come.")
    ] = None


class Listen(ActorCue, frozen=True):
    """Attends and nods."""

    to: Annotated[Name | None, about("By default whoever speaks, or a user who is not on stage.")] = None
    seconds: _Span = None


class Think(ActorCue, frozen=True):
    """Looks away and ponders, and after a while puts a hand to the chin."""

    seconds: _Span = None
