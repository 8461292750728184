"""A stage as the cues that would rebuild it on an empty one: how things stand, and not what is under way."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from affect import direction
from affect.emotions import MOOD_AXES
from affect.temperament import TRAITS
from motion.core.vectors import Vec3, vec
from motion.moment import Gains
from server.stage import cues
from server.stage.company import Company
from server.stage.cues import CUES, Cue
from server.stage.frame import Thing
from server.stage.mind.character import character_cues
from server.stage.names import actor_id
from server.stage.set.furniture import SITTING_PLACES
from server.stage.set.pieces import NOBODY
from server.stage.speech.speaking import IN_A_LINE

DECIMALS = 4
BEYOND_THE_END = 1.5  # a rider enters this many times as far from a seesaw's middle as it sat, and gets on


def cues_that_rebuild(company: Company) -> list[Cue]:
    """The set comes first, then the entrances, then all that may name another actor."""
    return [
        *(placing_of(company, name) for name in company.set.things),
        *(entrance_of(company, who) for who in company.parts),
        *(cue for who in company.parts for cue in (*_feelings(company, who), *_bearing(company, who))),
        *(cue for who, part in company.parts.items() for cue in character_cues(who, part.mind)),
        *(
            cues.Nature(name, it.kind or None, list(it.features) or None, it.smell, it.taste, it.touch)
            for name, it in company.natures.items()
        ),
        *([msgspec.convert(company.story, cues.Story)] if company.story else ()),
    ]


def placing_of(company: Company, name: str) -> Cue:
    thing, piece = company.set.things[name], company.set[name]
    falling = piece.holder == NOBODY and piece.slipping_s < piece.slip_s
    return placing_at(
        thing, piece.settles.position if falling else company.set.position(name), company.set.yaw(name)
    )


def placing_at(thing: Thing, base: Iterable[float], yaw: float) -> Cue:
    position = _rounded(base)
    known: dict[str, Any] = {
        "name": thing.id,
        "position": _within_bounds(position) if thing.kind == "prop" else _on_the_floor(position),
        "facing": None if thing.shape == "spot" else _degrees(yaw),
        "shape": thing.shape,
        "size": list(thing.size),
    }
    if thing.kind == "seat":
        known["height"] = round(thing.size[1] * SITTING_PLACES[thing.shape][0].y, DECIMALS)
    kind = CUES[thing.kind]
    return kind(**{field: value for field, value in known.items() if field in kind.__struct_fields__})


def entrance_of(company: Company, who: str) -> cues.Enter:
    part, actor = company.parts[who], company[who]
    traits = {name: value for name, value in zip(TRAITS, _rounded(actor.affect.traits), strict=True) if value}
    position, seat = vec(actor.body.root.position), part.seat
    if _is_riding(company, who):
        end = SITTING_PLACES["seesaw"][part.place].z
        position, seat = company.set.point_of(seat, Vec3(0.0, 0.0, end * BEYOND_THE_END)), ""
    return cues.Enter(
        actor=who,
        position=_on_the_floor(_rounded(position)),
        facing=_degrees(actor.body.root.heading),
        name=part.name,
        body=part.body,
        temperament=msgspec.convert(traits, cues.Traits),
        style=part.style,
        voice=part.voice,
        language=part.language or None,
        seat=seat or None,
        left_hand=part.holding[0] or None,
        right_hand=part.holding[1] or None,
    )


def _feelings(company: Company, who: str) -> Iterator[Cue]:
    part, affect = company.parts[who], company[who].affect
    for other, value in part.liking.items():
        yield cues.Like(actor=who, target=other, value=value)
    for emotion, intensity, held, about in direction.feelings(affect, part.abouts):
        yield cues.Feel(
            actor=who,
            emotion=emotion,
            intensity=round(intensity, DECIMALS),
            hold=held and about != IN_A_LINE,  # that is held only until its line ends
            target=about.target or None,
            cause=about.cause,
        )
    if part.mask:
        yield cues.Mask(who, part.mask.emotion, part.mask.behind, part.mask.effort)
    mood = list(zip(MOOD_AXES, _rounded(affect.mood.clip(-1, 1)), affect.mood_held, strict=True))
    for hold in (False, True):
        if axes := {axis: value for axis, value, held in mood if held == hold}:
            yield msgspec.convert({"actor": who, "hold": hold, **axes}, cues.Mood)


def _bearing(company: Company, who: str) -> Iterator[Cue]:
    part, body = company.parts[who], company[who].body
    usual = company.library.style[part.style].layers
    for layer, value in zip(Gains.index, body.moment.wanted_gains.values.tolist(), strict=True):
        if value != usual.get(layer, 1.0):
            yield cues.Gain(actor=who, layer=layer, value=value)
    if any(weight != 1 for weight in part.tracking.values()):
        yield from (cues.Track(actor=who, region=z, weight=part.tracking.get(z, 1.0)) for z in cues.ZONES)
    if part.group:
        yield cues.Join(actor=who, group=part.group)
    if _is_riding(company, who):
        yield cues.Ride(actor=who, on=part.seat)
    target = part.look.target
    name = actor_id(target) if isinstance(target, str) else ""
    if part.look.priority == "will" and part.mind.autonomy:
        return  # it is part of a plan
    if isinstance(target, list) or name in company.parts or name in company.set.things:
        yield cues.Look(actor=who, target=name or target, steady=part.look.steady)
        if not (body.attention.may_turn or part.seat):  # it has since been told which way to face
            yield cues.Turn(actor=who, to=_degrees(body.root.heading))


def _is_riding(company: Company, who: str) -> bool:
    seat = company.parts[who].seat
    return bool(seat) and company.set.things[seat].shape == "seesaw"


def _rounded(values: Iterable[float]) -> list[float]:
    return [round(float(value), DECIMALS) + 0.0 for value in values]


def _on_the_floor(position: list[float]) -> list[float]:
    x, y, z = _within_bounds(position)
    return [x, y, z] if y else [x, z]


def _within_bounds(position: list[float]) -> list[float]:
    return [max(-cues.FLOOR_M, min(value, cues.FLOOR_M)) for value in position]


def _degrees(radians: float) -> float:
    return round(math.remainder(math.degrees(radians), 360), 2) + 0.0
