"""Programs that we did not write. Each gives a list of moments, with `joints` in metres and a `face`."""

import json
import subprocess
import sys
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from tests.programs import missing, require_program

READERS = Path(__file__).parent / "readers"
SYSTEM = {"win32": "Windows_NT", "darwin": "Darwin"}.get(sys.platform, "Linux")


def installed(pattern):
    return next(READERS.glob(pattern), None) or missing(f"Run {READERS / 'install'} first.")


@contextmanager
def serving(*command):
    """One process answers many requests, since Blender is slow to start."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, encoding="utf-8", errors="replace") as process:

        def ask(reader, path, **request):
            print(
                json.dumps({"reader": reader, "path": str(path), **request}), file=process.stdin, flush=True
            )
            for line in process.stdout:
                if line.startswith("ANSWER "):
                    return json.loads(line.removeprefix("ANSWER "))
            raise AssertionError(f"The {reader} reader died on {path}.")

        yield ask
        with suppress(BrokenPipeError):
            process.stdin.close()
        process.stdout.read()


def node_readers():
    installed("node_modules/three")
    return serving(require_program("node", "Node.js"), READERS / "read.mjs")


def python_readers():
    return serving(installed(".venv/*/python" + ".exe" * (sys.platform == "win32")), READERS / "read.py")


def through_autodesk(path, fps):
    """A GLB of what Autodesk's FBX SDK finds in the file, baked at 24, 30 or 60 fps."""
    program, baked = installed(f"node_modules/fbx2gltf/bin/{SYSTEM}/FBX2glTF*"), path.with_name("baked.glb")
    command = [program, "--binary", "--anim-framerate", f"bake{fps}", "--input", path, "--output", baked]
    subprocess.run(command, check=True, capture_output=True)
    return baked


def require_usd():
    if not find_spec("pxr"):
        missing("usd-core is not installed. Run: uv sync --extra usd")


def read_usd(path, times, skin=False):
    from pxr import Usd, UsdGeom, UsdSkel

    stage, cache, moments = Usd.Stage.Open(str(path)), UsdSkel.Cache(), []
    [skeleton] = [UsdSkel.Skeleton(prim) for prim in stage.Traverse() if prim.IsA(UsdSkel.Skeleton)]
    query, metres = cache.GetSkelQuery(skeleton), UsdGeom.GetStageMetersPerUnit(stage)
    names, animation = [joint.rpartition("/")[2] for joint in query.GetJointOrder()], query.GetAnimQuery()
    for code in (time * stage.GetTimeCodesPerSecond() for time in times):
        places = metres * np.array(query.ComputeJointSkelTransforms(code))[:, 3, :3]
        face = zip(animation.GetBlendShapeOrder(), animation.ComputeBlendShapeWeights(code), strict=True)
        moments.append({"joints": dict(zip(names, places, strict=True)), "face": dict(face)})
    if skin:
        from pxr import Gf

        code = round(code)
        stage.SetEditTarget(stage.GetSessionLayer())
        assert UsdSkel.BakeSkinning(UsdSkel.Root(stage.GetDefaultPrim()), Gf.Interval(code))
        meshes = [UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)]
        moments[-1]["skin"] = metres * np.vstack([mesh.GetPointsAttr().Get(code) for mesh in meshes])
    return moments
