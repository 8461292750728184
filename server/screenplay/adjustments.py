"""What notes can change in a performance. All of it is plain data.

Nothing of a speech's adjustments is read before its `script.beat` event, so they change no earlier frame.
"""

from msgspec import Struct

from server import cues
from server.screenplay.play import Move, ScriptedMask
from server.stage.state.taste import Taste


class Adjustment(Struct, frozen=True, omit_defaults=True):
    """For one actor, the speaker or a listener, during one speech. A default leaves it to the rehearsal."""

    size: float = 1.0  # of the gestures, the face and the voice, from 0.25 to 2
    pace: float = 1.0  # of the words, from 0.5 to 2
    wait_s: float = 0.0  # more silence before the speech. Below 0, it comes sooner
    look_at: str = ""  # an actor or a thing, steadily
    look_away: bool = False
    feeling: str = ""  # an emotion, in place of the script's. "neutral" is none
    intensity: float = 0.7
    distance: float = 1.0  # scales the distance that it keeps from the other
    gestures: tuple[str, ...] = ()  # of the library
    still: bool = False  # no gestures but those, and no moves of its own
    moves: tuple[Move, ...] = ()  # made as the speech is prepared
    to: str = ""  # who is addressed, in place of the script's
    # These outlast the speech.
    mask: ScriptedMask | None = None
    unmask: bool = False
    beliefs: tuple[cues.Event, ...] = ()  # this actor alone is told of them, just before


Adjustments = dict[int, dict[str, Adjustment]]  # by the speech's number, then by actor
Tastes = dict[str, Taste]  # by actor
