"""A screenplay as it was understood: who is in it, and what each says and does. All of it is plain data.

`play_from` in `interpreting/reader.py` makes one. Lines are those of the file, counted from 1. Actors and
things are named by their ids. The audience is at +Z.
"""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from server import cues

ID_PREFIX = "script."  # of the `id` of each cue that the director waits for
PLAIN_ACT = "tell"


DOOR = "door"  # the mark, in every set, at which actors come and go

Verb = Literal[
    "enter",  # comes on at DOOR. `target`, if any, is where to go then
    "exit",  # goes to DOOR, and off
    "walk",  # to `target`. With none, paces a little
    "run",  # likewise
    "step_back",  # from `target`, or with none from whoever is nearest
    "sit",  # on the seat `target`
    "stand",
    "turn",  # to `target`
    "turn_away",  # from `target`, or with none from the others
    "look",  # at `target`
    "look_away",
    "point",  # at `target`
    "touch",  # `target`, briefly
    "take",  # `prop`
    "put",  # `prop` down, on `target` if there is one
    "give",  # `prop` to `target`
    "drink",  # from `prop`
    "eat",  # `prop`
    "gesture",  # the library's `name`
    "think",
    "feel",  # the emotion `name` at `amount`, about `target` if there is one
    "mask",  # hides the emotion `name`, or with none all, behind the emotion `target` if there is one
    "event",  # the library's event `name`, done to `target`, which its witnesses appraise
    "pause",  # everyone waits `amount` seconds. `who` is empty
]
Presence = Literal["on_stage", "off_screen", "voice_over"]
LineKind = Literal["heading", "action", "character", "parenthetical", "dialogue", "transition", "note"]
SetPiece = cues.Mark | cues.Obstacle | cues.Seat | cues.Prop


class Move(Struct, frozen=True, tag="move", tag_field="beat", omit_defaults=True):
    line: int
    who: str
    verb: Verb
    target: str = ""
    prop: str = ""
    name: str = ""
    amount: float = 0.0
    together: bool = False  # it starts with the move before it, as in "Ada and Theo sit"
    word: int = 0  # within a speech, how many of its words come first
    beat = "move"  # for `msgspec.convert`, which reads the tag as an attribute


class ScriptedMask(Struct, frozen=True, omit_defaults=True):
    """As the `mask` cue has it. An empty `emotion` hides all, and an empty `behind` shows nothing."""

    emotion: str = ""
    behind: str = ""


class Speech(Struct, frozen=True, tag="speech", tag_field="beat", omit_defaults=True):
    number: int  # from 1, over the whole play
    line: int  # of the speaker's name
    speaker: str
    text: str  # for the `say` cue, with its markup
    words: str  # just what is spoken
    to: str = ""  # empty for nobody, or for everyone
    act: str = ""  # an event of the library
    topic: str = ""
    feeling: str = ""  # an emotion
    intensity: float = 0.0
    written_feeling: bool = False  # the writer asked for it. If not, the words only suggest it
    mask: ScriptedMask | None = None
    presence: Presence = "on_stage"  # any other speaker is heard and not seen, unless already on stage
    dual: bool = False  # spoken at the same time as the speech before
    cuts_in: bool = False  # it interrupts the speech before
    aside: bool = False  # to oneself, or to the audience: the others are not meant to hear
    pace: float = 1.0  # "slowly" is below 1
    size: float = 1.0  # "whispering" is below 1, and "shouting" above
    moves: tuple[Move, ...] = ()  # made while speaking
    notes: tuple[str, ...] = ()  # those of the writer's [[notes]] on it that are in the notes' shorthand
    beat = "speech"


Beat = Speech | Move


class Character(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    body: str
    voice: str
    style: str
    entrance: cues.Enter  # with those, and all else that a show's cast says of them


class Scene(Struct, frozen=True, omit_defaults=True):
    heading: str  # empty for what comes before any heading
    line: int
    story: cues.Story
    set: tuple[SetPiece, ...]  # all of it, a show's included, with props after what they rest on
    present: tuple[str, ...]  # who is on stage as it opens
    beats: tuple[Beat, ...]
    seated: dict[str, str] = {}  # of those present, who is already on which seat
    holding: dict[str, tuple[str, ...]] = {}  # the props with which each is found, or first enters


class Remark(Struct, frozen=True):
    """Words of the script that are not performed."""

    line: int
    text: str
    why: str


class ScriptLine(Struct, frozen=True, omit_defaults=True):
    """A line as it was written, for showing the script."""

    line: int
    kind: LineKind
    text: str
    speaker: str | None = None
    number: int | None = None  # of the speech that it is part of


class Play(Struct, frozen=True, omit_defaults=True):
    title: str
    characters: tuple[Character, ...]
    scenes: tuple[Scene, ...]
    # What the characters bring with them, for once they are on stage: likings, motives, masks, and past
    # events, each with its witnesses. A show's come first.
    backstory: tuple[cues.AnyCue, ...] = ()
    not_understood: tuple[Remark, ...] = ()  # these look like directions
    description: tuple[Remark, ...] = ()  # these ask nothing of an actor
    lines: tuple[ScriptLine, ...] = ()

    def speeches(self) -> Iterator[Speech]:
        return (beat for scene in self.scenes for beat in scene.beats if isinstance(beat, Speech))
