"""Bake one line: the actor leaves its rest, speaks or plays a clip, and comes back to rest."""

import math
import re
import tempfile
from pathlib import Path
from urllib.parse import quote

import numpy as np
from msgspec.structs import replace

from common.errors import UserError
from common.names import file_stem
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server import cues
from server.avatars.registry import readmit
from server.baking.job import Baked, BakedTiming, BakedWord, BakeJob
from server.clips.carrying import readmit_all
from server.exports.export import write_files
from server.exports.gltf.glb import SCENE_NAME
from server.stage.frame import Frame
from server.stage.stage import Stage
from server.stage.state.action import CLIP, Action
from server.takes.lines import spoken_lines
from server.takes.ongoing import shifted
from server.takes.reader import TakeReader
from server.takes.writer import TakeWriter

RATE = 60
WARM_UP_TICKS = 120
OFF_CENTRE = ("sway", "noise")  # the layers that are off at rest
LISTENER = [0.0, 2.0]  # straight ahead, at eye level
# After the line, a gesture has this long to finish, and then the body has this long to be at rest.
GESTURE_S, SETTLING_S = 6.0, 3.0
AT_REST_DEGREES, AT_REST_FACE = 8.0, 0.15  # from the first frame
# The eyes dart about even at rest.
RESTING_BONES = [i for i, bone in enumerate(BONES) if not bone.endswith("Eye")]
RESTING_CHANNELS = [i for i, channel in enumerate(FACE_CHANNELS) if not channel.startswith("eyeLook")]


def bake_line(job: BakeJob) -> Baked:
    """It reads nothing but the job and the installed voices, and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as folder:
        with TakeWriter(path := Path(folder, f"{job.stem}.take"), RATE, job.seed) as writer:
            warnings = _perform(job, writer)
        with TakeReader(path) as take:
            settings = job.settings
            paths, notes = write_files(
                take, Path(folder, "out"), settings.formats, settings.options, lambda _: None
            )
            lines, seconds = spoken_lines(take), take.seconds
            if job.line and not lines:
                raise UserError("The line makes no sound.")
        files = dict(_named(job, path) for path in paths if path.name != SCENE_NAME)
    if not lines:
        return Baked(files, "", BakedTiming(round(seconds, 3), 0.0, 0.0, []), warnings + notes)
    line = lines[0]
    words = [BakedWord(word.text, round(word.start_s, 3), round(word.end_s, 3)) for word in line.words]
    timing = BakedTiming(round(seconds, 3), round(line.start_s, 3), round(line.end_s, 3), words)
    return Baked(files, line.text, timing, warnings + notes)


def _perform(job: BakeJob, writer: TakeWriter) -> list[str]:
    """Returns the warnings."""
    actor = job.player
    who = actor.id
    warnings = list[str]()
    if actor.avatar and actor.entrance.body:
        body = readmit(actor.entrance.body, actor.avatar).name
        actor = replace(actor, entrance=replace(actor.entrance, body=body))
    readmit_all(job.clips)
    stage = Stage(job.seed, RATE, actor.library)
    # The feet stay square, and at rest the body is centred over them, so that any clip can follow any other.
    stage.take([actor.entrance, cues.Gain(who, "resting", 0.0), cues.Look(actor=who, target=LISTENER)])
    stage.step()
    layers = stage.world.library.style[stage.world.actors[who].style].layers
    centred = [cues.Gain(who, layer, 0.0) for layer in OFF_CENTRE]
    stage.take(centred)
    for _ in range(WARM_UP_TICKS - 1):
        stage.step()

    def step() -> Frame:
        writer.add(frame := shifted(stage.step(), -WARM_UP_TICKS, RATE))
        for event in frame.events:
            if event["event"] == "cue.failed" and event["cue"] in ("say", "clip"):
                raise UserError(event["error"])
            warnings.extend(f"[{tag}] was not understood." for tag in event.get("ignored", ()))
        return frame

    first = step()
    start_s = WARM_UP_TICKS / RATE + job.settings.lead_s
    acts = [replace(cue, at=start_s) for cue in (job.clip, job.line) if cue]
    stage.take([*(cues.Gain(who, it, layers.get(it, 1.0)) for it in OFF_CENTRE), *job.feelings, *acts])
    while stage.is_busy():
        step()
    for _ in range(round(GESTURE_S * RATE)):
        if not _gestures_of_the_line(stage, who):
            break
        step()
    while any(CLIP in action.numbers for action in _gestures_of_the_line(stage, who)):  # however long it is
        step()
    stage.take([cues.Calm(actor=who), cues.Release(actor=who), *centred])
    for _ in range(round(SETTLING_S * RATE)):
        if _is_near(step(), first):
            break
    return warnings


def _gestures_of_the_line(stage: Stage, who: str) -> list[Action]:
    return [action for action in stage.world.actors[who].actions if action.line and not action.lingering]


def _is_near(frame: Frame, rest: Frame) -> bool:
    now, then = frame.poses[0], rest.poses[0]
    alike = np.abs((now["rotations"] * then["rotations"]).sum(axis=1))[RESTING_BONES].min()
    face_gap = np.abs(now["face"] - then["face"])[RESTING_CHANNELS].max()
    return bool(alike > math.cos(math.radians(AT_REST_DEGREES) / 2) and face_gap < AT_REST_FACE)


def _named(job: BakeJob, path: Path) -> tuple[str, bytes]:
    """An exported file, under the line's name. Textures keep theirs, since an actor's lines share them."""
    actor = file_stem(job.player.id)
    data = path.read_bytes()
    if path.suffix == ".otio":
        data = re.sub(rf'("target_url": ?"){actor}\.'.encode(), rf"\g<1>{quote(job.stem)}.".encode(), data)
    return path.name if path.name.startswith(f"{actor}-") else job.stem + path.suffix, data
