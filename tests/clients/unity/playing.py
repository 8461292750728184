"""The Unity package, compiled by Mono and run on the stub of the engine."""

import json
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from tests.programs import missing, require_program
from tests.server.live.serving import eventually

HERE = Path(__file__).parent
PACKAGE = HERE.parents[2] / "clients" / "unity"
NEWTONSOFT = Path("/usr/lib/cli/Newtonsoft.Json-5.0/Newtonsoft.Json.dll")
FLIP_POINT, FLIP_TURN = np.array([-1, 1, 1]), np.array([1, -1, -1, 1])


def build(folder):
    """An assembly for each asmdef, which sees only what that refers to."""
    mcs = require_program("mcs", "Debian's mono-mcs")
    if not NEWTONSOFT.exists():
        missing("Json.NET is not installed. It comes with Debian's libnewtonsoft-json5.0-cil.")

    def compile_to(file, sources, references):
        target = "library" if file.endswith(".dll") else "exe"
        used = ["System.Numerics", NEWTONSOFT, *(folder / f"{name}.dll" for name in references)]
        command = [mcs, "-warnaserror", "-warn:4", f"-target:{target}", f"-out:{folder / file}"]
        done = subprocess.run(
            [*command, *(f"-r:{name}" for name in used), *sources], capture_output=True, check=False
        )
        assert done.returncode == 0, (done.stdout + done.stderr).decode()

    compile_to("Engine.dll", [HERE / "stub" / "Scene.cs", HERE / "stub" / "Characters.cs"], [])
    compile_to("Editor.dll", [HERE / "stub" / "Editor.cs"], ["Engine"])
    for part in ("Runtime/Core", "Runtime", "Editor", "Editor/Timeline"):
        assembly = json.loads(next((PACKAGE / part).glob("*.asmdef")).read_bytes())
        references = [name for name in assembly["references"] if name != "Unity.Timeline"]
        references += [] if assembly.get("noEngineReferences") else ["Engine"]
        references += ["Editor"] if assembly.get("includePlatforms") == ["Editor"] else []
        compile_to(f"{assembly['name']}.dll", (PACKAGE / part).glob("*.cs"), references)
    compile_to("Player.exe", [HERE / "Player.cs"], ["Engine", "Offbook", "Offbook.Core"])
    compile_to("Listener.exe", [HERE / "Listener.cs"], ["Offbook.Core"])


def unity_name(bone):
    thumbs = {"Metacarpal": "Proximal", "Proximal": "Intermediate", "Distal": "Distal"}
    start, thumb, joint = bone.partition("Thumb")
    return start[0].upper() + start[1:] + thumb + (thumbs[joint] if thumb else "")


def placed(position=(0, 0, 0), turn_deg=(0, 0, 0), scale=1):
    """In Unity's space."""
    rotation = Rotation.from_rotvec(turn_deg, degrees=True).as_quat().tolist()
    return {"position": list(position), "rotation": rotation, "scale": scale}


def imported(file):
    """A `Remade` as Unity would import it, with X flipped, and mapped as a Humanoid."""
    parents = {child: index for index, node in enumerate(file.nodes) for child in node.get("children", ())}
    nodes = [
        {
            "name": f"{node.get('name')} {index}",
            "parent": parents.get(index, -1),
            "position": (FLIP_POINT * node.get("translation", (0, 0, 0))).tolist(),
            "rotation": (FLIP_TURN * node.get("rotation", (0, 0, 0, 1))).tolist(),
            "scale": node.get("scale", [1])[0],
        }
        for index, node in enumerate(file.nodes)
    ]
    return {"nodes": nodes, "humanoid": {unity_name(bone): node for bone, node in file.bones.items()}}


class Player:
    def __init__(self, process):
        self.process, self.lines = process, []
        threading.Thread(target=lambda: self.lines.extend(iter(process.stdout)), daemon=True).start()
        self._decoded = []

    @property
    def told(self):
        assert self.process.poll() is None, self.process.stderr.read()
        self._decoded += map(json.loads, self.lines[len(self._decoded) :])
        return self._decoded

    def order(self, name, **order):
        self.process.stdin.write(json.dumps({"name": name, **order}) + "\n")
        self.process.stdin.flush()

    def add(self, name, rig, port, shapes=(), root=None, **fields):
        fields = {"actor": name, "server": f"127.0.0.1:{port}", **fields}
        self.order(name, **rig, shapes=list(shapes), set=fields, root=root or placed(), enabled=True)

    def all(self, name, key, since=0):
        return [line for line in self.told[since:] if line.get("name") == name and key in line]

    def next(self, name, key, wanted=lambda value: True, since=None):
        since = len(self.told) if since is None else since
        return eventually(
            lambda: next((line for line in self.all(name, key, since) if wanted(line[key])), None)
        )

    def call(self, name, method, *arguments):
        since = len(self.told)
        self.order(name, call=method, **{"with": arguments})
        return self.next(name, "returned", since=since)["returned"]

    def outcome(self, name, cue_id):
        def ended():
            events = self.all(name, "event")
            return [e for e in events if e.get("id") == cue_id and e["event"] in ("cue.done", "cue.failed")]

        return eventually(ended)[0]


@contextmanager
def playing(built):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["mono", built / "Player.exe"], encoding="utf-8", **pipes) as process:
        try:
            yield Player(process)
        finally:
            process.kill()
