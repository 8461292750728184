"""GLB: each actor in its own body, and the whole scene."""

from dataclasses import replace
from typing import IO

import numpy as np

from motion.rig.quaternions import IDENTITY, without_flips
from server.exports.animation.curves import STEP_LEAD_FRAMES, Curve, spool
from server.exports.animation.keying import Keying
from server.exports.animation.reduction import thin
from server.exports.animation.skeleton import make_skeleton
from server.exports.bodies.body import SkinnedBody, body_of
from server.exports.bodies.things import mesh_of
from server.exports.gltf.actors import add_actor
from server.exports.gltf.document import Gltf, step_frames
from server.exports.gltf.meshes import add_mesh
from server.exports.options import RootMotion
from server.exports.plan import ExportedActor, Plan
from server.exports.sampling import places_in, stretches
from server.takes.reader import ActorTrack, ThingTrack

SCENE_NAME = "whole-scene.glb"  # no actor's stem has a hyphen before a word
ACTORS_SHARE = 0.95  # of the work
STILL = 1e-6  # a thing that moves less than this, in metres or in its quaternion, needs no key


def write_glb(plan: Plan) -> None:
    with spool(plan) as data:
        scene = Gltf(plan, SCENE_NAME, data)
        if not plan.options.reduce_mm:
            scene.expect(plan.frames * sum(_frame_bytes(plan, role) for role in plan.roles))
        for part, role in plan.part(0, ACTORS_SHARE).each(plan.roles):
            _write_actor(part, role, scene)
        for part, track in plan.part(ACTORS_SHARE, 1).each(plan.take.thing_tracks):
            if frames := plan.frames_of(track):
                _add_thing(part, track, frames, scene)
        if scene.roots:
            scene.save()


def _frame_bytes(plan: Plan, role: ExportedActor) -> int:
    skeleton = make_skeleton(plan, role)
    meshes = body_of(plan, role).meshes
    return 4 * (3 * (skeleton.hips + 1) + 4 * len(skeleton.bones) + sum(len(m.shape_names) for m in meshes))


def _write_actor(plan: Plan, role: ExportedActor, scene: Gltf) -> None:
    body = body_of(plan, role)
    in_place = plan.options.root_motion == RootMotion.IN_PLACE
    with spool(plan) as curves, spool(plan) as data:
        keying = _key(plan.part(0, 0.45 if in_place else 0.9), role, body, curves)
        own = Gltf(plan, f"{role.stem}.glb", data)
        add_actor(own, role, body, keying)
        own.save()
        if in_place:  # in the scene they would all stand in one another
            travelling = replace(plan, options=plan.options._replace(root_motion=RootMotion.ROOT))
            keying = _key(travelling.part(0.5, 0.95), role, body, curves)
        _hide_off_stage(
            plan, scene, add_actor(scene, role, body, keying, f"{role.stem}_"), role.tracks, curves
        )


def _key(plan: Plan, role: ExportedActor, body: SkinnedBody, curves: IO[bytes]) -> Keying:
    faces = [mesh.shape_names for mesh in body.meshes if mesh.shape_names]
    keying = Keying(plan, make_skeleton(plan, role), faces, curves, step_frames=step_frames(plan))
    keying.add_all(role)
    return keying


def _add_thing(plan: Plan, track: ThingTrack, frames: range, scene: Gltf) -> None:
    if (look := track.thing._replace(id="")) not in scene.made:
        scene.made[look] = add_mesh(scene, mesh_of(track.thing))
    node = scene.node(None, name=track.thing.id, mesh=scene.made[look])
    with spool(plan) as file:
        step = step_frames(plan)
        curves = {"translation": Curve(file, 3, step), "rotation": Curve(file, 4, step)}
        previous = IDENTITY
        for stretch in stretches(plan, frames):
            places = places_in(plan, track, stretch)
            turns = without_flips(places["rotation"].astype(float), previous)
            previous = turns[-1]
            for curve, values in zip(curves.values(), (places["position"].astype(float), turns), strict=True):
                curve.add(stretch, values, thin(values[:, None], STILL)[:, 0])
        for path, curve in curves.items():
            first = next(curve.values())[0]
            scene.json["nodes"][node][path] = first.tolist()
            if any((values != first).any() for values in curve.values()):
                scene.animate(node, path, curve)
        _hide_off_stage(plan, scene, node, [track], file)


def _hide_off_stage(
    plan: Plan, scene: Gltf, node: int, stays: list[ActorTrack] | list[ThingTrack], file: IO[bytes]
) -> None:
    """By a scale of zero, which is the only way that every reader knows."""
    scales = {0: 0.0}  # from each frame on
    for stay in stays:
        scales[plan.frame_at(stay.first_tick)] = 1.0
        scales[plan.frame_at(stay.end_tick)] = 0.0
    scales.pop(plan.frames, None)
    if not all(scales.values()):
        curve = Curve(file, 3)
        frames = np.array(list(scales)) - STEP_LEAD_FRAMES
        curve.append(frames.clip(0), np.outer(list(scales.values()), np.ones(3)))
        scene.animate(node, "scale", curve, "STEP")
