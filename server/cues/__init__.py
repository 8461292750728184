"""Every cue, defined once. HTTP, WebSocket, OSC, cue sheets and shows all come through these."""

from server.cues.actions import *
from server.cues.activities import *
from server.cues.base import *
from server.cues.body import *
from server.cues.cast import *
from server.cues.clips import *
from server.cues.control import *
from server.cues.feelings import *
from server.cues.handling import *
from server.cues.mind import *
from server.cues.postures import *
from server.cues.script import *
from server.cues.speech import *
from server.cues.things import *
from server.cues.tracking import *

AnyCue = (
    Enter | Exit | Wear | Cut | Feel | Mood | Temperament | Calm | Like | Look | Stop | Gain | Pose | Track
    | Walk | Run | Turn | Sit | Stand | Reach | Point | Release | Take | Put | Give | Gesture | Routine | Wait
    | Kneel | Crouch | Lie | Lean | Touch | Open | Close | Throw | Drop | Pour | Strike
    | Condition | PlayClip | Drink | Eat | Operate | Ride | Join | Flee
    | Say | Append | Hush | Listen | Think | TestPattern
    | Autonomy | Event | Story | Mask | Motive | Need | Standard | Senses | Pursue | Nature
    | Mark | Obstacle | Seat | Prop | Remove
    | Record | Panic | Reload | Pause | Resume | Speed | Seek | Loop
    | Go | Hold | Jump
)  # fmt: skip
CUES: dict[str, type[Cue]] = {str(kind.__struct_config__.tag): kind for kind in AnyCue.__args__}
