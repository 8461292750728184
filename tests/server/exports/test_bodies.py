"""Avatars that are not laid out as the cast's are, and the meshes of things."""

import io
import json
import struct
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from motion.rig.glb import Glb
from server.avatars.registry import admit, built_in_avatar
from server.exports.bodies.body import read_body
from server.exports.bodies.surface import surface_of, with_colours_as_texture
from server.exports.bodies.things import mesh_of
from server.exports.errors import ExportError
from server.stage.frame import Thing
from server.stage.set.models import models
from tests.acting import cue, held, piece
from tests.server.exports.outsiders import read_usd, require_usd, through_autodesk
from tests.server.exports.scene import exported
from tests.taking import frames_of, written

HAT = np.array([[0, 0, 0], [0.3, 0, 0], [0, 0.2, 0], [9, 9, 9]], "<f4")  # the last is in no triangle


def odd_avatar():
    """Ada with only three ARKit shapes, a textured hat on a turned node, and a cape with its own skin."""
    vrm = built_in_avatar("ada").vrm
    (size,) = struct.unpack_from("<I", vrm, 12)
    gltf, data = json.loads(vrm[20 : 20 + size]), bytearray(vrm[28 + size :])

    def add(kind, **item):
        gltf.setdefault(kind, []).append(item)
        return len(gltf[kind]) - 1

    def view(content):
        index = add("bufferViews", buffer=0, byteOffset=len(data), byteLength=len(content))
        data.extend(content + bytes(-len(content) % 4))
        return index

    def accessor(rows, kind):
        component = {"f": 5126, "u": 5121}[rows.dtype.kind]
        return add(
            "accessors", bufferView=view(rows.tobytes()), componentType=component, type=kind, count=len(rows)
        )

    kept = {"mouthSmileLeft", "mouthSmileRight", "browInnerUp"}
    names = gltf["meshes"][0]["extras"]["targetNames"]
    names[:] = [f"face.{name.title()}" if name in kept else f"other{n}" for n, name in enumerate(names)]
    del gltf["extensions"]["VRMC_vrm"]["expressions"]["custom"]

    Image.new("RGB", (8, 4), "red").save(picture := io.BytesIO(), "PNG")
    image = add("images", bufferView=view(picture.getvalue()), mimeType="image/png")
    finish = {
        "baseColorTexture": {"index": add("textures", source=image, sampler=add("samplers", wrapS=33071))}
    }
    extensions = {"KHR_materials_unlit": {}, "VRMC_materials_mtoon": {"specVersion": "1.0"}}
    material = add("materials", name="felt / 帽子", pbrMetallicRoughness=finish, extensions=extensions)
    plain = {"POSITION": accessor(HAT, "VEC3"), "TEXCOORD_0": accessor(HAT[:, :2], "VEC2")}
    triangle = {"indices": accessor(np.array([[0], [1], [2]], "u1"), "SCALAR"), "material": material}
    hat = add("meshes", primitives=[{"attributes": plain, **triangle}])
    pin = add(
        "nodes", name="帽子", mesh=hat, translation=[0, 0.3, 0], rotation=[0, 0.6, 0, 0.8], scale=[2, 2, 2]
    )
    gltf["nodes"][5]["children"].append(pin)

    tail = add("nodes", name="tail", translation=[0, 0, -0.3])
    gltf["nodes"][3]["children"].append(tail)
    joints, weights = (
        np.tile(np.array([0, 1, 0, 0], "u1"), (4, 1)),
        np.tile(np.float32([0.5, 0.5, 0, 0]), (4, 1)),
    )
    pulled = {**plain, "JOINTS_0": accessor(joints, "VEC4"), "WEIGHTS_0": accessor(weights, "VEC4")}
    cape = add("meshes", primitives=[{"attributes": pulled, **triangle}])
    binds = np.tile(np.eye(4, dtype="<f4"), (2, 1, 1))
    binds[1, 3, 2] = -0.3
    skin = add("skins", joints=[tail, 3], inverseBindMatrices=accessor(binds, "MAT4"))
    gltf["scenes"][0]["nodes"].append(add("nodes", name="Body", mesh=cape, skin=skin))

    gltf["buffers"] = [{"byteLength": len(data)}]
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


def take_with_avatar(path, vrm):
    frames = frames_of(cue("enter", position=[1, 2], facing=40), held("joy"), seconds=1.1)
    [member] = frames[0].cast.members
    cast = frames[0].cast._replace(members=(member._replace(avatar=replace(member.avatar, vrm=vrm)),))
    return written(path, [frame._replace(cast=cast) for frame in frames])


@pytest.mark.slow
def test_an_odd_avatar_comes_out_whole_in_every_format(tmp_path, node, python):
    require_usd()
    (tmp_path / "odd.vrm").write_bytes(odd_avatar())
    avatar = admit("odd.vrm", odd_avatar())
    (tmp_path / "normalised.vrm").write_bytes(avatar.vrm)
    assert node("validate", tmp_path / "normalised.vrm") == []
    entrance = cue("enter", body=avatar.name, position=[1, 2], facing=40)
    take = written(tmp_path / "odd.take", frames_of(entrance, held("joy"), seconds=1.1))
    exported(take, tmp_path, "glb fbx usd vrma", fps="30")
    assert node("validate", tmp_path / "ada.glb") == []
    assert (8, 4) in [Image.open(path).size for path in tmp_path.glob("ada-texture-*.png")]

    posed = {"times": [1], "skin": True}
    [own] = node("vrma", tmp_path / "ada.vrma", avatar=str(tmp_path / "odd.vrm"), **posed)
    readings = [python("blender", tmp_path / name, fps=30, **posed)[0] for name in ("ada.glb", "ada.fbx")]
    assert all([8, 4] in moment["textures"] for moment in readings)
    readings += node("gltf", through_autodesk(tmp_path / "ada.fbx", 30), **posed)
    readings += read_usd(tmp_path / "ada.usdc", **posed)
    body = KDTree(own["skin"])
    apart = [index for index, near in enumerate(body.query(own["skin"], 2)[0]) if near[1] > 0.1]
    assert len(apart) >= 5, "The corners of the hat and the cape."
    for moment in readings:
        assert KDTree(moment["skin"]).query(body.data[apart])[0].max() < 1e-4
        assert body.query(moment["skin"])[0].max() < 0.02
        assert moment["face"]["jawOpen"] > 0.1  # made from its presets
        assert moment["face"]["mouthSmileLeft"] > 0.3


def test_a_damaged_avatar_is_explained(tmp_path):
    take = take_with_avatar(tmp_path / "bad.take", built_in_avatar("ada").vrm[:1_000_000])
    with pytest.raises(ExportError, match='avatar of "ada" cannot be read'):
        exported(take, tmp_path / "out", "glb")
    assert len(exported(take, tmp_path / "out", "bvh vrma").paths) == 2


def colours_of(surface):
    pixels = np.asarray(Image.open(io.BytesIO(surface.texture.data)))[::-1] / 255
    columns, rows = (surface.uvs * len(pixels)).astype(int).T
    return pixels[rows, columns]


def test_vertex_colours_survive_as_a_texture():
    """As Ada has them in older takes."""
    body = read_body(built_in_avatar("ada").vrm)
    for textured in (part for mesh in body.meshes for part in mesh.parts):
        colours = colours_of(surface_of(body.source, textured)) ** 2.2
        part = textured._replace(material={}, uvs=(), colours=colours)
        surface = with_colours_as_texture(surface_of(body.source, part))
        errors = abs(colours_of(surface) - colours ** (1 / 2.2))
        assert np.median(errors) < 0.035 and errors.max() < 0.1


@pytest.mark.parametrize(
    "shape", ["box", "table", "stool", "cup", "bottle", "ball", "book", "new", *models()]
)
@pytest.mark.parametrize("size", [(0.05, 0.3, 0.2), (1.2, 0.04, 0.7)])
def test_a_thing_fills_its_size_and_faces_outward(shape, size):
    parts = mesh_of(Thing("it", "prop", shape, size)).parts
    points = np.vstack([part.points for part in parts])
    assert points.min(axis=0) == pytest.approx(np.multiply(size, (-0.5, 0, -0.5)), abs=1e-9)
    assert points.max(axis=0) == pytest.approx(np.multiply(size, (0.5, 1, 0.5)), abs=1e-9)
    volume = sum(np.linalg.det(part.points[part.triangles]).sum() / 6 for part in parts)
    assert 0 < volume <= np.prod(size) + 1e-9


def test_a_door_swings_in_a_take_and_in_the_whole_scene(tmp_path, node):
    door = piece("obstacle", "door", shape="door", position=[0, 1.2], facing=180)
    frames = frames_of(door, cue("enter"), cue("open", thing="door"), seconds=7)
    exported(written(tmp_path / "door.take", frames), tmp_path, "glb", fps="30")
    assert node("validate", tmp_path / "whole-scene.glb") == []
    glb = Glb((tmp_path / "whole-scene.glb").read_bytes())
    leaf, [animation] = [it.get("name") for it in glb.nodes].index("door__leaf"), glb.json["animations"]
    channel = next(it for it in animation["channels"] if it["target"] == {"node": leaf, "path": "rotation"})
    first, *_, last = Rotation.from_quat(glb.array(animation["samplers"][channel["sampler"]]["output"]))
    assert np.degrees((first.inv() * last).magnitude()) == pytest.approx(85, abs=1)


def test_a_mark_faces_up():
    [part] = mesh_of(Thing("door", "mark", "arrow", (0.4, 0, 0.4))).parts
    assert part.normals[:, 1] == pytest.approx(1)
