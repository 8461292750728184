"""What each cue that takes no time does to the company."""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from affect import direction
from affect.emotions import MOOD_AXES
from affect.temperament import TRAITS
from motion.core.vectors import vec
from motion.face.arkit import CHANNEL_INDEX
from motion.moment import Gains
from motion.placing import put_body
from motion.rig.outside import hand_back
from motion.rig.skeleton import BONE_INDEX
from motion.state import Body
from motion.walking.saddle import straddle
from server.stage import cues, entering, places
from server.stage.actions.action import HANDS, LEGS, Action, Player
from server.stage.actions.agenda import Agenda
from server.stage.company import Company
from server.stage.cues import PRIORITIES, Cue, cue_name, given
from server.stage.looking import look
from server.stage.names import actor_id, display_name
from server.stage.set.dressing import dress
from server.stage.speech import lines

# Actors who enter with no position fill rows from the origin, this far apart.
SPACING_M, ROW_LENGTH = 1.2, 41
ROOT_JUMP_M = 2.5  # an owner who moves the root further than this at once makes a cut
BODILESS = ("wait", "pursue", "say", "listen", "think")


def apply(cue: Cue, agenda: Agenda) -> None:
    """Carry out a cue that has been checked."""
    company = agenda.company
    if isinstance(cue, cues.SetCue):
        return dress(cue, agenda)
    if isinstance(cue, cues.Record | cues.Reload):
        return None  # they are a live stage's business
    assert isinstance(cue, cues.ActorCue)
    who = actor_id(cue.actor)
    if isinstance(cue, cues.Enter):
        entering.check_belongings(cue, company)
        _enter(cue, who, company)
        entering.take_up_belongings(cue, agenda)
        return agenda.rouse(who)
    actor = company[who]
    match cue:
        case cues.Exit():
            _exit(who, agenda)
        case cues.Wear():
            _wear(cue, who, agenda)
        case cues.Cut():
            _cut(cue, who, agenda)
        case cues.Feel():
            about = direction.About(actor_id(cue.target) if cue.target else "", cue.cause)
            feeling = direction.Feeling(cue.emotion, cue.intensity, cue.hold, about)
            direction.feel(actor.affect, company.parts[who].abouts, feeling)
        case cues.Mood():
            direction.set_mood(actor.affect, given(cue, MOOD_AXES), cue.hold)
        case cues.Temperament():
            direction.set_temperament(actor.affect, given(cue, TRAITS))
        case cues.Calm():
            direction.calm(actor.affect)
            company.parts[who].mask = None
        case cues.Like():
            company.parts[who].liking[actor_id(cue.target)] = cue.value
            company.tell_likings(of=who)
        case cues.Look():
            look(company, cue, agenda.stage.tick)
        case cues.Append():
            lines.append(Player(agenda, who), cue)
        case cues.Hush():
            lines.hush(Player(agenda, who), cue)
        case cues.Stop():
            _stop(cue, who, agenda)
        case cues.Release():
            _release(cue, who, agenda)
        case cues.Gain():
            actor.body.moment.wanted_gains.values[Gains.index[cue.layer]] = cue.value
        case cues.Pose():
            _pose(cue, who, agenda)
        case cues.Track():
            _track(cue, who, company)


def _enter(cue: cues.Enter, who: str, company: Company) -> None:
    position = cue.position or _free_spot(company)
    body = cue.body or company.own_body(who)
    style = actor_id(cue.style) if cue.style else company.own_style(who)
    actor = company.add(who, cue.name or display_name(cue.actor), body, style)
    voice = company.own_voice(who, body)
    company.parts[who].voice, company.parts[who].language = cue.voice or voice, cue.language or ""
    direction.set_temperament(actor.affect, given(cue.temperament, TRAITS))
    direction.calm(actor.affect)
    _place(actor.body, position, cue.facing, company)
    company.settle(who)


def _free_spot(company: Company) -> list[float]:
    taken = set(map(tuple, np.round(places.others_spots(company, "") / SPACING_M).astype(int).tolist()))
    boxes = company.set.boxes()
    free = (np.multiply(spot, SPACING_M) for spot in _spots() if spot not in taken)
    return list(map(float, next(spot for spot in free if (boxes.gaps(spot) > SPACING_M / 4).all())))


def _spots() -> Iterator[tuple[int, int]]:
    for row in count():
        for place in range(ROW_LENGTH):
            yield (place + 1) // 2 * (1 if place % 2 else -1), -row


def _place(body: Body, to: cues.Place | None, facing: float | cues.Place | None, company: Company) -> None:
    position, heading = places.spot(company, to) if to else vec(body.root.position), body.root.heading
    if facing is not None:
        heading = places.heading(company, facing, position)
    elif isinstance(to, str):
        heading = company.set.yaw(actor_id(to))
    put_body(body, position, heading)


def _exit(who: str, agenda: Agenda) -> None:
    company = agenda.company
    agenda.stop(who, len(PRIORITIES), '"exit"')
    lines.drop_unwanted(Player(agenda, who), leaving=True)
    meeting = company.records["body"]["ties"]["meeting"]
    for other, part in company.parts.items():
        if meeting[part.slot] == company.parts[who].slot:
            meeting[part.slot] = -1
            agenda.rouse(other)
    company.remove(who)


def _wear(cue: cues.Wear, who: str, agenda: Agenda) -> None:
    company = agenda.company
    agenda.stop(who, len(PRIORITIES), '"wear"', lambda action: action.started and action.kind not in BODILESS)
    position, heading = vec(company[who].body.root.position), float(company[who].body.root.heading)
    company.change_body(who, cue.body)
    put_body(company[who].body, position, heading)
    look(company, company.parts[who].look, company.parts[who].look_tick)
    company.settle(who)
    company.parts[who].redraw_tick, agenda.stage.cut = 0, True


def _cut(cue: cues.Cut, who: str, agenda: Agenda) -> None:
    body, part = agenda.company[who].body, agenda.company.parts[who]
    agenda.stop(
        who,
        len(PRIORITIES),
        '"cut"',
        lambda action: action.started and action.kind not in ("gesture", *BODILESS),
    )
    sitting, part.seat = body.sitting, ""
    sitting.wanted = False
    straddle(sitting.saddle, body.feet, False)
    for spring in (sitting.down, sitting.urge.lead, sitting.urge.trail):
        spring.value = spring.velocity = 0.0
    _place(body, cue.position, cue.facing, agenda.company)
    agenda.stage.cut = True


def _stop(cue: cues.Stop, who: str, agenda: Agenda) -> None:
    body = agenda.company[who].body
    agenda.stop(who, PRIORITIES.index(cue.priority), '"stop"')
    look(agenda.company, cues.Look(actor=who), agenda.stage.tick)
    hand_back(body.outside)


def _release(cue: cues.Release, who: str, agenda: Agenda) -> None:
    def lets_go(action: Action) -> bool:
        if cue.hand:
            return f"{cue.hand} hand" in action.parts
        return action.lingering or not set(HANDS).isdisjoint(action.parts)

    agenda.stop(who, PRIORITIES.index(cue.priority), f'"{cue_name(cue)}"', lets_go)


def _pose(cue: cues.Pose, who: str, agenda: Agenda) -> None:
    body = agenda.company[who].body
    outside = body.outside
    for name, rotation in cue.bones.items():
        outside.rotation[BONE_INDEX[name]] = np.divide(rotation, np.linalg.norm(rotation))
        outside.weight[BONE_INDEX[name]], outside.active = cue.weight, True
    for name, value in cue.face.items():
        outside.face[CHANNEL_INDEX[name]] = value
        outside.face_weight[CHANNEL_INDEX[name]], outside.face_active = cue.weight, True
    if cue.position is None and cue.facing is None:
        if not (cue.bones or cue.face) and cue.weight == 0:
            hand_back(outside)
        return
    far = cue.position and math.dist(places.point(cue.position, 0.0), body.root.position) > ROOT_JUMP_M
    if far or body.sitting.wanted:
        _cut(cues.Cut(actor=who, position=cue.position, facing=cue.facing), who, agenda)
    if not outside.owns_root:
        take_root(who, agenda, '"pose"')
    if cue.position is not None:
        outside.position[:] = places.point(cue.position, 0.0)
    if cue.facing is not None:
        outside.heading = math.radians(cue.facing)


def take_root(who: str, agenda: Agenda, by: str, in_place: bool = True) -> None:
    """Give the root to an owner outside. With `in_place`, the owner starts from where the actor is."""
    body = agenda.company[who].body
    agenda.stop(who, len(PRIORITIES), by, lambda action: LEGS in action.parts or action.kind == "reach")
    body.outside.owns_root = True
    if in_place:
        body.outside.position[:], body.outside.heading = body.root.position, body.root.heading


def _track(cue: cues.Track, who: str, company: Company) -> None:
    part = company.parts[who]
    had_root, part.tracking = part.tracking.get("root", 1.0), cues.zone_weights(part.tracking, cue)
    if had_root and not part.tracking.get("root", 1.0):  # at once, for a walk that comes in the same tick
        company[who].body.outside.owns_root = False
