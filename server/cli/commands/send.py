"""The command that sends a cue from a shell. It learns the cues from the server, and so starts quickly."""

import json
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from server.cli.remote import Token, Url, remote_stage

SETTINGS = {"ignore_unknown_options": True}  # or -0.4 would be taken for an option
BY_NAME_ONLY = ("cue", "id", "at", "queue", "priority")
JSON_TYPES = {
    "number": (int, float),
    "integer": (int,),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}

Rule = dict[str, Any]  # a field's part of the JSON Schema


def send(
    words: Annotated[
        list[str],
        Argument(metavar="WORD", help="A cue, its values and FIELD=VALUE pairs; or JSON; or - for a pipe."),
    ],
    wait: Annotated[bool, Option("--wait", help="Wait until it has ended, and fail if it fails.")] = False,
    timeout: Annotated[float | None, Option(min=0, metavar="SECONDS", help="Wait, but only so long.")] = None,
    url: Url = None,
    token: Token = None,
) -> None:
    """Send a cue to a running server, as in: offbook send feel ada anger intensity=0.8"""
    if unknown := [word for word in words if re.match(r"--[a-z]", word)]:
        raise BadParameter(f"There is no option {unknown[0]}. Give a cue's fields as FIELD=VALUE.")
    written = _read_json(words) if words == ["-"] or words[0].lstrip().startswith(("{", "[")) else None
    with remote_stage(url, token) as stage:
        sent = stage.send(cue_from_words(words, stage.get("schema")["$defs"]) if written is None else written)
        if wait or timeout is not None:
            sent.wait(timeout)


def cue_from_words(words: list[str], definitions: dict[str, Any]) -> dict[str, Any]:
    """Bare values fill the fields in order. What fits no field is left for the server to explain."""
    name = words[0].lower().replace("-", "_")
    if name not in definitions:
        return {"cue": name}
    rules: dict[str, Rule] = definitions[name]["properties"]
    pairs = [re.fullmatch(r"([A-Za-z_]+)=(.*)", word, re.DOTALL) for word in words[1:]]
    named = {pair[1].lower(): pair[2] for pair in pairs if pair}
    bare = [word for word, pair in zip(words[1:], pairs, strict=True) if not pair]
    # A second word of an unquoted line would otherwise be taken for the listener, and a third for the voice.
    free = [field for field in rules if field not in BY_NAME_ONLY and field not in named]
    free = free[: free.index("text") + 1] if "text" in free else free
    if len(bare) > len(free):
        advice = 'Put text with spaces in "double quotes", and write a point as 0,3.'
        raise BadParameter(f'"{name}" has no field left for "{bare[len(free)]}". {advice}')
    given = dict(zip(free, bare, strict=False)) | named
    cue = {"cue": name} | {field: _value(text, rules.get(field, {})) for field, text in given.items()}
    return _with_local_clip(cue) if name == "clip" else cue


def _with_local_clip(cue: dict[str, Any]) -> dict[str, Any]:
    """A word with a file's ending is a `file`. One that is on this machine is uploaded."""
    if "file" not in cue and re.search(r"\.[a-z]{3,4}$", cue.get("name", ""), re.IGNORECASE):
        cue["file"] = cue.pop("name")
    with suppress(OSError):
        if (path := Path(cue.get("file", ""))).is_file():
            cue["file"] = path
    return cue


def _value(text: str, rule: Rule) -> Any:
    if "contentEncoding" in rule:
        return Path(text)
    choices = [
        choice.get("type", "object" if "$ref" in choice else "") for choice in rule.get("anyOf", [rule])
    ]
    wanted = [kind for choice in choices for kind in JSON_TYPES.get(choice, ())]
    literal = text.lower() if text in ("True", "False") else text  # as PowerShell writes $true
    for read in (json.loads, float, _point):
        with suppress(ValueError):
            if type(value := read(literal)) in wanted:
                return value
    return text


def _point(text: str) -> list[float]:
    x, z, *more = map(float, text.split(","))
    return [x, z, *more]


def _read_json(words: list[str]) -> Any:
    from server.base.files import decode_text

    try:
        text = decode_text(sys.stdin.buffer.read(), "the input") if words == ["-"] else " ".join(words)
        return json.loads(text) or []
    except (ValueError, RecursionError) as error:
        advice = "A shell may strip its quotes. Words are safer: offbook send feel ada anger"
        raise BadParameter(f"This is not valid JSON ({error}). {advice}") from None
