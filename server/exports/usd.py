"""UsdSkel: each actor's skeleton, skinned body and animation, in metres with Y up."""

import numpy as np
from pxr import Sdf, Tf, Usd, UsdGeom, UsdShade, UsdSkel, Vt

from common.arrays import Floats
from motion.rig.glb import Image
from server.avatars.gltf_builder import translations
from server.exports.animation.curves import step_keys
from server.exports.animation.face import face_weights
from server.exports.animation.motion import motions
from server.exports.animation.skeleton import Skeleton, make_skeleton
from server.exports.bodies.body import body_of, plain_name
from server.exports.bodies.mesh import Submesh
from server.exports.bodies.surface import Surface, surface_of
from server.exports.errors import ExportError
from server.exports.plan import ExportedActor, Plan

SAVE_EVERY_FRAMES = 10_000  # a layer keeps its samples in memory until it is saved
Types = Sdf.ValueTypeNames


def write_usd(plan: Plan) -> None:
    for part, role in plan.each(plan.roles):
        try:
            _write(part, role)
        except Tf.ErrorException as error:  # such as a full disk
            raise ExportError(f"{role.stem}.usdc cannot be written. {error.args[0].commentary}") from None


def _write(plan: Plan, role: ExportedActor) -> None:
    skeleton = make_skeleton(plan, role)
    body = body_of(plan, role)
    stage = Usd.Stage.CreateNew(str(plan.folder / f"{role.stem}.usdc"))
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
    UsdGeom.SetStageMetersPerUnit(stage, UsdGeom.LinearUnits.meters)
    stage.SetFramesPerSecond(float(plan.fps))
    stage.SetTimeCodesPerSecond(float(plan.fps))
    stage.SetStartTimeCode(plan.clock.first_frame)
    stage.SetEndTimeCode(plan.clock.first_frame + plan.frames - 1)
    root = UsdSkel.Root.Define(stage, f"/{plain_name(role.stem, [])}")
    stage.SetDefaultPrim(root.GetPrim())
    bones, animation = _add_skeleton(root, skeleton)

    names = ["Skeleton", "Looks"]
    textures = dict[Image, str]()
    looks = UsdGeom.Scope.Define(stage, root.GetPath().AppendChild("Looks"))
    for mesh in body.meshes:
        for part in mesh.parts:
            surface = surface_of(body.source, part)
            names.append(name := plain_name(f"{mesh.name}_{surface.name}", names))
            if surface.texture and surface.texture not in textures:
                textures[surface.texture] = f"{role.stem}-texture-{len(textures) + 1}{surface.texture.suffix}"
                (plan.folder / textures[surface.texture]).write_bytes(surface.texture.data)
            shape = _add_mesh(UsdGeom.Mesh.Define(stage, root.GetPath().AppendChild(name)), part, surface)
            _bind(shape, part, bones, skeleton.hips)
            material = UsdShade.Material.Define(stage, looks.GetPath().AppendChild(name))
            _shade(material, surface, textures[surface.texture] if surface.texture else None)
            UsdShade.MaterialBindingAPI.Apply(shape.GetPrim()).Bind(material)
    _animate(plan, role, skeleton, animation, body.shape_names)
    stage.Save()


def _add_skeleton(root: UsdSkel.Root, skeleton: Skeleton) -> tuple[UsdSkel.Skeleton, UsdSkel.Animation]:
    paths: list[str] = []
    for name, parent in zip(skeleton.names, skeleton.parents, strict=True):
        paths.append(f"{paths[parent]}/{plain_name(name, [])}" if paths else plain_name(name, []))
    stage = root.GetPrim().GetStage()
    bones = UsdSkel.Skeleton.Define(stage, root.GetPath().AppendChild("Skeleton"))
    bones.CreateJointsAttr(paths)
    bones.CreateRestTransformsAttr(_translations(skeleton.offsets))
    bones.CreateBindTransformsAttr(_translations(skeleton.rest))
    animation = UsdSkel.Animation.Define(stage, bones.GetPath().AppendChild("Animation"))
    animation.CreateJointsAttr(paths)
    animation.CreateScalesAttr([(1, 1, 1)] * len(paths))
    UsdSkel.BindingAPI.Apply(bones.GetPrim()).CreateAnimationSourceRel().AddTarget(animation.GetPath())
    return bones, animation


def _animate(
    plan: Plan, role: ExportedActor, skeleton: Skeleton, animation: UsdSkel.Animation, shapes: list[str]
) -> None:
    animation.CreateBlendShapesAttr(shapes)
    tracks = (
        (animation.CreateTranslationsAttr(), Vt.Vec3fArray),
        (animation.CreateRotationsAttr(), Vt.QuatfArray),
        (animation.CreateBlendShapeWeightsAttr(), Vt.FloatArray),
    )
    saved = 0
    for motion in motions(plan, role):
        frames = motion.stretch.frames
        weights = face_weights(motion.face)
        offsets = np.tile(skeleton.offsets, (len(frames), 1, 1))
        offsets[:, : skeleton.hips + 1] = motion.shifts
        face = np.reshape([weights[name] for name in shapes], (len(shapes), len(frames))).T
        for (attribute, array), values in zip(tracks, (offsets, motion.turns, face), strict=True):
            samples = [array.FromNumpy(row) for row in np.ascontiguousarray(values, np.float32)]
            if step := step_keys(motion.stretch):
                last = attribute.Get(plan.clock.first_frame + frames.start - 1)
                samples[:0] = last, last, samples[0]
            for frame, sample in zip([*step, *frames], samples, strict=True):
                attribute.Set(sample, plan.clock.first_frame + frame)
        if frames.stop - saved >= SAVE_EVERY_FRAMES:
            saved = frames.stop
            animation.GetPrim().GetStage().Save()


def _add_mesh(mesh: UsdGeom.Mesh, part: Submesh, surface: Surface) -> UsdGeom.Mesh:
    mesh.CreatePointsAttr(_vectors(part.points))
    mesh.CreateNormalsAttr(_vectors(part.normals))
    mesh.CreateExtentAttr(_vectors(np.stack([part.points.min(axis=0), part.points.max(axis=0)])))
    mesh.CreateFaceVertexCountsAttr([3] * len(part.triangles))
    mesh.CreateFaceVertexIndicesAttr(part.triangles.ravel().tolist())
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(part.material.get("doubleSided", False))
    if surface.texture:
        uvs = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", Types.TexCoord2fArray, UsdGeom.Tokens.vertex)
        uvs.Set(Vt.Vec2fArray.FromNumpy(surface.uvs.astype(np.float32)))
    if surface.colours is not None:
        mesh.CreateDisplayColorPrimvar(UsdGeom.Tokens.vertex).Set(_vectors(surface.colours))
    return mesh


def _bind(mesh: UsdGeom.Mesh, part: Submesh, bones: UsdSkel.Skeleton, hips: int) -> None:
    assert part.skin
    binding = UsdSkel.BindingAPI.Apply(mesh.GetPrim())
    width = part.skin.bones.shape[1]
    binding.CreateSkeletonRel().AddTarget(bones.GetPath())
    binding.CreateGeomBindTransformAttr(_translations(np.zeros((1, 3)))[0])
    binding.CreateJointIndicesPrimvar(False, width).Set((part.skin.bones + hips).ravel().tolist())
    binding.CreateJointWeightsPrimvar(False, width).Set(part.skin.weights.ravel().tolist())
    if part.shapes:
        binding.CreateBlendShapesAttr(list(part.shapes))
    for name, shape in part.shapes.items():
        target = UsdSkel.BlendShape.Define(mesh.GetPrim().GetStage(), mesh.GetPath().AppendChild(name))
        target.CreatePointIndicesAttr(shape.vertices.tolist())
        target.CreateOffsetsAttr(_vectors(shape.shifts))
        target.CreateNormalOffsetsAttr(_vectors(shape.normal_shifts))
        binding.CreateBlendShapeTargetsRel().AddTarget(target.GetPath())


def _shade(material: UsdShade.Material, surface: Surface, texture_file: str | None) -> None:
    def shader(name: str, kind: str) -> UsdShade.Shader:
        made = UsdShade.Shader.Define(material.GetPrim().GetStage(), material.GetPath().AppendChild(name))
        made.CreateIdAttr(kind)
        return made

    preview = shader("Surface", "UsdPreviewSurface")
    material.CreateSurfaceOutput().ConnectToSource(preview.CreateOutput("surface", Types.Token))
    preview.CreateInput("roughness", Types.Float).Set(surface.roughness)
    preview.CreateInput("emissiveColor", Types.Color3f).Set(tuple(surface.glow))
    colour = preview.CreateInput("diffuseColor", Types.Color3f)
    colour.Set(tuple(surface.colour))
    if surface.colours is not None:
        colours = shader("Colours", "UsdPrimvarReader_float3")
        colours.CreateInput("varname", Types.String).Set("displayColor")
        colour.ConnectToSource(colours.CreateOutput("result", Types.Float3))
    if texture_file:
        uvs, texture = shader("Uvs", "UsdPrimvarReader_float2"), shader("Texture", "UsdUVTexture")
        uvs.CreateInput("varname", Types.String).Set("st")
        texture.CreateInput("st", Types.Float2).ConnectToSource(uvs.CreateOutput("result", Types.Float2))
        texture.CreateInput("file", Types.Asset).Set(f"./{texture_file}")
        texture.CreateInput("scale", Types.Float4).Set((*surface.colour, 1))
        for name, value in (("sourceColorSpace", "sRGB"), ("wrapS", "repeat"), ("wrapT", "repeat")):
            texture.CreateInput(name, Types.Token).Set(value)
        colour.ConnectToSource(texture.CreateOutput("rgb", Types.Float3))
        if surface.is_see_through:
            preview.CreateInput("opacity", Types.Float).ConnectToSource(
                texture.CreateOutput("a", Types.Float)
            )


def _vectors(rows: Floats) -> Vt.Vec3fArray:
    return Vt.Vec3fArray.FromNumpy(np.ascontiguousarray(rows, np.float32))


def _translations(places: Floats) -> Vt.Matrix4dArray:
    return Vt.Matrix4dArray.FromNumpy(translations(places))
