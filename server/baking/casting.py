"""Who can speak a row: the built-in cast, and a show's."""

import hashlib
from importlib.metadata import version
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from server import cues
from server.avatars.registry import BODIES, avatar_named
from server.baking.clips import unasked_clips, without_clips
from server.baking.job import BakeActor
from server.base.written_hashes import file_sha256
from server.library.catalogue import built_in_library
from server.shows.show import Show, check_show
from server.stage.state.world import World
from voice.casting import voice_named
from voice.models import model_files


class Casting(NamedTuple):
    player: BakeActor
    digest: bytes  # changes with whatever would change how it acts or sounds, other than a clip
    unasked_clips: set[str]


class BakeCast:
    def __init__(self, show: Show) -> None:
        check_show(show)
        self.library = show.library or built_in_library()
        own = [cue for cue in show.cues if isinstance(cue, cues.Enter)]
        self._entrances = {body: cues.Enter(actor=body) for body in BODIES}
        self._entrances |= {actor_id(cue.name): cue for cue in own if cue.name}
        self._entrances |= {actor_id(cue.actor): cue for cue in own}
        self._cast: dict[tuple[str, bool], Casting] = {}

    def cast(self, name: str, is_recorded: bool) -> Casting:
        """By id or by display name. A recorded line needs no voice."""
        if (who := actor_id(name)) not in self._entrances:
            advice = (
                f"{suggest(who, self._entrances)} To add one, put [cast.{who}] in a show, and give --show."
            )
            raise UserError(f'There is no actor "{name[:64]}". {advice}')
        if (who, is_recorded) not in self._cast:
            self._cast[who, is_recorded] = self._prepare(self._entrances[who], is_recorded)
        return self._cast[who, is_recorded]

    def _prepare(self, written: cues.Enter, is_recorded: bool) -> Casting:
        """The actor alone at the origin, without the place, seat and props that it has in the show."""
        who = actor_id(written.actor)
        world = World(0, self.library)
        body = written.body or world.own_body(who)
        voice = written.voice or world.own_voice(who, body)
        entrance = replace(written, position=[0.0, 0.0], facing=0.0, body=body, at=None, id=None)
        entrance = replace(entrance, seat=None, left_hand=None, right_hand=None)
        entrance = replace(entrance, voice=None if is_recorded else voice)
        avatar = avatar_named(body)
        player = BakeActor(entrance, b"" if body in BODIES else avatar.vrm, self.library)
        clipless = replace(player, library=without_clips(self.library))
        facts = version("offbook"), clipless, avatar.sha256, None if is_recorded else _voice_facts(voice)
        style = actor_id(written.style) if written.style else world.own_style(who)
        return Casting(player, digest_of(facts), unasked_clips(self.library, style))


def digest_of(data: object) -> bytes:
    return hashlib.sha256(msgspec.msgpack.encode(data, order="deterministic")).digest()


def _voice_facts(name: str) -> object:
    """What the name means today, since installing a model changes that."""
    voice = voice_named(name)
    return voice, [file_sha256(path) for path in model_files(voice.name) if voice.engine == "piper"]
