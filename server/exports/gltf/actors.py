"""Put actors into a glTF file."""

from server.avatars.gltf_builder import translations
from server.exports.animation.keying import Keying
from server.exports.bodies.body import SkinnedBody
from server.exports.gltf.document import Gltf
from server.exports.gltf.meshes import add_mesh
from server.exports.plan import ExportedActor


def add_bones(gltf: Gltf, keying: Keying, parent: int | None, bones: list[int]) -> dict[int, int]:
    """Some of a skeleton's bones, with their curves. Returns the node of each."""
    skeleton = keying.skeleton
    nodes = dict[int, int]()
    for bone in bones:
        above = nodes.get(skeleton.parents[bone], parent)
        nodes[bone] = gltf.node(above, name=skeleton.names[bone], translation=skeleton.offsets[bone].tolist())
        if bone <= skeleton.hips:
            gltf.animate(nodes[bone], "translation", keying.shifts[bone])
        gltf.animate(nodes[bone], "rotation", keying.turns[bone])
    return nodes


def add_actor(gltf: Gltf, role: ExportedActor, body: SkinnedBody, keying: Keying, prefix: str = "") -> int:
    """Returns the node that holds its skeleton. `prefix` goes before the names of its meshes."""
    skeleton = keying.skeleton
    holder = gltf.node(None, name=role.stem)
    joints = list(add_bones(gltf, keying, holder, list(range(len(skeleton.bones)))).values())
    binds = gltf.accessor(translations(-skeleton.rest).astype("<f4").reshape(-1, 16))
    skin = gltf.add("skins", {"name": role.stem, "joints": joints, "inverseBindMatrices": binds})
    if (avatar := role.tracks[0].avatar) not in gltf.made:
        gltf.made[avatar] = [add_mesh(gltf, mesh, body.source, skeleton.hips) for mesh in body.meshes]
        _credit(gltf, body)
    faces = iter(keying.faces)
    for mesh, index in zip(body.meshes, gltf.made[avatar], strict=True):
        node = gltf.node(None, name=prefix + mesh.name, mesh=index, skin=skin)
        if mesh.shape_names:
            gltf.animate(node, "weights", next(faces))
    return holder


def _credit(gltf: Gltf, body: SkinnedBody) -> None:
    asset = gltf.json["asset"]
    authors = ", ".join(body.source.vrm.get("meta", {}).get("authors", ()))
    credit = body.source.json["asset"].get("copyright", authors)
    if credit not in asset.get("copyright", ""):
        asset["copyright"] = f"{asset.get('copyright', '')}\n{credit}".strip()
