"""Files of animations. FBX goes through the importer's process, as ufbx may crash, and the rest do not."""

import json
import tempfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from common.errors import UserError
from motion.clips.preparing import prepare
from server.clips.format import CHECKSUM, HEADER, decode_clip, encode_clip
from server.clips.importer import IMPORTER
from server.clips.limits import MAX_HELD_FRAMES
from server.clips.orders import ImportOrder
from server.exports.export import export
from server.exports.options import Options
from server.importing.reading import read_animations
from server.takes.reader import TakeReader
from tests.clip_files import FAMILIES, REST_POSES, Acted
from tests.fuzzing.made_files import FIXTURES, make_take, small_take
from tests.fuzzing.mutation import as_json, mutated_bytes, mutated_data, mutated_text
from tests.fuzzing.properties import Reader
from tests.taking import silent

SCRAPS = "{", "}", "End Site", "JOINT Head {", "CHANNELS 0", "OFFSET 0 0 0", "MOTION", "1e7", "0", "nan"


def _acted(dice):
    return Acted(dice.choice(FAMILIES), dice.choice([*REST_POSES, "along X"]), frames=dice.choice([1, 2, 9]))


def make_bvh(dice):
    text = _acted(dice).bvh(positions=dice.choice(["needed", "all"]))
    if dice.random() < 0.4:
        words = text.split(" ")
        for at in dice.sample(range(len(words)), 3):
            words[at] = dice.choice(["0", "1e7", "-1e-30", "180"]) if "." in words[at][-8:] else words[at]
        return " ".join(words).encode()
    return (
        mutated_bytes(text.encode(), dice)
        if dice.random() < 0.2
        else mutated_text(text, dice, SCRAPS).encode(errors="replace")
    )


def _mutated_glb(whole, dice):
    end = 20 + int.from_bytes(whole[12:16], "little")
    if dice.random() < 0.3:
        return whole[:end] + mutated_bytes(whole[end:], dice)
    text = as_json(mutated_data(json.loads(whole[20:end]), dice)).encode()
    sizes = [20 + len(text) + len(whole) - end, len(text)]
    return whole[:8] + np.array(sizes, "<u4").tobytes() + b"JSON" + text + whole[end:]


def make_glb(dice):
    acted = _acted(dice)
    return _mutated_glb(bytes(acted.gltf(morphs={"jawOpen": np.ones(len(acted.truth.places))})), dice)


@cache
def _export(kind):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "small.take")).write_bytes(small_take())
        with TakeReader(path) as take:
            export(take, Path(folder), [kind], Options(actors=("ada",), end_s=0.5), silent)
        return Path(folder, f"ada.{kind}").read_bytes()


def make_fbx(dice):
    """Its records give each other's places, so most changes must leave its length alone."""
    if dice.random() < 0.2:
        return mutated_bytes(_export("fbx"), dice)
    data = bytearray(_export("fbx"))
    for _ in range(dice.choice([1, 3, 10])):
        data[dice.randrange(len(data))] = dice.randrange(256)
    return bytes(data)


def make_clip(dice):
    """With a true checksum, or nothing else would be tried."""
    whole = (FIXTURES / "version_1.clip").read_bytes()
    header, body = whole[: HEADER.size], bytearray(zlib.decompress(whole[HEADER.size : -CHECKSUM.size]))
    if dice.random() < 0.3:
        header = mutated_bytes(header, dice)
    body[dice.randrange(len(body))] = dice.randrange(256)
    data = header + zlib.compress(body)
    return data + CHECKSUM.pack(zlib.crc32(data))


def _check_frames(frames):
    assert all(np.isfinite(frames[field]).all() for field in frames.dtype.names)


def use_clips(path, tally):
    animations = {}
    with tally.attempt(UserError, path.name):
        animations = read_animations(path)
    for animation in animations.values():
        _check_frames(prepare(decode_clip(encode_clip(animation))).frames)


def use_fbx(path, tally):
    with tally.attempt(UserError, path.name):
        parcels, _ = IMPORTER.fulfil(ImportOrder(path.name, path, None, MAX_HELD_FRAMES))
        assert all(decode_clip(parcel.data).seconds > 0 for parcel in parcels)


READERS = {
    "bvh": Reader(".bvh", make_bvh, use_clips),
    "glb-clips": Reader(".glb", make_glb, use_clips),
    "vrma": Reader(".vrma", lambda dice: _mutated_glb(_export("vrma"), dice), use_clips),
    "fbx": Reader(".fbx", make_fbx, use_fbx),
    "take-clips": Reader(".take", make_take, use_clips),
    "clips": Reader(".clip", make_clip, use_clips),
}
