"""A stage as the contents of a save, and the stage that is rebuilt from them."""

from types import MappingProxyType
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from affect.mind.state import Mind
from motion.api import clips
from server import cues
from server.avatars.registry import BODIES
from server.clips.registry import held_clips
from server.cues import Cue
from server.cues.parsing import parse_cues
from server.library.catalogue import KINDS, Library, built_in_library, check_entries, clip_ids
from server.saves import snapshot
from server.saves.format import LARGEST_NUMBER, SAVE_VERSION, Contents, SavedMind, SavedPerformance
from server.screenplay.directing.director import ScreenplayDirector, performance_on
from server.screenplay.directing.performance import Performance
from server.screenplay.play import ID_PREFIX
from server.stage.instant.pose import poses_held
from server.stage.mind.character import character_cues
from server.stage.rebuilding import cues_that_rebuild
from server.stage.stage import Stage


def contents_of(stage: Stage) -> Contents:
    world = stage.world
    performance = performance_on(stage)
    states = world.actors
    waiting = [cue for _, cue in stage.waiting]
    under_way = [a.cue for state in states.values() for a in state.actions if a.reports]
    worn = {state.body for state in states.values()} | {
        getattr(cue, "body", None) or "" for cue in waiting + under_way
    }
    bodies = sorted(worn - {"", *BODIES})
    minds = _plain_copy({who: state.mind for who, state in states.items()}, dict[str, Mind])
    return Contents(
        SAVE_VERSION,
        snapshot.BUILD_ID,
        bodies,
        stage.seed,
        stage.rate,
        stage.tick,
        stage.acted_ticks,
        {kind: _own_entries(world.library, kind) for kind in KINDS},
        [*cues_that_rebuild(world), *poses_held(world, stage.tracked)],  # type: ignore[list-item]
        under_way,
        stage.waiting,  # type: ignore[arg-type]
        msgspec.convert(minds, dict[str, SavedMind], from_attributes=True),
        _saved_performance(performance) if performance else None,
        stage.speed,
    )


def clip_ids_on(stage: Stage) -> set[str]:
    """Of all that it may yet play. A clip can outlast both its action and its place in the library."""
    world = stage.world
    given = [cue for _, cue in stage.waiting] + [a.cue for it in world.actors.values() for a in it.actions]
    keys = clips.keys_in_use(world.bodies)
    playing = {clip.id for clip in held_clips() if clip.stored.key in keys}
    cued = {cue.file for cue in given if isinstance(cue, cues.PlayClip) and cue.file}
    return clip_ids(world.library) | cued | playing


def _plain_copy(inner: Any, kind: Any) -> Any:
    """With none of NumPy's numbers, which `convert` refuses."""
    return msgspec.msgpack.decode(msgspec.msgpack.encode(inner, enc_hook=snapshot.as_builtin), type=kind)


def _saved_performance(performance: Performance) -> SavedPerformance:
    plain = _plain_copy(performance.between_beats(), Performance)
    for kept in filter(None, (role.offstage for role in plain.roles.values())):
        kept.affect = MappingProxyType(kept.affect)  # `convert` would read a dict by the stored names
    return msgspec.convert(plain, SavedPerformance, from_attributes=True)


def _as_performance(saved: SavedPerformance) -> Performance:
    for kept in filter(None, (role.offstage for role in saved.roles.values())):
        kept.affect = {name: values for name, values in asdict(kept.affect).items() if values}  # type: ignore[assignment]
    return msgspec.convert(saved, Performance, from_attributes=True)


def _own_entries(library: Library, kind: str) -> dict[str, Any]:
    built_in = getattr(built_in_library(), kind)
    return {name: entry for name, entry in getattr(library, kind).items() if entry != built_in.get(name)}


def rebuild(contents: Contents) -> Stage:
    """Bodies start at rest where they were, and what was under way starts again."""
    built_in = msgspec.to_builtins(built_in_library())
    library = msgspec.convert(
        {kind: built_in[kind] | contents.library.get(kind, {}) for kind in KINDS}, Library
    )
    check_entries(library, [(kind, name) for kind in KINDS for name in contents.library.get(kind, ())])
    _check_numbers(msgspec.to_builtins([contents.minds, contents.performance]))
    stage = Stage(contents.seed, contents.rate, library)
    stage.tick, stage.acted_ticks = contents.tick, contents.acted_ticks
    stage.take(contents.stage)
    for who, mind in msgspec.convert(contents.minds, dict[str, Mind], from_attributes=True).items():
        mind.needs = Mind().needs | mind.needs
        parse_cues(msgspec.to_builtins(list(character_cues(who, mind))))  # which checks its names and ranges
        stage.world.actors[who].mind = mind
        if mind.intention:
            mind.intention.outcome = mind.intention.outcome or "interrupted"
    stage.speed = contents.speed or 1.0
    if contents.performance:
        stage.director = director = ScreenplayDirector(stage, _as_performance(contents.performance))
        director.give_tastes(director.performance.tastes)
    again: list[Cue] = [replace(cue, at=None) for cue in contents.under_way if not _is_directors(cue)]
    later: list[Cue] = [
        replace(c, at=min(tick / stage.rate, cues.LATEST_S))
        for tick, c in contents.waiting
        if not _is_directors(c)
    ]
    # Through the queue, so that one which no longer makes sense fails alone.
    stage.waiting = [(stage.tick, cue) for cue in again]
    stage.take([cue for cue in later if stage.due_tick(cue) > stage.tick])
    stage.waiting[:0] = [(stage.tick, cue) for cue in later if stage.due_tick(cue) <= stage.tick]
    stage.events = []
    stage.given = []
    stage.world.next_thought_tick = 0
    return stage


def _check_numbers(data: object) -> None:
    if isinstance(data, float) and abs(data) > LARGEST_NUMBER:
        raise ValueError(f"{data:g} is out of range")
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list | tuple) else ():
        _check_numbers(part)


def _is_directors(cue: Cue) -> bool:
    """The director gives its own cues again."""
    return str(cue.id).startswith(ID_PREFIX)
