"""The user's own animation clips."""

from typing import Annotated

from msgspec import Meta

from server.cues.base import ActorCue, Label, Name, Seconds, Share, StageTime, about
from server.cues.tracking import REGIONS

SLOWEST_CLIP, FASTEST_CLIP = 0.1, 4.0

# The regions of a tracker, but for those that a clip cannot have alone.
CLIP_PARTS = {
    name: tuple(
        "face" if zone == "mouth" else zone for zone in zones if zone not in ("gaze", "lids", "brows", "root")
    )
    for name, zones in REGIONS.items()
    if name not in ("eyes", "gaze", "lids", "brows", "mouth", "root")
}

ClipPace = Annotated[float, Meta(ge=SLOWEST_CLIP, le=FASTEST_CLIP)]
ClipParts = Annotated[list[Name], Meta(min_length=1, max_length=20)] | Label
FileName = Annotated[str, Meta(min_length=1, max_length=1000)]


class PlayClip(ActorCue, tag="clip", frozen=True):
    """Plays one of your own animation clips, under the actor's mood. Give either `name` or `file`.

    What is left out is as the library has it, or else as each field says.
    """

    name: Annotated[Name | None, about("A clip in the library.")] = None
    file: Annotated[
        FileName | None,
        about("A BVH, FBX, GLB, glTF, VRMA or take beside the show, or one that was uploaded."),
    ] = None
    loop: Annotated[
        bool | None, about("Go round until it is stopped, or for `seconds`. By default once.")
    ] = None
    mood: Annotated[
        Share | None, about("How far the mood colours it. 0 is the clip exactly. By default 1.")
    ] = None
    pace: Annotated[ClipPace | None, about("Scales its speed. By default 1.")] = None
    mirror: Annotated[bool | None, about("Swap left and right.")] = None
    parts: Annotated[
        ClipParts | None,
        about("The parts of the body, such as `upper_body` or `right_arm+head`. By default all."),
    ] = None
    root_motion: Annotated[bool | None, about("If false, a clip that travels is played on the spot.")] = None
    hold: Annotated[bool, about("Keep its last pose until `release` or `stop`.")] = False
    seconds: Annotated[Seconds | None, about("End after this long, if it has not ended by then.")] = None
    animation: Annotated[Label, about("Which one, in a `file` of several. In a take, which actor.")] = ""
    start: Annotated[StageTime, about("Use the `file` only from this many seconds.")] = 0.0
    end: Annotated[StageTime | None, about("And only up to this many.")] = None
