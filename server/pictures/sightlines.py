"""What a picture of one actor should leave out, so that the actor can be seen."""

import math

import numpy as np

from common.arrays import Floats
from motion.rig.quaternions import inverse, rotate, unit
from server.pictures.studio import Camera, PosedBody, SetPiece

NEAR_M = 2.5
FOREGROUND_M = 1.2  # from the face towards the camera
HELD_M = 0.8  # across the floor from the hips
BODY_SIZE_M = (0.9, 2.2, 0.9)  # generous, since a shoulder or a leaning head also hides a face


def apart_m(one: PosedBody, other: PosedBody) -> float:
    return math.dist(one.pose["hips"][::2], other.pose["hips"][::2])


def may_hold(figure: PosedBody, piece: SetPiece) -> bool:
    return piece.thing.kind == "prop" and math.dist(piece.position[::2], figure.pose["hips"][::2]) < HELD_M


def body_hides(figure: PosedBody, face: Floats, camera: Camera) -> bool:
    feet = figure.pose["hips"] * (1, 0, 1)
    return _crosses_box(face - feet, np.array(camera.position) - feet, BODY_SIZE_M)


def piece_hides(piece: SetPiece, face: Floats, camera: Camera) -> bool:
    """Whether it is in the foreground, too far off to be of use to the actor, or blocks the face."""
    start, end = rotate(inverse(piece.rotation), np.array([face, camera.position]) - piece.position)
    towards_camera = unit(end - start)
    half_size = np.array(piece.thing.size) / 2
    middle = half_size * (0, 1, 0)
    if (middle - start) @ towards_camera - half_size @ np.abs(towards_camera) > FOREGROUND_M:
        return True
    return piece.thing.kind == "obstacle" and _crosses_box(start, end, piece.thing.size)


def _crosses_box(start: Floats, end: Floats, size: tuple[float, float, float]) -> bool:
    """Whether a line meets a box whose base is centred on the origin."""
    faces = np.array(size) * [(-0.5, 0, -0.5), (0.5, 1, 0.5)]
    shares = (faces - start) / np.where(end == start, 1e-12, end - start)
    return bool(max(shares.min(axis=0).max(), 0) <= min(shares.max(axis=0).min(), 1))
