"""Every cue, defined once. HTTP, WebSocket, OSC, cue sheets and shows all come through these."""

from server.stage.cues.actions import *
from server.stage.cues.activities import *
from server.stage.cues.base import *
from server.stage.cues.body import *
from server.stage.cues.cast import *
from server.stage.cues.control import *
from server.stage.cues.feelings import *
from server.stage.cues.mind import *
from server.stage.cues.script import *
from server.stage.cues.speech import *
from server.stage.cues.things import *
from server.stage.cues.tracking import *

AnyCue = (
    Enter | Exit | Wear | Cut | Feel | Mood | Temperament | Calm | Like | Look | Stop | Gain | Pose | Track
    | Walk | Run | Turn | Sit | Stand | Reach | Point | Release | Take | Put | Give | Gesture | Routine | Wait
    | Drink | Eat | Operate | Ride | Join | Flee
    | Say | Append | Hush | Listen | Think | TestPattern
    | Autonomy | Event | Story | Mask | Motive | Need | Standard | Senses | Pursue | Nature
    | Mark | Obstacle | Seat | Prop | Remove
    | Record | Panic | Reload | Pause | Resume | Speed | Seek | Loop
    | Go | Hold | Jump
)  # fmt: skip
CUES: dict[str, type[Cue]] = {str(kind.__struct_config__.tag): kind for kind in AnyCue.__args__}
