"""From plain data to typed cues, with errors that say how to mend them."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from affect.emotions import EMOTION_WORDS
from affect.mind.rules import MOTIVES, NEEDS
from affect.temperament import TRAITS
from common.errors import UserError
from common.names import is_plain_name
from common.suggest import suggest
from common.tables import keys_of
from motion.api import Gains, resting
from motion.rig.arkit import FACE_CHANNELS
from motion.rig.skeleton import BONES
from server import cues
from server.avatars.registry import AVATAR_SUFFIXES, admit_file, body_names
from server.base.files import beside, read_bytes
from server.base.value_count import TOO_MANY_VALUES, is_vast_json
from server.cues import CUES, Cue
from server.cues.clip_parsing import with_clip_admitted
from server.cues.fields import fields_of
from voice.casting import check_voice
from voice.markup import read_words

MAX_CUES_AT_ONCE = 10_000

_CUED_CONDITIONS = {name: name for name in resting.CUED_CONDITIONS}
_LAYERS = {name: name for name in Gains.index}
_MASKED = ("emotion", "behind")
_MOTIVES = {name: name for name in MOTIVES} | {"honor": "honour", "tranquility": "tranquillity"}
_BONES = {name.lower(): name for name in BONES}
_CHANNELS = {name.lower(): name for name in FACE_CHANNELS}
_REGIONS = {name: name for name in cues.REGIONS}


def decode_cues(text: str | bytes, folder: Path | None = None) -> list[Cue]:
    """One cue or a list of them, as JSON. Only those read from a file in `folder` may name other files."""
    if is_vast_json(text):
        raise UserError(f"This JSON has {TOO_MANY_VALUES}. Send fewer cues at once.")
    try:
        data = msgspec.json.decode(text)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        example = '{"cue": "feel", "actor": "ada", "emotion": "joy"}'
        raise UserError(f"This is not valid JSON ({error}). A cue looks like {example}.") from None
    return parse_cues(data, folder) if isinstance(data, list) else [parse_cue(data, folder)]


def parse_cues(items: list[Any], folder: Path | None = None) -> list[Cue]:
    if len(items) > MAX_CUES_AT_ONCE:
        raise UserError(f"Send at most {MAX_CUES_AT_ONCE:,} cues at once, not {len(items):,}.")
    parsed = []
    for number, item in enumerate(items, 1):
        try:
            parsed.append(parse_cue(item, folder))
        except UserError as error:
            raise numbered(error, number, len(items)) from None
    return parsed


def numbered(error: UserError, number: int, total: int) -> UserError:
    return UserError(f"Cue {number} of {total}: {error}") if total > 1 else error


def parse_cue(data: Any, folder: Path | None = None) -> Cue:
    if not isinstance(data, dict):
        raise UserError(f'A cue is an object such as {{"cue": "stop", "actor": "ada"}}, not {_quoted(data)}.')
    fields = _lower_keys(data)
    name = fields.pop("cue", None)
    if not isinstance(name, str):
        raise UserError(f'A cue needs a "cue" field that names it. Choose from: {", ".join(CUES)}.')
    kind = _choose(name, CUES, "cue")
    _refuse_unknown(fields, kind.__struct_fields__, f'The "{name}" cue')
    if isinstance(traits := fields.get("temperament"), dict):
        fields["temperament"] = _lower_keys(traits)
        _refuse_unknown(fields["temperament"], TRAITS, "A temperament", "temperament")
    for field in ("hand", "priority", "shape", "sense"):
        if isinstance(word := fields.get(field), str):
            fields[field] = word.strip().lower()
    if folder and isinstance(audio := fields.get("audio"), str):
        fields["audio"] = read_bytes(beside(folder, audio), cues.MAX_AUDIO_BYTES)
    if isinstance(body := fields.get("body"), str):
        fields["body"] = parse_body(body, folder)
    try:
        cue = msgspec.convert(fields, kind)
        _check_speech(cue)
    except msgspec.ValidationError as error:
        raise _explained(error, kind, fields) from None
    return with_clip_admitted(cue, folder) if isinstance(cue, cues.PlayClip) else _with_known_words(cue)


def parse_body(body: str, folder: Path | None) -> str:
    """The name of a body that is known, or of a file, which it admits."""
    if not body.strip().lower().endswith(AVATAR_SUFFIXES):
        return str(_choose(body, {name: name for name in body_names()}, "body", "body"))
    if not folder:
        raise UserError("Nothing from the network can name a file. Send it to POST /api/avatars first.")
    return admit_file(beside(folder, body.strip())).name


def _check_speech(cue: Cue) -> None:
    if isinstance(cue, cues.Say | cues.Enter) and cue.voice is not None:
        check_voice(cue.voice)
    if isinstance(cue, cues.Say | cues.Append) and cue.timings and not cue.audio:
        raise UserError('"timings" say when things happen in "audio", so send that too.', "timings")
    if isinstance(cue, cues.Say) and not (cue.audio or cue.open):
        if cue.pcm_rate:
            raise UserError(
                '"pcm_rate" describes "audio". Send that too, or "open": true to stream it.', "pcm_rate"
            )
        if not any(word.text for word in read_words(cue.text)):
            raise UserError(
                'The "say" cue needs "text" with a word to speak outside any [direction], or "audio".', "text"
            )
    if isinstance(cue, cues.Say) and cue.pcm_rate and cue.text.strip() and not cue.audio:
        raise UserError("This line is a stream of audio. Send text with the audio that says it.")


def _with_known_words(cue: Cue) -> Cue:
    match cue:
        case cues.Feel():
            return replace(cue, emotion=_choose(cue.emotion, EMOTION_WORDS, "emotion", "emotion"))
        case cues.Mask():
            words = {
                field: _choose(word, EMOTION_WORDS, "emotion", field)
                for field, word in cues.given(cue, _MASKED).items()
            }
            if len(words) > len(set(words.values())):
                raise UserError(
                    'A feeling cannot hide behind itself. Give "behind" another emotion.', "behind"
                )
            return replace(cue, **words)
        case cues.Motive() | cues.Need():
            known = _MOTIVES if isinstance(cue, cues.Motive) else {name: name for name in NEEDS}
            return replace(cue, name=_choose(cue.name, known, cues.cue_name(cue), "name"))
        case cues.Condition():
            return replace(cue, name=_choose(cue.name, _CUED_CONDITIONS, "condition", "name"))
        case cues.Gain():
            return replace(cue, layer=_choose(cue.layer, _LAYERS, "layer", "layer"))
        case cues.Mood(pleasure=None, arousal=None, dominance=None):
            raise UserError('The "mood" cue needs at least one of pleasure, arousal and dominance.')
        case cues.Turn() if (cue.to is None) == (cue.by is None):
            raise UserError(
                'The "turn" cue needs either "to" (a facing or a place) or "by" (degrees to the left).', "to"
            )
        case cues.Walk() | cues.Run() if cue.follow and not isinstance(cue.to, str):
            raise UserError('To follow, "to" must name an actor.', "to")
        case cues.Enter(queue=True):
            raise UserError('An actor who is not on stage has no queue. Give "enter" an "at" instead.', "at")
        case cues.Record(name=str(name)) if not is_plain_name(name):
            raise UserError(
                'A take\'s "name" is a plain one, such as "scene_1". The server chooses the folder.', "name"
            )
        case cues.Append(queue=True):
            raise UserError('"append" cannot be queued, since its line would wait for it for ever.')
        case cues.Pose():
            if flat := [bone for bone, q in cue.bones.items() if sum(c * c for c in q) < 0.25]:
                raise UserError(
                    f"The rotation of {_quoted(flat[0])} is not a unit quaternion [x, y, z, w].",
                    "bones",
                    flat[0],
                )
            bones = {_choose(bone, _BONES, "bone", "bones", bone): q for bone, q in cue.bones.items()}
            face = {
                _choose(name, _CHANNELS, "face channel", "face", name): value
                for name, value in cue.face.items()
            }
            return replace(cue, bones=bones, face=face)
        case cues.Track():
            return replace(cue, region=_choose(cue.region, _REGIONS, "region", "region"))
    return cue


def _choose(word: str, known: Mapping[str, Any], kind: str, *keys: str) -> Any:
    key = re.sub(r"[\s-]+", "_", word.strip().lower())
    if key not in known:
        raise UserError(f"There is no {kind} {_quoted(word)}. {suggest(key, known)}", *keys)
    return known[key]


def _lower_keys(data: dict[str, Any]) -> dict[str, Any]:
    fields = {key.strip().lower(): value for key, value in data.items()}
    if len(fields) < len(data):
        raise UserError("A field is given twice, in different letter case. Keep one of them.")
    return fields


def _refuse_unknown(fields: Mapping[str, Any], known: Collection[str], owner: str, *keys: str) -> None:
    for name in fields:
        if name not in known:
            raise UserError(f"{owner} has no field {_quoted(name)}. {suggest(name, known)}", *keys, name)


def _explained(error: msgspec.ValidationError, kind: type[Cue], fields: Mapping[str, Any]) -> UserError:
    if not (keys := keys_of(error)):
        return UserError(str(error))
    name = str(keys[0])
    wanted = ", or ".join(map(describe, fields_of(kind)[name].kinds))
    if name not in fields:
        return UserError(f'The "{kind.__struct_config__.tag}" cue needs "{name}": {wanted}.')
    return UserError(f'"{name}" must be {wanted}, not {_quoted(fields[name])}.', name)


def describe(kind: inspect.Type) -> str:
    """What a field takes, in words."""
    match kind:
        case inspect.UnionType():
            return ", or ".join(
                describe(part) for part in kind.types if not isinstance(part, inspect.NoneType)
            )
        case inspect.FloatType():
            return f"a number from {kind.ge:,.10g} to {kind.le:,.10g}"
        case inspect.IntType():
            return "a whole number" + (f" from {kind.ge:,} to {kind.le:,}" if kind.le else "")
        case inspect.LiteralType():
            return " or ".join(f'"{value}"' for value in kind.values)
        case inspect.ListType(item_type=inspect.FloatType(ge=float(least), le=float(most))) if least > 0:
            return f"[width, depth] or [width, height, depth], each from {least:g} to {most:,g} m"
        case inspect.StrType():
            return f"text of {kind.min_length or 0} to {kind.max_length} characters"
        case inspect.BytesType():
            size = f"at most {cues.MAX_AUDIO_BYTES // 10**6} MB"
            return f"a sound file of {size} in base64 (only a cue sheet or a show can name a file)"
        case inspect.VarTupleType():
            return 'a list of objects with "start" and "end" in seconds, and a "word" or a "phoneme"'
        case inspect.BoolType():
            return "true or false"
        case inspect.ListType(item_type=inspect.StrType()):
            return f"a list of at most {kind.max_length:,} names"
        case inspect.ListType():
            return f"[x, z] or [x, y, z], in metres within {cues.FLOOR_M:,.0f} of the origin"
        case inspect.DictType(value_type=inspect.FloatType()):
            return "an object of ARKit channel names and numbers from 0 to 1"
        case inspect.DictType():
            return "an object of bone names and quaternions [x, y, z, w]"
    return f"an object with any of {', '.join(TRAITS)}, each from -1 to 1"


def _quoted(value: Any) -> str:
    text = f'"{value}"' if isinstance(value, str) else "null" if value is None else repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
