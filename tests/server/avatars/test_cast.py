"""The four built-in bodies, as programs that ignore vertex colours see them."""

import io

import numpy as np
import pytest
from PIL import Image

from motion.rig.glb import Glb
from server.avatars.registry import BODIES, built_in_avatar

TOPS = {"ada": (199, 154, 72), "kofi": (75, 151, 142), "mei": (190, 107, 99), "theo": (66, 82, 141)}


def colours_by_material(body):
    """The mean at its vertices, in sRGB."""
    glb, colours = Glb(built_in_avatar(body).vrm), {}
    for part in (part for mesh in glb.json["meshes"] for part in mesh["primitives"]):
        material = glb.json["materials"][part["material"]]
        finish = material["pbrMetallicRoughness"]
        assert "COLOR_0" not in part["attributes"] and "baseColorFactor" not in finish, (
            "It would be tinted twice."
        )
        pixels = np.asarray(Image.open(io.BytesIO(glb.image(finish["baseColorTexture"]["index"]).data)))
        columns, rows = (glb.array(part["attributes"]["TEXCOORD_0"]) * len(pixels)).astype(int).T
        colours[material["name"]] = pixels[rows, columns].mean(axis=0)
    return colours


@pytest.mark.parametrize("body", BODIES)
def test_the_cast_have_their_colours_in_textures(body):
    colours = colours_by_material(body)
    assert colours["top"] == pytest.approx(TOPS[body], abs=3)
    red, green, blue = colours["skin"]
    assert red > green > blue and colours["lashes"].max() < 60 and colours["glint"].min() > 250
