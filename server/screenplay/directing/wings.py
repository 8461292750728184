"""Bring characters on and take them off. They keep their minds, and bring their past the first time."""

from collections.abc import Iterable

import numpy as np
from msgspec.structs import replace

from affect.emotions import HALF_LIVES_S
from affect.state import AFFECT
from server.screenplay.directing import inner_life
from server.screenplay.directing.floor import StageFloor
from server.screenplay.directing.performance import Offstage
from server.stage import cues
from server.stage.actions.action import NEVER
from server.stage.names import actor_id


def bring_on(
    floor: StageFloor, who: str, position: cues.Place, props: Iterable[str], facing_deg: float, seat: str = ""
) -> None:
    """With no seat or prop to be had, it comes without."""
    character, company = floor.character(who), floor.company
    entrance = character.entrance if character else cues.Enter(actor=who)
    bare = replace(entrance, position=position, facing=facing_deg, seat=None, left_hand=None, right_hand=None)
    props = [prop for prop in props if prop in company.set.things and not company.holder_of(prop)]
    right, left, *_ = *props, None, None
    if seat or props:
        floor.give(replace(bare, seat=seat or None, right_hand=right, left_hand=left))
    if who not in company.parts:
        floor.give(bare)


def leave(floor: StageFloor, who: str) -> None:
    """An actor is about to exit, on whoever's cue."""
    if role := floor.performance.roles.get(who):
        part = floor.company.parts[who]
        affects = floor.company.records["affect"]
        affect = {name: affects[name][part.slot].tolist() for name in AFFECT.names or ()}
        role.offstage = Offstage(part.mind, part.liking, part.abouts, affect, floor.now_s)
        role.averted, role.touching, role.scaled_for = False, False, 0
        role.placed_until, role.eyes_until, role.steps_taken, role.pressure = 0, 0, 0, {}


def arrive(floor: StageFloor, who: str) -> None:
    """An actor has just entered, on whoever's cue."""
    if not floor.character(who):
        return
    role, part = floor.performance.role(who), floor.company.parts[who]
    part.taste = floor.performance.tastes.get(who, {})
    if role.offstage:
        _remember(floor, who, role.offstage)
        role.offstage, part.mask = None, role.mask_given
    if not role.has_entered:
        role.has_entered = True
        _tell_the_past(floor, who)
        inner_life.let_the_past_fade(floor, who)
    floor.company.settle(who)


def _remember(floor: StageFloor, who: str, kept: Offstage) -> None:
    company = floor.company
    part, affects = company.parts[who], company.records["affect"]
    part.mind, part.liking, part.abouts = kept.mind, kept.liking, kept.abouts
    part.mind.wake_tick, part.mind.intention = NEVER, None
    for name, values in kept.affect.items():
        affects[name][part.slot] = values
    affect = company[who].affect
    faded = np.exp2((kept.left_s - floor.now_s) / HALF_LIVES_S[affect.emotion])
    affect.intensity[:] *= np.where(affect.held, 1.0, faded)
    company.tell_likings(of=who)
    floor.stage.minds.rouse(who)


def _tell_the_past(floor: StageFloor, who: str) -> None:
    for cue in floor.performance.play.backstory:
        if isinstance(cue, cues.ActorCue):
            if actor_id(cue.actor) == who:
                floor.give(cue)
        elif isinstance(cue, cues.Event) and (cue.witnesses is None or who in map(actor_id, cue.witnesses)):
            tell(floor, who, cue)


def tell(floor: StageFloor, who: str, event: cues.Event) -> None:
    """It takes the news in at once."""
    floor.give(replace(event, witnesses=[who], position=None, at=None))
    floor.stage.events += floor.stage.minds.think_now(who)
