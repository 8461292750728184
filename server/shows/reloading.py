"""Carry the differences between two versions of a show on to a stage that is running."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from affect.temperament import TRAITS
from common.errors import Keys, UserError
from common.names import actor_id, display_name
from server import cues
from server.cues import HAND_NAMES, Cue, cue_name
from server.library.catalogue import built_in_library
from server.shows.show import Show
from server.stage.instant import control
from server.stage.instant.enter import props_of
from server.stage.instant.library_change import change_library, restyle
from server.stage.rebuilding import entrance_of, placing_of
from server.stage.stage import Stage
from server.stage.state.world import World

Entries = dict[tuple[str, str], tuple[Keys, Any]]  # the cue of each, by its kind and id


def revise(stage: Stage, old: Show, new: Show) -> None:
    """All of them, or else raise UserError and change nothing."""
    world = stage.world
    before = _entries(old)
    after = _entries(new)
    changes = [*_entry_changes(world, before, after), *_new_cues(stage, old, new)]
    checker = stage.checker()
    checker.library = new.library or built_in_library()
    for keys, cue in changes:
        try:
            if stage.due_tick(cue) <= stage.tick:
                checker.check(cue)
        except UserError as error:
            raise new.blame(keys, error) from None

    change_library(stage.scheduler, checker.library)
    for (kind, who), (_, entrance) in after.items():
        if kind == "enter" and who in world.actors:
            _recast(world, who, before.get((kind, who), ((), cues.Enter(actor=who)))[1], entrance)
            stage.scheduler.rouse(who)
    cut_out = _script(old) - _script(new)
    if cut_out:
        control.unschedule(stage.scheduler, "a reload", lambda cue: _draw(cut_out, cue))
    stage.take([cue for _, cue in changes])


def _is_scripted(keys: Keys) -> bool:
    """A line of an actor's character is a cue like any other, given again when it is edited."""
    return keys[0] == "cues" or len(keys) > 2


def _entries(show: Show) -> Entries:
    placed = ((keys, cue) for keys, cue in show.placed_cues() if not _is_scripted(keys))
    return {(cue_name(cue), actor_id(str(keys[1]))): (keys, cue) for keys, cue in placed}


def _entry_changes(world: World, before: Entries, after: Entries) -> Iterator[tuple[Keys, Cue]]:
    def is_on_stage(kind: str, name: str) -> bool:
        thing = world.set.things.get(name)
        return name in world.actors if kind == "enter" else bool(thing and thing.kind == kind)

    for kind, name in before:
        if (kind, name) not in after and is_on_stage(kind, name):
            yield (), cues.Exit(actor=name) if kind == "enter" else cues.Remove(name=name)
    in_hand = {prop for _, cue in after.values() if isinstance(cue, cues.Enter) for prop in props_of(cue)}
    for (kind, name), (keys, cue) in after.items():
        was = before.get((kind, name), ((), None))[1]
        if cue == was or (name in in_hand and world.holder_of(name)):
            continue
        if not is_on_stage(kind, name):
            # An actor who has made an exit stays off.
            changes = [] if was and kind == "enter" else [cue]
        elif kind == "enter":
            changes = list(_directions(world, name, was or cues.Enter(actor=name), cue))
        else:
            changes = _redress(world, name, was, cue) if was else [cue]
        yield from ((keys, change) for change in changes)


def _redress(world: World, name: str, was: Any, cue: Any) -> list[Cue]:
    """A thing stays where it has got to, unless that is what was edited."""
    present = asdict(placing_of(world, name))
    unedited = (field for field in ("position", "facing") if getattr(was, field) == getattr(cue, field))
    wanted = cue if world.holder_of(name) else replace(cue, **{field: present[field] for field in unedited})
    # Naming a thing again would keep the fields that are now left out.
    afresh = any(value is None and getattr(was, field) is not None for field, value in asdict(cue).items())
    return [*([cues.Remove(name=name)] if afresh else []), wanted]


def _directions(world: World, who: str, was: cues.Enter, cue: cues.Enter) -> Iterator[Cue]:
    """What takes an actor from how it is to what has been edited, with no jump."""
    present = entrance_of(world, who)

    def edited(field: str) -> bool:
        return getattr(cue, field) not in (getattr(was, field), getattr(present, field))

    if edited("body") and (body := cue.body or world.own_body(who)) != present.body:
        yield cues.Wear(actor=who, body=body)
    old_traits, traits = asdict(was.temperament), asdict(cue.temperament)
    if changed := {name: traits[name] or 0.0 for name in TRAITS if traits[name] != old_traits[name]}:
        yield msgspec.convert({"actor": who, **changed}, cues.Temperament)
    if edited("seat"):
        yield cues.Sit(actor=who, on=cue.seat) if cue.seat else cues.Stand(actor=who)
    if not cue.seat and edited("position") and cue.position:
        yield cues.Walk(actor=who, to=cue.position, facing=cue.facing)
    elif not cue.seat and edited("facing") and cue.facing is not None:
        yield cues.Turn(actor=who, to=cue.facing)
    for hand, held, wanted in zip(HAND_NAMES, props_of(present), props_of(cue), strict=True):
        if edited(f"{hand}_hand") and held != wanted:
            yield from [cues.Put(actor=who, prop=held, queue=True)] if held else ()
            yield from [cues.Take(actor=who, prop=wanted, hand=hand, queue=True)] if wanted else ()


def _recast(world: World, who: str, was: cues.Enter, cue: cues.Enter) -> None:
    """The fields of an entrance that no cue can change."""
    state = world.actors[who]
    if (cue.name, cue.actor) != (was.name, was.actor):
        state.name = cue.name or display_name(cue.actor)
        world.revision += 1
    if (cue.voice, cue.body) != (was.voice, was.body):
        state.voice = cue.voice or world.own_voice(who, cue.body or who)
    if cue.language != was.language:
        state.language = cue.language or ""
    if cue.style != was.style:
        style = actor_id(cue.style) if cue.style else world.own_style(who)
        restyle(world, who, world.library.style[state.style], style)


def _script(show: Show) -> Counter[bytes]:
    return Counter(msgspec.json.encode(cue) for keys, cue in show.placed_cues() if _is_scripted(keys))


def _new_cues(stage: Stage, old: Show, new: Show) -> Iterator[tuple[Keys, Cue]]:
    """One whose time has gone by is passed over. One with no time is given now."""
    known = _script(old)
    for keys, cue in new.placed_cues():
        if _is_scripted(keys) and not _draw(known, cue) and (not cue.at or stage.due_tick(cue) >= stage.tick):
            yield keys, cue


def _draw(counts: Counter[bytes], cue: Cue) -> bool:
    """Whether the cue is among these. If so, it is counted off."""
    if found := counts[key := msgspec.json.encode(cue)] > 0:
        counts[key] -= 1
    return found
