"""The files that programs make: avatars, takes and saves. Each is opened, and changed within."""

import io
import json
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

from common.errors import UserError
from common.names import actor_id
from server.avatars import registry
from server.avatars.checking import DAMAGE
from server.avatars.normalise import normalise
from server.cues.parsing import decode_cues, parse_cues
from server.exports.export import export
from server.exports.options import Options
from server.exports.tracks import describe_tracks
from server.saves import save_file, snapshot
from server.stage.stage import Stage
from server.takes.describing import describe_take
from server.takes.format import TakeError
from server.takes.frames import TakeFrames
from server.takes.reader import TakeReader
from server.takes.replay import Replay
from server.takes.trimming import trim
from tests.acting import cue, held, stage_with
from tests.avatars import Remade
from tests.fuzzing.cues import OPENING, make_cues
from tests.fuzzing.mutation import as_json, few, mutated_bytes, mutated_data, mutated_value
from tests.fuzzing.properties import RATE, Reader, check_frame, check_stage, run
from tests.taking import silent, speech_of, with_line, written

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEPT_CORNERS = 30
MATERIAL = {
    "pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0.5, 1], "baseColorTexture": {"index": 0}},
    "normalTexture": {"index": 0},
    "extensions": {"KHR_materials_sheen": {"sheenColorTexture": {"index": 0}}},
}
LOOKS = "materials", "textures", "samplers", "images", "asset"
BUSY = [held("anger"), cue("take", prop="cup"), cue("sit", "theo", on="bench"), cue("autonomy", "theo")]
FORMATS = ["bvh", "csv", "wav", "srt", "otio", "events", "vrma", "glb", "fbx"]


@contextmanager
def forgetting_avatars():
    """A process keeps each that it admits, and only so many."""
    with patch.dict(registry._own_by_name), patch.dict(registry._own_by_file):
        yield


@cache
def small_avatar():
    """Ada with a few triangles and a token picture, who is read in a hundredth of the time."""
    file = Remade()
    file.json |= {"materials": [MATERIAL], "textures": [{"source": 0, "sampler": 0}], "samplers": [{}]}
    file.json["images"] = [{"uri": "data:image/png;base64,AAAA"}]
    for primitive in (primitive for mesh in file.json["meshes"] for primitive in mesh["primitives"]):
        file.json["accessors"][primitive["indices"]]["count"], primitive["material"] = KEPT_CORNERS, 0
    file.json["meshes"] = [mesh | {"primitives": mesh["primitives"][:2]} for mesh in file.json["meshes"]]
    return normalise(bytes(file))[0]


def make_avatar(dice):
    file = Remade(small_avatar())
    if dice.random() < 0.4:
        file.as_gltf(dice.choice(["mixamo", "unreal"]))
    if dice.random() < 0.3:
        file.in_an_a_pose().under(scale=[dice.choice([0.01, 0.3, 1.0, 2.0, -1.0])] * 3)
    if dice.random() < 0.15:
        file.data = bytearray(mutated_bytes(bytes(file.data), dice))
    elif dice.random() < 0.3:
        file.json["nodes"] = json.loads(as_json(mutated_data(file.nodes, dice)))
    elif dice.random() < 0.3:
        file.json |= json.loads(as_json(mutated_data({key: file.json[key] for key in LOOKS}, dice)))
    else:
        file.json = json.loads(as_json(mutated_data(file.json, dice)))
    return mutated_bytes(bytes(file), dice) if dice.random() < 0.05 else bytes(file)


def use_avatar(path, tally):
    with forgetting_avatars(), tally.attempt(UserError, path.name):
        avatar = registry.admit_file(path)
        stage = stage_with(*OPENING, cue("wear", body=avatar.name), *BUSY, rate=RATE)
        stage.take(
            parse_cues([cue("gesture", name="facepalm", queue=True), cue("walk", to="door", queue=True)])
        )
        run(stage, 8 * RATE)
        check_stage(stage)
        with tempfile.TemporaryDirectory() as folder:
            alone = stage_with(cue("enter", body=avatar.name), rate=RATE)
            with TakeReader(written(Path(folder, "worn.take"), [alone.step()], RATE)) as take:
                export(take, Path(folder), ["glb", "fbx"], Options(), silent)


@cache
def small_take():
    with forgetting_avatars(), tempfile.TemporaryDirectory() as folder:
        body = registry.admit("small.vrm", small_avatar()).name
        opening = [each | {"body": body} if each["cue"] == "enter" else each for each in OPENING[-4:]]
        stage = stage_with(*opening, *BUSY[:2], cue("exit", "theo", at=1), rate=RATE)
        frames = [stage.step() for _ in range(2 * RATE)]
        with_line(frames, "ada-1", "ada", 0.5, speech_of("You knew it.", 8000), cut_s=1.1, rate=RATE)
        return written(Path(folder, "small.take"), frames, RATE).read_bytes()


def make_take(dice):
    whole = small_take() if dice.random() < 0.8 else (FIXTURES / "version_1.take").read_bytes()
    if dice.random() < 0.1:
        return mutated_bytes(whole, dice)
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(whole)
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        for _ in few(dice):
            _change_row(db, dice.choice(tables), dice)
        db.commit()
        return db.serialize()


def _change_row(db, table, dice):
    rows = db.execute(f"SELECT rowid, * FROM {table}")
    columns, rows = [column[0] for column in rows.description], rows.fetchall()
    if not rows:
        return
    row, at = dice.choice(rows), dice.randrange(1, len(columns))
    try:
        if dice.random() < 0.1:
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", row[:1])
        else:
            db.execute(
                f"UPDATE {table} SET {columns[at]} = ? WHERE rowid = ?", (_cell(row[at], dice), row[0])
            )
    except (sqlite3.Error, zlib.error, *DAMAGE):
        return  # SQLite will not hold it, or the cell has been spoilt already


def _cell(value, dice):
    """Within its JSON, its zlib or its GLB, if it has any."""
    if dice.random() < 0.2:
        return mutated_value(value, dice)
    if isinstance(value, str) and value[:1] in "[{0123456789":
        return as_json(mutated_data([json.loads(value)], dice)[:1])[1:-1]
    if isinstance(value, bytes) and value.startswith(b"\x78"):
        return zlib.compress(mutated_bytes(zlib.decompress(value), dice))
    if isinstance(value, bytes) and value.startswith(b"glTF"):
        file = Remade(value)
        file.json = json.loads(as_json(mutated_data(file.json, dice)))
        return bytes(file)
    return mutated_value(value, dice)


def use_take(path, tally):
    with tally.attempt(TakeError):
        use_whole_take(path)


def use_whole_take(path):
    with TakeReader(path) as take, tempfile.TemporaryDirectory() as folder:
        json.dumps([describe_take(take), describe_tracks(take)], allow_nan=False)
        replay = Replay(take)
        for tick in range(min(take.ticks, 2 * RATE) + 2):
            check_frame(frame := replay.step())
            for member in (m for m in frame.cast.members if not tick and m.id == actor_id(m.id)):
                json.dumps(replay.describe(member.id), allow_nan=False)
        trim(take, 0.5, 1.5, Path(folder, "trimmed.take"), silent)
        # Bodies cost the most, so a take's own bytes choose one format of them.
        with_body = FORMATS[-3:][zlib.crc32(path.read_bytes()) % 3]
        export(take, Path(folder), [*FORMATS[:-3], with_body], Options(end_s=2), silent)


def use_recording(path, tally):
    """The reader of takes refuses nothing that a stage can give."""
    stage, frames = stage_with(*OPENING, rate=RATE), []
    for line in path.read_bytes().split(b"\n"):
        with suppress(UserError):
            stage.take(decode_cues(line))
        frames.append(stage.step())
    take_path = written(path.with_name("recorded.take"), frames, RATE)
    try:
        with tally.attempt(()), TakeReader(take_path) as take:
            reel = TakeFrames(take)
            assert [reel.frame(f.tick).poses.shape for f in frames] == [f.poses.shape for f in frames]
            json.dumps([describe_take(take), describe_tracks(take)], allow_nan=False)
    finally:
        take_path.unlink()


@cache
def _members_of_saves():
    stage = stage_with(*OPENING, *BUSY, cue("walk", to="door", at=2), rate=RATE)
    run(stage, RATE)
    packed = save_file.pack(stage)
    contents = [json.loads(packed.contents)]
    for path in sorted(FIXTURES.glob("*.save")):
        with zipfile.ZipFile(path) as old:
            contents.append(json.loads(old.read(save_file.CONTENTS)))
    return contents, packed.exact


def make_save(dice):
    """The exact part is the tick's own memory, which only the archive's checksum guards."""
    (contents, *older), exact = _members_of_saves()
    if is_changed_within := dice.random() < 0.85:
        contents = mutated_data(dice.choice([contents | {"build": "another"}, *older]), dice)
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(save_file.CONTENTS), as_json(contents))
        archive.writestr(zipfile.ZipInfo(save_file.EXACT), exact, zipfile.ZIP_DEFLATED)
    return file.getvalue() if is_changed_within else mutated_bytes(file.getvalue(), dice)


def use_save(path, tally):
    with tally.attempt(UserError, path.name):
        opened = save_file.open_save(path).snapshot
        snapshot.load(stage := Stage(rate=opened.rate), opened)
        run(stage, 3 * RATE)
        check_stage(stage)


READERS = {
    "avatars": Reader(".vrm", make_avatar, use_avatar),
    "takes": Reader(".take", make_take, use_take),
    "recordings": Reader(".jsonl", make_cues, use_recording),
    "saves": Reader(".save", make_save, use_save),
}
