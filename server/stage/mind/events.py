"""How events, lines and deeds reach the minds that perceive them."""

from affect.mind.judging import NO_RULE
from affect.mind.state import Happening, Spot
from common.names import actor_id
from server import cues
from server.stage.mind.minds import Minds
from server.stage.mind.senses import VOICE_M
from server.stage.scheduler import ActionContext
from server.stage.state import places
from server.stage.verbs.touch_beats import REFUSED
from server.stage.verbs.touch_table import touch_file
from server.stage.verbs.using import NOTICED

UNDERSTOOD = "understood"  # a director has a line taken in before its end, and not again then


def announce(minds: Minds, cue: cues.Event) -> None:
    by, to, topic = (actor_id(name) if name else "" for name in (cue.by, cue.to, cue.topic))
    happening = Happening(
        actor_id(cue.name), by, to, topic, cue.text, cue.strength, cue.likelihood, cue.good, cue.praise
    )
    spot = _spot(minds, cue.position, by, topic, to)
    if cue.witnesses is not None:
        witnesses = dict.fromkeys(map(actor_id, cue.witnesses), "was told")
    elif spot is None:
        witnesses = dict.fromkeys(minds.world.actors, "learned")
    else:
        witnesses = _perceivers(minds, happening, spot, cue.sense)
    for who, state in minds.world.actors.items():
        state.missed = "" if who in witnesses else happening.name
        if who in witnesses:
            minds.tell(who, happening, witnesses[who], spot)


def witness(minds: Minds, ctx: ActionContext) -> None:
    """An action has just been done. A line's act reaches all who hear it, and a deed only the autonomous.

    A bang is heard by all, and a touch or a missile is always felt by the two who share it.
    """
    cue, who, attended = ctx.action.cue, ctx.who, ctx.state.focus.target
    addressee = attended if attended in ctx.world.actors else ""
    is_due = ctx.action.steps.get(NOTICED) is False  # the step that asks has begun, and not yet ended
    match cue:
        case cues.Say(act=str(act)) if not ctx.action.steps.get(UNDERSTOOD):
            ctx.action.steps[UNDERSTOOD] = True
            to, topic = actor_id(cue.to) if cue.to else addressee, actor_id(cue.topic) if cue.topic else ""
            happening = Happening(actor_id(act), who, to, topic)
        case cues.Give():
            happening = Happening("give", who, actor_id(cue.to), ctx.action.prop)
        case cues.Touch() if ctx.action.kind == "touch" and is_due:
            refused, event = REFUSED in ctx.action.steps, touch_file().touch[cue.how].event
            happening = (
                Happening("rebuff", actor_id(cue.to), who)
                if refused
                else Happening(event, who, actor_id(cue.to))
            )
        case cues.Close() | cues.Strike() if is_due:
            happening = Happening("bang", who, "", ctx.action.thing)
        case cues.Throw(target=str(target)) if is_due:
            happening = Happening("pelt", who, actor_id(target), ctx.action.prop)
        case cues.Gesture() if addressee and not (ctx.action.timed or ctx.action.line):
            name = actor_id(cue.name)
            events = ctx.world.library.event
            happening = Happening(
                next((id for id, rule in events.items() if rule.gesture == name), ""), who, addressee
            )
        case _:
            return
    heard = isinstance(cue, cues.Say | cues.Close | cues.Strike)
    if happening.name and (spot := _spot(minds, who)):
        for other, how in _perceivers(minds, happening, spot, "hearing" if heard else "sight").items():
            touched = isinstance(cue, cues.Touch | cues.Throw) and other in (happening.by, happening.to)
            if heard or touched or minds.world.actors[other].mind.autonomy:
                minds.tell(
                    other,
                    happening,
                    how,
                    _spot(minds, happening.topic) if _points_out(minds, happening) else spot,
                )


def _points_out(minds: Minds, happening: Happening) -> bool:
    return bool(happening.topic and minds.world.library.event.get(happening.name, NO_RULE).appeal)


def _perceivers(minds: Minds, happening: Happening, spot: Spot, sense: str | None) -> dict[str, str]:
    rule = minds.world.library.event.get(happening.name, NO_RULE)
    audible = (sense or rule.sense) == "hearing"
    perceivers = minds.senses.witnesses(spot, not audible, rule.heard_from_m or (VOICE_M if audible else 0.0))
    if rule.sense == "touch" and not sense and happening.to in minds.world.actors:
        perceivers[happening.to] = "felt"
    if happening.by in minds.world.actors:
        perceivers[happening.by] = "did"
    return perceivers


def _spot(minds: Minds, *candidates: cues.Place | None) -> Spot | None:
    """Of the first that is somewhere on stage."""
    world = minds.world
    for place in filter(None, candidates):
        if isinstance(place, list) or actor_id(place) in world.actors or actor_id(place) in world.set.things:
            x, _, z = places.spot(world, place)
            return float(x), float(z)
    return None
