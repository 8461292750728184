"""A library of gestures, clips, routines, hand shapes and styles. The built-in ones are like any user's."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any, get_args, get_type_hints

import msgspec

from affect.mind.rules import EventRule, Goal, ThingKind
from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from common.tables import keys_of, look_up
from motion.api import GestureDefinition, HandShape, check_gesture, hands_file
from server import cues
from server.base.toml_file import TomlFile
from server.clips.finding import find_clips
from server.cues.clip_parsing import parse_parts
from server.library.clips import (
    ClipDefinition,
    admit_steps,
    admitted,
    as_gesture,
    cues_with_files,
    listed_references,
)
from server.library.routines import Lengths, RoutineDefinition, every_cue
from server.library.rules import check_event, check_goal, check_kind
from server.library.styles import Style, check_style

LIBRARY_VERSION = 1
BUILT_IN = Path(__file__).with_name("built_in")
PLAIN_STYLE = "plain"
KINDS: dict[str, Any] = {
    "shape": HandShape,
    "clip": ClipDefinition,
    "gesture": GestureDefinition,
    "routine": RoutineDefinition,
    "style": Style,
    "kind": ThingKind,
    "event": EventRule,
    "goal": Goal,
}


class Library(msgspec.Struct):
    shape: dict[str, HandShape]
    gesture: dict[str, GestureDefinition] = {}
    clip: dict[str, ClipDefinition] = {}
    routine: dict[str, RoutineDefinition] = {}
    style: dict[str, Style] = {}
    kind: dict[str, ThingKind] = {}
    event: dict[str, EventRule] = {}
    goal: dict[str, Goal] = {}


@cache
def built_in_library() -> Library:
    return extend(Library(hands_file().shapes), sorted(BUILT_IN.glob("*.toml")), checked=False)


def extend(
    base: Library, paths: Sequence[Path], checked: bool = True, show: TomlFile | None = None
) -> Library:
    """A library with these files laid over another. A name that is used again replaces the earlier entry.

    A show's `clips` come first, so that its libraries can use them.
    Checking costs time at every start, so the built-in files are checked by a test instead.
    """
    library = Library(**{kind: dict(getattr(base, kind)) for kind in KINDS})
    sources: dict[tuple[str, str], tuple[TomlFile, str]] = {}
    if show:
        _add_clips(library, show)
    for file in map(TomlFile, paths):
        _add_clips(library, file)
        for kind, entries in _tables(file).items():
            for typed, entry in entries.items():
                with _blaming(file, kind, typed):
                    _add(library, kind, actor_id(typed), entry, file.path.parent)
                sources[kind, actor_id(typed)] = file, typed
    if checked:
        check_entries(
            library,
            sources,
            lambda kind, name: _blaming(sources[kind, name][0], kind, sources[kind, name][1]),
        )
    return library


def clip_ids(library: Library) -> set[str]:
    """Of all that it can play."""
    plans = [it.steps for it in library.routine.values()] + [it.plan for it in library.goal.values()]
    return {clip.file for clip in library.clip.values()} | {step["file"] for step in cues_with_files(plans)}


def _add_clips(library: Library, file: TomlFile) -> None:
    """All those in the folders and files that a library or a show lists as its `clips`."""
    try:
        for reference in listed_references(file.tables):
            for name, found in find_clips(file.path.parent, reference).items():
                clip = library.clip[actor_id(name)] = ClipDefinition(found.id)
                library.gesture[actor_id(name)] = as_gesture(clip)
    except UserError as error:
        raise file.blame(("clips",), error) from None


def _add(library: Library, kind: str, name: str, entry: object, folder: Path) -> None:
    admit_steps(entry, folder)
    getattr(library, kind)[name] = msgspec.convert(entry, KINDS[kind])
    if kind == "clip":
        library.clip[name] = admitted(library.clip[name], folder)
        library.gesture[name] = as_gesture(library.clip[name])


def check_entries(
    library: Library,
    entries: Collection[tuple[str, str]],
    blaming: Callable[[str, str], AbstractContextManager[None]] = lambda kind, name: nullcontext(),
) -> None:
    """Each by its kind and name. Raises UserError."""
    steps = {}
    for kind, name in entries:
        with blaming(kind, name):
            steps[kind, name] = _check(name, getattr(library, kind)[name], library)
    # Only now is it known that every routine which is called can be read.
    lengths = Lengths(library.routine)
    for (kind, name), its_steps in steps.items():
        with blaming(kind, name):
            lengths.check(its_steps, (name,) if kind == "routine" else ())


def _tables(file: TomlFile) -> dict[str, dict[str, Any]]:
    tables = {key: value for key, value in file.tables.items() if key != "clips"}
    if (version := tables.pop("version", LIBRARY_VERSION)) != LIBRARY_VERSION:
        mistake = f"It has version = {version!r}, and this Offbook reads version = {LIBRARY_VERSION}."
        raise file.blame(("version",), mistake)
    for kind, entries in tables.items():
        if kind not in KINDS:
            raise file.blame((kind,), f'A library has no "{kind}". {suggest(kind, KINDS)}')
        if not isinstance(entries, dict):
            raise file.blame((kind,), f"Give each {kind} a name, as in [{kind}.my_{kind}].")
    return tables


@contextmanager
def _blaming(file: TomlFile, kind: str, name: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise file.blame((kind, name), error) from None
    except msgspec.ValidationError as error:
        mistake = UserError(f"{error}{_advice(kind, error)}", *keys_of(error))
        raise file.blame((kind, name), mistake) from None


def _advice(kind: str, error: msgspec.ValidationError) -> str:
    if str(error).startswith("Invalid enum value") and len(keys := keys_of(error)) == 1:
        return f". Choose from: {', '.join(get_args(get_type_hints(KINDS[kind])[str(keys[0])]))}."
    if not str(error).startswith("Object contains unknown field"):
        return ""
    unknown = str(keys_of(error)[-1])
    tables = msgspec.json.schema(KINDS[kind])["$defs"].values()
    fields = {field for table in tables for field in table["properties"]} - {unknown}
    return f". {suggest(unknown, sorted(fields))}"


def _check(name: str, entry: object, library: Library) -> list[cues.ActorCue]:
    """Returns every cue that it could give."""
    steps = []
    match entry:
        case ClipDefinition():
            parse_parts(entry.parts)
            check_gesture(as_gesture(entry), library.shape)
        case GestureDefinition():
            if entry.clip:
                look_up(name, library.clip, "clip")
            check_gesture(entry, library.shape)
        case Style():
            check_style(entry)
            if entry.idle:
                look_up(actor_id(entry.idle), library.clip, "clip")
            for quirk in entry.quirks:
                look_up(actor_id(quirk.gesture), library.gesture, "gesture")
        case RoutineDefinition():
            steps = list(every_cue(entry.steps))
        case ThingKind():
            check_kind(entry, library)
        case EventRule():
            check_event(entry, library)
        case Goal():
            steps = check_goal(entry, library)
    for cue in steps:
        if isinstance(cue, cues.Gesture | cues.Routine | cues.PlayClip) and cue.name:
            look_up(actor_id(cue.name), getattr(library, cues.cue_name(cue)), cues.cue_name(cue))
    return steps
