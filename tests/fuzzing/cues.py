"""Cues made from their own definitions, as JSON, as a cue sheet and as speech with markup."""

import base64
import io

import numpy as np
import soundfile
from msgspec import inspect

from affect.mind.rules import MOTIVES, NEEDS
from affect.temperament import TRAITS
from common.errors import UserError
from motion.humanoid.context import Gains
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server.cues import CLIP_PARTS, CUES, cue_name
from server.cues.clip_parsing import SOURCE_FIELDS
from server.cues.fields import fields_of
from server.cues.parsing import decode_cues, parse_cue
from server.library.catalogue import built_in_library
from server.shows.perform import read_input
from server.stage.stage import Stage
from tests.acting import cue, piece, stage_with
from tests.fuzzing.mutation import as_json, mutated_bytes, mutated_data, mutated_text, typed
from tests.fuzzing.properties import RATE, Reader, check_stage, run
from tests.own_clips import pick_up, walk, wave

ACTORS = ["ada", "theo"]
SET = [
    piece("seat", "bench", position=[2, 1], shape="bench"),
    piece("seat", "seesaw", position=[-3, 2], shape="seesaw"),
    piece("obstacle", "table", position=[0, 2], shape="table"),
    piece("obstacle", "vending", position=[3, -2], shape="vending"),
    piece("seat", "chair", position=[0, 2.5], facing=180, shape="chair"),
    piece("obstacle", "cupboard", position=[-1, -3], shape="cupboard"),
    piece("prop", "bottle", position=[0.4, 1.8], shape="bottle"),
    piece("prop", "cup", position=[0, 1.8]),
    piece("mark", "door", position=[-2, -1]),
]
OPENING = [*SET, cue("enter", position=[0, 1]), cue("enter", "theo", position=[1, 0])]
THINGS = [thing["name"] for thing in SET]
LINE = "[angry] Well, *no*. [pause 0.2] [shrug] It cost 3.50! [look theo]"
MARKUP = [
    "[pause 9]",
    "[pause -1]",
    "[sad 0.5]",
    "[whisper]",
    "[wave]",
    "[beat]",
    "[point at cup]",
    "[",
    "**",
    "\\",
]
CUES_IN_A_RUN = 40


def any_cue(dice):
    name = dice.choice(list(CUES))
    fields = [f for f in fields_of(CUES[name]).values() if f.required or dice.random() < 0.25]
    made = {"cue": name} | {f.name: _value(dice.choice(f.kinds), _words(name, f), dice) for f in fields}
    if name == "clip" and dice.random() < 0.8:  # few would be played with both a name and a file, or neither
        made = {key: value for key, value in made.items() if key not in ("name", *SOURCE_FIELDS)}
        made["file"] = dice.choice(_words(name, fields_of(CUES[name])["file"]))
    made |= {"at": dice.uniform(0, 5)} if "at" in made else {}
    return mutated_data(made, dice) if dice.random() < 0.25 else made


def _words(name, field):
    library = built_in_library()
    names = {
        "gesture": library.gesture,
        "routine": library.routine,
        "event": library.event,
        "motive": MOTIVES,
        "need": NEEDS,
        "standard": ["honesty"],
    }
    by_field = {
        "name": names.get(name, [*THINGS, "new"]),
        "actor": ["ada", "mei", "kofi"] if name == "enter" else [*ACTORS, *ACTORS, "mei"],
        "file": [wave().id, walk().id, pick_up().id],
        "parts": CLIP_PARTS,
        "body": ["kofi", "mei"],
        "voice": ["ada", "espeak:en"],
        "language": ["en", "fr", "French"],
        "layer": Gains.index,
        "style": library.style,
        "goal": library.goal,
        "act": library.event,
        "kind": library.kind,
        "text": ["Oh.", "[nod] No."],
        "bones": BONES,
        "face": FACE_CHANNELS,
        "temperament": TRAITS,
        "prop": ["cup", "bottle"],
        "on": ["bench", "seesaw", "table", "chair"],
        "thing": ["cupboard", *THINGS[:2]],
        "into": ["cup", "bottle"],
    }
    return list(field.words or by_field.get(field.name, [*ACTORS, *ACTORS, *THINGS]))


def _value(kind, words, dice):
    """One that the field's type takes, and often at the edge of its range."""
    match kind:
        case inspect.Metadata():
            return _value(kind.type, words, dice)
        case inspect.UnionType():
            return _value(dice.choice(kind.types), words, dice)
        case inspect.FloatType() | inspect.IntType():
            least, most = -9 if kind.ge is None else kind.ge, 9 if kind.le is None else kind.le
            near = min(max(dice.choice([0, 1e-9, 1, dice.uniform(-3, 3), dice.random()]), least), most)
            number = dice.choice([least, most, near, near, near, near])
            return int(number) if isinstance(kind, inspect.IntType) else number
        case inspect.BoolType():
            return dice.random() < 0.5
        case inspect.LiteralType():
            return dice.choice(kind.values)
        case inspect.StrType():
            return dice.choice(words)
        case inspect.BytesType():
            return base64.b64encode(_sound(dice)).decode()
        case inspect.ListType() | inspect.VarTupleType():
            length = dice.randint(kind.min_length or 0, min(kind.max_length or 3, 4))
            return [_value(kind.item_type, words, dice) for _ in range(length)]
        case inspect.DictType():
            return {dice.choice(words): _value(kind.value_type, words, dice) for _ in range(3)}
        case inspect.StructType():
            return {
                f.name: _value(f.type, words, dice) for f in kind.fields if f.required or dice.random() < 0.5
            }
    return None


def _sound(dice):
    samples = np.sin(np.arange(dice.choice([0, 1, 3000])) * 0.1) * dice.choice([0, 0.5, 1])
    soundfile.write(file := io.BytesIO(), samples, 16_000, format=dice.choice(["WAV", "FLAC"]))
    return mutated_bytes(file.getvalue(), dice) if dice.random() < 0.3 else file.getvalue()


def make_cues(dice):
    return b"\n".join(typed(as_json(any_cue(dice)), dice).replace(b"\n", b" ") for _ in range(CUES_IN_A_RUN))


def use_cues(path, tally):
    stage = stage_with(*OPENING, rate=RATE)
    for line in path.read_bytes().split(b"\n"):
        with tally.attempt(UserError):
            stage.take(batch := decode_cues(line))
            tally.kinds.update(cue_name(each) for each in batch if not each.at)
            run(stage, 2)
    run(stage, 2 * RATE)
    check_stage(stage)


def make_sheet(dice):
    return typed("\n".join(map(as_json, [*OPENING, *(any_cue(dice) for _ in range(2))])), dice)


def use_sheet(path, tally):
    """Or a show, as `perform` takes either."""
    with tally.attempt(UserError, path.name):
        show = read_input(path, None)
        (stage := Stage(show.seed, RATE, show.library)).take(show.cues)
        run(stage, 6 * RATE)
        check_stage(stage)


def use_markup(path, tally):
    with tally.attempt(UserError):
        line = parse_cue(cue("say", text=path.read_text(encoding="utf-8"), to="theo"))
        (stage := stage_with(*OPENING, rate=RATE)).take([line])
        run(stage, 8 * RATE)
        check_stage(stage)


READERS = {
    "cues": Reader(".jsonl", make_cues, use_cues),
    "cue-sheets": Reader(".jsonl", make_sheet, use_sheet),
    "markup": Reader(".txt", lambda dice: mutated_text(LINE, dice, MARKUP).encode(), use_markup),
}
