"""How a clip is to be played, from its cue and its place in the library."""

import random

from msgspec.structs import replace

from common.names import actor_id
from motion.api import Body, clips
from server import cues
from server.cues.clip_parsing import parse_parts
from server.library.catalogue import Library
from server.library.clips import ClipDefinition
from server.library.styles import Style

CUES_OWN = ("loop", "mood", "pace", "mirror", "parts", "root_motion")


def definition_for(cue: cues.PlayClip, library: Library) -> ClipDefinition:
    written = ClipDefinition(cue.file) if cue.file else library.clip[actor_id(cue.name or "")]
    return replace(written, **cues.given(cue, CUES_OWN))


def playback_of(clip: ClipDefinition, hold: bool = False) -> clips.Playback:
    parts = {part for region in parse_parts(clip.parts) for part in cues.CLIP_PARTS[region]}
    loop = clip.loop and not hold
    return clips.Playback(clip.stored, parts, loop, hold, clip.mirror, clip.pace, clip.mood, clip.root_motion)


def set_idle(body: Body, style: Style, library: Library, key: int) -> None:
    """Each actor begins at its own point, so that a crowd with one idle does not move as one."""
    if not style.idle:
        return clips.set_idle(body, None)
    playback = playback_of(library.clip[actor_id(style.idle)])
    start_s = random.Random(key).random() * playback.clip.facts.seconds
    clips.set_idle(body, playback._replace(start_s=start_s))
