"""Write a stage as a show file. It names files in the running show's words, and never by this machine's."""

import re
from collections.abc import Iterable
from typing import Any

import msgspec
import tomli_w

from server import cues
from server.avatars.registry import BODIES, avatar_named, keep
from server.clips.carrying import keep_clip
from server.cues import Cue
from server.library.clips import source_fields
from server.shows.show import PIECE_KINDS, SHOW_VERSION, Show

_AVATAR_SETTING = re.compile(r",\s*avatar\s*=\s*(.*?)\s*(?=,\s*\w+\s*=|$)", re.IGNORECASE)
_LIST_OF_NUMBERS = re.compile(r"\[\n(?: +[-+.e\d]+,\n)+ *\]")


def write_show(
    rebuilding: Iterable[Cue], seed: int, outputs: Iterable[tuple[str, str, str]], running: Show
) -> str:
    """Each output is its kind, its target as it was written, and the body that it is for, if any."""
    tables: dict[str, Any] = {"library": running.written.library, "clips": running.written.clips, "cues": []}
    tables |= {f"{kind}s": {} for kind in PIECE_KINDS} | {"cast": {}, "outputs": {}}
    bodies, clips = _bodies(running), _clips(running)

    def written(body: str) -> str:
        return bodies.get(body) or keep(avatar_named(body))

    for cue in rebuilding:
        fields = msgspec.to_builtins(cue)
        if isinstance(cue, cues.SetCue) and cues.cue_name(cue) in PIECE_KINDS:
            tables[f"{fields['cue']}s"][cue.name] = _without(fields, "cue", "name")
        elif isinstance(cue, cues.Enter):
            body = {"body": written(cue.body)} if cue.body else {}
            tables["cast"][cue.actor] = body | _without(fields, "cue", "actor", "body")
        elif isinstance(cue, cues.PlayClip) and cue.file:
            tables["cues"].append(fields | (clips.get(cue.file) or {"file": keep_clip(cue.file)}))
        elif not isinstance(cue, cues.Feel | cues.Mood) or cue.hold:
            tables["cues"].append(fields)
    own_outputs = {(kind, target.strip()) for kind, target in running.outputs}
    for kind, target, avatar in outputs:
        is_ready = not avatar or (kind, target) in own_outputs
        kept = target if is_ready else f"{_AVATAR_SETTING.sub('', target)},avatar={written(avatar)}"
        tables["outputs"].setdefault(kind, []).append(kept)
    if running.written.outputs.takes:
        tables["outputs"]["takes"] = running.written.outputs.takes
    for kind, wish in running.tracking:
        tables.setdefault("tracking", {}).setdefault(kind, []).append(wish)
    filled = {key: table for key, table in tables.items() if table}
    text = tomli_w.dumps({"version": SHOW_VERSION, "seed": seed, **filled})
    # A point is easier to read and to edit on one line.
    return _LIST_OF_NUMBERS.sub(lambda found: f"[{' '.join(found[0][1:-1].split()).rstrip(',')}]", text)


def _bodies(show: Show) -> dict[str | None, str]:
    """What to write for each body that a restarted server would know."""
    bodies: dict[str | None, str] = {name: name for name in BODIES}
    for entry, cue in zip(show.written.entries().values(), show.cues, strict=True):
        if isinstance(cue, cues.Enter | cues.Wear):
            for key, value in entry.items():
                if key.strip().lower() == "body":
                    bodies.setdefault(cue.body, value)
    return bodies


def _clips(show: Show) -> dict[str | None, dict[str, Any]]:
    """The fields by which it names each clip's file."""
    written = zip(show.written.entries().values(), show.cues, strict=True)
    return {cue.file: source_fields(entry) for entry, cue in written if isinstance(cue, cues.PlayClip)}


def _without(fields: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in names and value != {}}
