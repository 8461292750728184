"""A server whose actors wear remade bodies, and where their joints are, by code that no client shares."""

import asyncio
from contextlib import contextmanager
from types import SimpleNamespace

import aiohttp
import numpy as np

from benchmarks.kinematics import world_pose
from motion.rig.skeleton import BONES
from tests.acting import cue, held
from tests.avatars import Remade
from tests.server.live.listening import decode_frame, receive
from tests.server.live.serving import serving


@contextmanager
def stage_of(folder, **bodies):
    """Each actor wears a cast member's body, or a file of the given bytes. They are soon far from rest."""
    show = ""
    for place, (actor, body) in enumerate(bodies.items()):
        if not isinstance(body, str):
            (folder / f"{actor}.glb").write_bytes(bytes(body))
        name = body if isinstance(body, str) else f"{actor}.glb"
        show += (
            f'[cast.{actor}]\nbody = "{name}"\nposition = [{2 * place - 3}, 2]\nfacing = {50 * place - 30}\n'
        )
    (folder / "show.toml").write_text(show, encoding="utf-8")
    with serving(folder / "show.toml") as server:
        server.address = f"127.0.0.1:{server.port}"
        for actor in bodies:
            server.cue(
                held("anger", actor), cue("gesture", actor, name="wave"), cue("walk", actor, to=[9, 9])
            )
        server.run_for(0.8)
        yield server


def offsets_of(body):
    """A cast member's, in the order of the wire's bones."""
    file = Remade(body)
    return [file.nodes[file.bones[bone]]["translation"] for bone in BONES]


def now_s(server):
    return server.get("/api/status")["time"]


def truth_of(server, frame, subscribed, actor):
    """The actor's joint `places` and `turns` in stage space and its `face`, by name, in a frame's bytes.

    The frame holds only the `subscribed`. Their order is learnt from the server.
    """

    async def greeting():
        wish = {"actors": ",".join(sorted(subscribed))}
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(server.ws_url, params=wish) as socket,
        ):
            return await receive(socket)

    hello, frame = asyncio.run(greeting()), decode_frame(frame)
    [(offsets, pose)] = [
        (listed["offsets"], pose)
        for listed, pose in zip(hello["actors"], frame.actors, strict=True)
        if listed["id"] == actor
    ]
    poses = {"hips": np.array([pose.hips]), "rotations": np.array([pose.rotations])}
    [places], turns = world_pose(poses, np.array(offsets))
    return SimpleNamespace(
        places=dict(zip(hello["bones"], places, strict=True)),
        turns={bone: turn[0] for bone, turn in zip(hello["bones"], turns, strict=True)},
        face=dict(zip(hello["face"], pose.face, strict=True)),
    )


def worst_mm(found, wanted, bones=None):
    return 1000 * max(np.linalg.norm(np.subtract(found[bone], wanted[bone])) for bone in bones or wanted)
