"""A stage as the cues that would rebuild it on an empty one: how things stand, and not what is under way."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from affect import direction
from affect.emotions import MOOD_AXES
from affect.temperament import TRAITS
from common.names import actor_id
from motion.api import eyes, manner, placement, resting
from motion.core.vectors import Vec3
from motion.world.pieces import NOBODY
from server import cues
from server.cues import CUES, Cue
from server.stage.frame import Thing
from server.stage.mind.character import character_cues
from server.stage.set.furniture import SITTING_PLACES
from server.stage.speech.speaking import IN_A_LINE
from server.stage.state.playback import definition_for
from server.stage.state.world import World

DECIMALS = 4
BEYOND_THE_END = 1.5  # a rider enters this many times as far from a seesaw's middle as it sat, and gets on


def cues_that_rebuild(world: World) -> list[Cue]:
    """The set comes first, then the entrances, then all that may name another actor."""
    return [
        *(placing_of(world, name) for name in world.set.things),
        *(entrance_of(world, who) for who in world.actors),
        *(cue for who in world.actors for cue in (*_feelings(world, who), *_bearing(world, who))),
        *(cue for who, state in world.actors.items() for cue in character_cues(who, state.mind)),
        *(
            cues.Nature(name, it.kind or None, list(it.features) or None, it.smell, it.taste, it.touch)
            for name, it in world.natures.items()
        ),
        *([msgspec.convert(world.story, cues.Story)] if world.story else ()),
    ]


def clips_that_stay(world: World) -> list[Cue]:
    """Those that loop or hold until they are stopped. To a show, that is how things stand."""
    actions = (action for state in world.actors.values() for action in state.actions)
    given = (action.cue for action in actions if action.reports and action.started)
    return [
        replace(cue, at=None, id=None, queue=False)
        for cue in given
        if isinstance(cue, cues.PlayClip)
        and cue.seconds is None
        and (cue.file or actor_id(cue.name or "") in world.library.clip)
        if cue.hold or definition_for(cue, world.library).loop
    ]


def placing_of(world: World, name: str) -> Cue:
    """A prop that lies on its side is stood up."""
    layout, thing = world.set, world.set.things[name]
    is_loose = layout[name].holder == NOBODY
    cue = placing_at(thing, layout.footing(name) if is_loose else layout.position(name), layout.yaw(name))
    return replace(cue, open=True) if isinstance(cue, cues.Obstacle) and layout.is_open(name) else cue


def placing_at(thing: Thing, base: Iterable[float], yaw: float) -> Cue:
    position = _rounded(base)
    known: dict[str, Any] = {
        "name": thing.id,
        "position": cues.on_the_floor(position) if thing.kind == "prop" else _on_the_floor(position),
        "facing": None if thing.shape == "spot" else _degrees(yaw),
        "shape": thing.shape,
        "size": list(thing.size),
    }
    if thing.kind == "seat":
        known["height"] = round(thing.size[1] * SITTING_PLACES[thing.shape][0].y, DECIMALS)
    kind = CUES[thing.kind]
    return kind(**{field: value for field, value in known.items() if field in kind.__struct_fields__})


def entrance_of(world: World, who: str) -> cues.Enter:
    state, actor = world.actors[who], world[who]
    traits = {name: value for name, value in zip(TRAITS, _rounded(actor.affect.traits), strict=True) if value}
    position = placement.position(actor.body)
    seat = state.seat
    if _is_riding(world, who):
        end = SITTING_PLACES["seesaw"][state.place].z
        position = world.set.point_of(seat, Vec3(0.0, 0.0, end * BEYOND_THE_END))
        seat = ""
    return cues.Enter(
        actor=who,
        position=_on_the_floor(_rounded(position)),
        facing=_degrees(placement.heading(actor.body)),
        name=state.name,
        body=state.body,
        temperament=msgspec.convert(traits, cues.Traits),
        style=state.style,
        voice=state.voice,
        language=state.language or None,
        seat=seat or None,
        left_hand=state.holding[0] or None,
        right_hand=state.holding[1] or None,
    )


def _feelings(world: World, who: str) -> Iterator[Cue]:
    state, affect = world.actors[who], world[who].affect
    for other, value in state.liking.items():
        yield cues.Like(actor=who, target=other, value=value)
    for emotion, intensity, held, about in direction.feelings(affect, state.abouts):
        yield cues.Feel(
            actor=who,
            emotion=emotion,
            intensity=round(intensity, DECIMALS),
            hold=held and about != IN_A_LINE,  # that is held only until its line ends
            target=about.target or None,
            cause=about.cause,
        )
    if state.mask:
        yield cues.Mask(who, state.mask.emotion, state.mask.behind, state.mask.effort)
    mood = list(zip(MOOD_AXES, _rounded(affect.mood.clip(-1, 1)), affect.mood_held, strict=True))
    for hold in (False, True):
        if axes := {axis: value for axis, value, held in mood if held == hold}:
            yield msgspec.convert({"actor": who, "hold": hold, **axes}, cues.Mood)


def _bearing(world: World, who: str) -> Iterator[Cue]:
    state, body = world.actors[who], world[who].body
    usual = world.library.style[state.style].layers
    for layer, value in manner.gains(body).items():
        if value != usual.get(layer, 1.0):
            yield cues.Gain(actor=who, layer=layer, value=value)
    for name, amount in resting.conditions(body).items():
        yield cues.Condition(actor=who, name=name, amount=amount)
    if any(weight != 1 for weight in state.tracking.values()):
        yield from (cues.Track(actor=who, region=z, weight=state.tracking.get(z, 1.0)) for z in cues.ZONES)
    if state.group:
        yield cues.Join(actor=who, group=state.group)
    if _is_riding(world, who):
        yield cues.Ride(actor=who, on=state.seat)
    if state.posture:
        yield state.posture
    target = state.look.target
    name = actor_id(target) if isinstance(target, str) else ""
    if state.look.priority == "will" and state.mind.autonomy:
        return  # it is part of a plan
    if isinstance(target, list) or name in world.actors or name in world.set.things:
        yield cues.Look(actor=who, target=name or target, steady=state.look.steady)
        if not (eyes.feet_may_follow(body) or state.seat or state.posture):  # it was told which way to face
            yield cues.Turn(actor=who, to=_degrees(placement.heading(body)))


def _is_riding(world: World, who: str) -> bool:
    seat = world.actors[who].seat
    return bool(seat) and world.set.things[seat].shape == "seesaw"


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), DECIMALS) + 0.0 for value in values]


def _on_the_floor(position: list[float]) -> list[float]:
    x, y, z = cues.on_the_floor(position)
    return [x, y, z] if y else [x, z]


def _degrees(radians: float) -> float:
    return round(math.remainder(math.degrees(radians), 360), 2) + 0.0
