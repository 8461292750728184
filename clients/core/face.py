"""Which face channels move which of a rig's shapes."""

from __future__ import annotations

from typing import Dict, Sequence

from .bones import words_of

Mix = Dict[str, float]

_OPEN: Mix = {"jawopen": 1.5, "mouthclose": -1.5, "mouthfunnel": -0.6, "mouthpucker": -0.6}
_WIDE: Mix = {"mouthstretchleft": 0.5, "mouthstretchright": 0.5}
_SHUT: Mix = {"eyeblinkleft": 0.5, "eyeblinkright": 0.5}
# What a face without an ARKit channel may have in its place: Oculus's visemes, and VRM's and VRoid's presets.
# A row is used if nothing yet shows its first channel, and takes the first of its names that the rig has.
STAND_INS: list[tuple[str, Mix]] = [
    ("visemeaa vaa fclmtha aa a mouthopen", _OPEN),
    ("visemeo voh fclmtho oh o", {"mouthfunnel": 1.0}),
    ("visemeu vou fclmthu ou u", {"mouthpucker": 1.0}),
    ("visemei vih fclmthi ih i", _WIDE),
    ("visemepp vpp", {"mouthpressleft": 0.5, "mouthpressright": 0.5}),
    ("visemeff vff", {"mouthrolllower": 1.0}),
    ("blinkleft fcleyecloseleft", {"eyeblinkleft": 1.0}),
    ("blinkright fcleyecloseright", {"eyeblinkright": 1.0}),
    ("blink eyesclosed fcleyeclose", _SHUT),
    ("mouthsmile fclmthfun happy joy", {"mouthsmileleft": 0.5, "mouthsmileright": 0.5}),
    ("fclbrwangry angry", {"browdownleft": 0.5, "browdownright": 0.5}),
    ("fclbrwsorrow sad sorrow", {"browinnerup": 0.8}),
    ("fclbrwsurprised surprised", {"browouterupleft": 0.4, "browouterupright": 0.4}),
]
SHORTEST_ENDING = 3  # "A" is a vowel, but "Hair_A" is not


class FaceMap:
    def __init__(self, shapes: Sequence[str], channels: Sequence[str]) -> None:
        """A shape's name may have any prefix and letter case, and several meshes may use the same."""
        named: dict[str, list[int]] = {}
        for shape, name in enumerate(shapes):
            words = words_of(name)
            for start in range(len(words)):
                ending = "".join(words[start:])
                if not start or len(ending) >= SHORTEST_ENDING:
                    named.setdefault(ending, []).append(shape)
        order = {channel.lower(): index for index, channel in enumerate(channels)}
        self.mixes: dict[int, list[tuple[int, float]]] = {}  # each moved shape's channels and their shares
        shown = set()
        for names, mix in [*((channel, {channel: 1.0}) for channel in order), *STAND_INS]:
            found = next((named[name] for name in names.split() if name in named), [])
            free, main = [shape for shape in found if shape not in self.mixes], next(iter(mix))
            if free and main in order and main not in shown:
                shown.add(main)
                for shape in free:
                    self.mixes[shape] = [(order[name], mix[name]) for name in mix if name in order]
        if "mouthclose" in order and "mouthclose" not in shown:
            # With no shape to close the lips over an open jaw, the jaw itself has to shut for p, b and m.
            for shape in named.get("jawopen", []):
                self.mixes.setdefault(shape, []).append((order["mouthclose"], -1.0))

    def weights(self, face: Sequence[float]) -> dict[int, float]:
        return {
            shape: min(1.0, max(0.0, sum(face[channel] * share for channel, share in mix)))
            for shape, mix in self.mixes.items()
        }
