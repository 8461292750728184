"""Put a body's meshes into an FBX scene, with their skins, blend shapes and materials."""

import numpy as np

from common.arrays import Ints
from server.avatars.gltf_builder import translations
from server.exports.animation.skeleton import Skeleton
from server.exports.bodies.body import SkinnedBody, plain_name
from server.exports.bodies.mesh import Mesh
from server.exports.bodies.surface import Surface, surface_of, with_colours_as_texture
from server.exports.fbx.binary import FbxNode, Long, Value, fields
from server.exports.fbx.scene import CM, ROOT, FbxScene, prop, props

UV_SET = "map1"
SPECULAR = 0.1


def add_body(
    scene: FbxScene, stem: str, body: SkinnedBody, skeleton: Skeleton, bones: list[Long]
) -> list[tuple[str, Long]]:
    """Returns each blend shape's name and channel."""
    channels = []
    material_names = list[str]()
    bound = {bone: translations(CM * place) for bone, place in zip(bones, skeleton.rest, strict=True)}
    for mesh in body.meshes:
        model = scene.model(plain_name(mesh.name, list(skeleton.names)), "Mesh", ROOT)
        bound[model] = np.eye(4)
        surfaces = [with_colours_as_texture(surface_of(body.source, part)) for part in mesh.parts]
        for surface in surfaces:
            # Engines keep materials and textures by name, so each actor's need their own.
            material_names.append(plain_name(f"{stem}_{surface.name}", material_names))
            scene.connect(_material(scene, material_names[-1], surface), model)
        firsts = np.cumsum([0, *(len(part.points) for part in mesh.parts[:-1])])
        geometry = scene.connect(_geometry(scene, mesh, firsts, surfaces), model)
        scene.connect(_skin(scene, mesh, skeleton, bones), geometry)
        if mesh.shape_names:
            shapes = scene.add("Deformer", f"{mesh.name}_shapes", *fields(Version=100), role="BlendShape")
            scene.connect(shapes, geometry)
            channels += [
                (name, scene.connect(_shape(scene, mesh, firsts, name), shapes)) for name in mesh.shape_names
            ]
    poses = [FbxNode("PoseNode", (), fields(Node=node, Matrix=matrix)) for node, matrix in bound.items()]
    about = fields(Type="BindPose", Version=100, NbPoseNodes=len(poses))
    scene.add("Pose", stem, *about, *poses, role="BindPose")
    return channels


def _geometry(scene: FbxScene, mesh: Mesh, firsts: Ints, surfaces: list[Surface]) -> Long:
    corners = np.vstack([part.triangles + first for part, first in zip(mesh.parts, firsts, strict=True)])
    corners = corners.astype("<i4")
    materials = np.repeat(
        np.arange(len(mesh.parts), dtype="<i4"), [len(part.triangles) for part in mesh.parts]
    )
    normals, uvs = np.vstack([part.normals for part in mesh.parts]), np.vstack([s.uvs for s in surfaces])
    elements = [
        _element("Normal", "", "ByVertice", "Direct", Normals=normals),
        _element("UV", UV_SET, "ByPolygonVertex", "IndexToDirect", UV=uvs, UVIndex=corners),
        _element("Material", "", "ByPolygon", "IndexToDirect", Materials=materials),
    ]
    layer = [FbxNode("LayerElement", (), fields(Type=element.name, TypedIndex=0)) for element in elements]
    polygons = corners ^ np.array([0, 0, -1], "<i4")  # each one's last corner is marked
    points = CM * np.vstack([part.points for part in mesh.parts])
    shape = fields(Vertices=points, PolygonVertexIndex=polygons, GeometryVersion=124)
    layers = FbxNode("Layer", [0], [*fields(Version=100), *layer])
    return scene.add("Geometry", mesh.name, *shape, *elements, layers, role="Mesh")


def _element(kind: str, name: str, mapping: str, reference: str, **arrays: Value) -> FbxNode:
    layout = fields(
        Version=101, Name=name, MappingInformationType=mapping, ReferenceInformationType=reference
    )
    return FbxNode(f"LayerElement{kind}", [0], [*layout, *fields(**arrays)])


def _skin(scene: FbxScene, mesh: Mesh, skeleton: Skeleton, bones: list[Long]) -> Long:
    about = fields(Version=101, Link_DeformAcuracy=50.0)
    skin = scene.add("Deformer", f"{mesh.name}_skin", *about, role="Skin")
    pulling = np.vstack([part.skin.bones for part in mesh.parts if part.skin]) + skeleton.hips
    weights = np.vstack([part.skin.weights for part in mesh.parts if part.skin])
    for index, (name, place) in enumerate(zip(skeleton.names, skeleton.rest, strict=True)):
        pulled = (pulling == index) & (weights > 0)
        children = [*fields(Version=100), FbxNode("UserData", ["", ""])]
        if pulled.any():
            children += fields(Indexes=np.nonzero(pulled)[0].astype("<i4"), Weights=weights[pulled])
        children += fields(Transform=translations(-CM * place), TransformLink=translations(CM * place))
        cluster = scene.connect(scene.add("Deformer", name, *children, role="Cluster"), skin)
        scene.connect(bones[index], cluster)
    return skin


def _shape(scene: FbxScene, mesh: Mesh, firsts: Ints, name: str) -> Long:
    pieces = [
        (p.shapes[name], first) for p, first in zip(mesh.parts, firsts, strict=True) if name in p.shapes
    ]
    arrays = fields(
        Version=100,
        Indexes=np.concatenate([shape.vertices + first for shape, first in pieces]).astype("<i4"),
        Vertices=CM * np.vstack([shape.shifts for shape, _ in pieces]),
        Normals=np.vstack([shape.normal_shifts for shape, _ in pieces]),
    )
    animated = props(prop("DeformPercent", "Number", 0.0, flags="A+"))
    weight = fields(Version=100, DeformPercent=0.0, FullWeights=np.array([100.0]))
    channel = scene.add("Deformer", name, animated, *weight, role="BlendShapeChannel")
    scene.connect(scene.add("Geometry", name, *arrays, role="Shape"), channel)
    return channel


def _material(scene: FbxScene, name: str, surface: Surface) -> Long:
    shininess = 100.0 * (1 - surface.roughness) ** 2
    look = props(
        prop("DiffuseColor", "Color", *map(float, surface.colour)),
        prop("DiffuseFactor", "Number", 1.0),
        prop("EmissiveColor", "Color", *map(float, surface.glow)),
        prop("SpecularFactor", "Number", SPECULAR),
        prop("ReflectionFactor", "Number", 0.0),
        *(prop(alias, "Number", shininess) for alias in ("Shininess", "ShininessExponent")),
    )
    material = scene.add("Material", name, *fields(Version=102, ShadingModel="Phong", MultiLayer=0), look)
    if surface.texture:
        if surface.texture not in scene.images:
            file = name + surface.texture.suffix
            held = fields(
                Type="Clip", UseMipMap=0, Filename=file, RelativeFilename=file, Content=surface.texture.data
            )
            scene.images[surface.texture] = file, scene.add("Video", name, *held, role="Clip")
        file, image = scene.images[surface.texture]
        about = [
            *fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\0\x01Texture"),
            props(prop("UVSet", "KString", UV_SET), prop("UseMaterial", "bool", 1)),
            *fields(FileName=file, RelativeFilename=file),
        ]
        texture = scene.connect(scene.add("Texture", name, *about), material, "DiffuseColor")
        scene.connect(image, texture)
        if surface.is_see_through:
            scene.connect(texture, material, "TransparencyFactor")
    return material
