"""The avatars and clips that a hosted stage's saved shows name. They go to where a user's shows look."""

import asyncio
import hashlib
from pathlib import Path

from common.names import actor_id
from server.avatars.registry import BODIES, avatar_named, body_names, kept_path
from server.base.files import UPLOADED, keep_upload
from server.clips.carrying import kept_clip_path
from server.clips.finding import id_for
from server.clips.format import SUFFIX as CLIP_SUFFIX
from server.clips.registry import held_clips
from server.cluster.bus import Bus, download


async def send_uploaded(bus: Bus, opening: str) -> None:
    """Those of this stage's that `keep` has written on this worker."""
    sent = await bus.show_names()
    avatars = (avatar_named(name) for name in body_names() if name not in BODIES)
    held = {kept_path(avatar.name, avatar.sha256): avatar.vrm for avatar in avatars}
    held |= {kept_clip_path(clip.id): clip.data for clip in held_clips()}
    for path in await asyncio.to_thread(lambda: list(filter(Path.exists, held))):
        if (kept_as := f"{opening}/{UPLOADED}/{path.name}") not in sent:
            await bus.shows.put(kept_as, held[path])


async def fetch_uploaded(bus: Bus, opening: str) -> list[Path]:
    """Gives the files that are new here."""
    new = []
    prefix = f"{opening}/{UPLOADED}/"
    for kept_as in await bus.show_names():
        if kept_as.startswith(prefix):
            name = kept_as.removeprefix(prefix).partition(".")[0]
            data = await download(bus.shows, kept_as)
            if kept_as.endswith(CLIP_SUFFIX):
                path = kept_clip_path(id_for(name, data))
            else:
                path = kept_path(actor_id(name), hashlib.sha256(data).hexdigest())
            if not path.exists():
                keep_upload(path, data)
                new.append(path)
    return new
