"""The avatars that a hosted stage's saved shows name. They go to the folder where a user's shows look."""

import asyncio
import hashlib
from pathlib import Path

from common.names import actor_id
from server.avatars.registry import BODIES, avatar_named, body_names, kept_path
from server.base.drafts import drafted
from server.base.files import UPLOADED
from server.cluster.bus import Bus, download


async def send_uploaded(bus: Bus, opening: str) -> None:
    """Those of this stage's that `keep` has written on this worker."""
    sent = await bus.show_names()
    for avatar in (avatar_named(name) for name in body_names() if name not in BODIES):
        path = kept_path(avatar.name, avatar.sha256)
        if (kept_as := f"{opening}/{UPLOADED}/{path.name}") not in sent and await asyncio.to_thread(
            path.exists
        ):
            await bus.shows.put(kept_as, avatar.vrm)


async def fetch_uploaded(bus: Bus, opening: str) -> list[Path]:
    """Gives the files that are new here."""
    new = []
    prefix = f"{opening}/{UPLOADED}/"
    for kept_as in await bus.show_names():
        if kept_as.startswith(prefix):
            name = kept_as.removeprefix(prefix).partition(".")[0]
            vrm = await download(bus.shows, kept_as)
            if not (path := kept_path(actor_id(name), hashlib.sha256(vrm).hexdigest())).exists():
                with drafted(path) as draft:
                    draft.write_bytes(vrm)
                new.append(path)
    return new
