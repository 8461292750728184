"""A part's material, cut down to what FBX and USD show in every program."""

import struct
import zlib
from typing import NamedTuple

import numpy as np

from common.arrays import Floats
from motion.rig.glb import Glb, Image
from server.exports.bodies.mesh import Submesh

RAMP_PIXELS = 128


class Surface(NamedTuple):
    name: str
    colour: list[float]  # linear; a texture takes its place
    glow: list[float]
    roughness: float
    is_see_through: bool  # where its texture is
    texture: Image | None
    uvs: Floats  # from the bottom left
    colours: Floats | None  # of the vertices, if it has those and no texture


def surface_of(source: Glb, part: Submesh) -> Surface:
    physical = part.material.get("pbrMetallicRoughness", {})
    colour = physical.get("baseColorFactor", [1.0] * 4)[:3]
    base = physical.get("baseColorTexture")
    texture = None
    uvs = np.zeros((len(part.points), 2))
    if base and base.get("texCoord", 0) < len(part.uvs):
        texture = source.image(base["index"])
        uvs = part.uvs[base.get("texCoord", 0)].astype(float)
    is_see_through = texture is not None and part.material.get("alphaMode", "OPAQUE") != "OPAQUE"
    colours = part.colours[:, :3] * colour if texture is None and part.colours is not None else None
    # Without its texture, a glow would light the whole part.
    glow = [0.0] * 3 if "emissiveTexture" in part.material else part.material.get("emissiveFactor", [0.0] * 3)
    name, roughness = part.material.get("name", "material"), physical.get("roughnessFactor", 1.0)
    return Surface(name, colour, glow, roughness, is_see_through, texture, uvs * (1, -1) + (0, 1), colours)


def with_colours_as_texture(surface: Surface) -> Surface:
    """For FBX, whose materials ignore vertex colours.

    One part's colours lie near a plane: a hue or two, shaded. The texture is that plane, and a vertex's UV is
    its place in it, so colours blend across a triangle as they did and no vertex need be split.
    """
    if (colours := surface.colours) is None:
        return surface
    mean = colours.mean(axis=0)
    plane = np.linalg.eigh((colours - mean).T @ (colours - mean)).eigenvectors[:, 1:]
    places = (colours - mean) @ plane
    low = places.min(axis=0)
    span = np.ptp(places, axis=0).clip(1e-6)
    steps = np.linspace(0, 1, RAMP_PIXELS)
    linear = (mean + (low + span * np.stack(np.meshgrid(steps, steps), axis=-1)) @ plane.T).clip(0, 1)
    srgb = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    uvs = ((places - low) / span * (RAMP_PIXELS - 1) + 0.5) / RAMP_PIXELS
    return surface._replace(colour=[1.0] * 3, texture=_png(srgb[::-1]), uvs=uvs, colours=None)


def _png(pixels: Floats) -> Image:
    """Pillow is only an extra."""
    height, width, _ = pixels.shape
    rows = np.pad(np.rint(255 * pixels).astype(np.uint8).reshape(height, -1), ((0, 0), (1, 0)))  # unfiltered
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)  # 8-bit RGB
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    framed = ((len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks)
    return Image(b"\x89PNG\r\n\x1a\n" + b"".join(framed), "image/png")
