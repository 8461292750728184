"""Why an actor feels or does something, and what is on its mind, in plain words and plain data."""

from typing import Any

from affect.emotions import EMOTION_WORDS, EMOTIONS
from affect.mind.memory import strength
from affect.mind.rules import MOTIVES
from affect.mind.state import Why
from affect.mind.thinker import Thinker, spaced
from common.errors import UserError
from common.names import actor_id
from common.suggest import suggest
from server import cues
from server.stage.mind.minds import Minds
from server.stage.state.action import Action
from server.stage.state.actor import ActorState

MOST_INSTANCES = 3  # of one emotion, that are explained
OF_THE_LIBRARY = ("name", "goal")
OBJECTS = (*OF_THE_LIBRARY, "to", "on", "target", "prop")  # the fields that say what an action is of


def why(minds: Minds, who: str, about: str) -> list[str]:
    """`about` is an emotion, a kind of action or a goal. With none, what the actor is doing or feels most."""
    me = minds.thinker(who)
    state = minds.world.actors[who]
    topic = actor_id(about) if about.strip() else ""
    if topic in EMOTION_WORDS:
        return list(_of_emotion(me, state, EMOTION_WORDS[topic]))
    if topic and topic not in minds.scheduler.verbs and topic not in me.rules.goal and topic != "look":
        known = [*EMOTIONS, *minds.scheduler.verbs, "look", *me.rules.goal]
        raise UserError(f'"{about[:64]}" is not an emotion, an action or a goal. {suggest(topic, known)}')
    if topic == "look":
        return list(_of_look(me, state))
    ctx = [a for a in state.actions if a.started and topic in ("", a.kind)]
    if action := max(ctx, key=lambda a: (a.priority, bool(a.parent), a.serial), default=None):
        return list(_of_action(me, state, action))
    mind = state.mind
    for intention in filter(None, [mind.intention, *reversed(mind.past)] if topic else [mind.intention]):
        plan = me.rules.goal[intention.goal].plan if intention.goal in me.rules.goal else []
        if topic in ("", intention.goal, *(step.get("cue") for step in plan)):
            return list(intention.why)
    if topic:
        return [f'{me.name} is not doing "{spaced(topic)}", and has not lately chosen to.']
    if mind.autonomy and me.now_s < mind.directed_until_s:
        return [f"{me.name} has just been directed, and is waiting a moment for more."]
    if me.feelings:
        return list(_of_emotion(me, state, max(me.feelings.values(), key=lambda f: f.intensity).emotion))
    return [
        f"{me.name} is at rest, and {'wants nothing enough to act' if mind.autonomy else 'has no autonomy'}."
    ]


def inner_life(minds: Minds, who: str) -> dict[str, Any]:
    state = minds.world.actors[who]
    shown = minds.world[who].affect.shown.tolist()
    mind, mask = state.mind, state.mask
    return {
        "shown": {name: value for name, value in zip(EMOTIONS, shown, strict=True) if value},
        "mask": mask and {"emotion": mask.emotion, "behind": mask.behind, "effort": mask.effort},
        "autonomy": mind.autonomy,
        "needs": dict(mind.needs),
        "wishes": dict(mind.wishes),
        "goal": mind.intention and mind.intention.text,
        "motives": {name: mind.motives.get(name, 0.0) for name in MOTIVES},
        "standards": dict(mind.standards),
        "knows": {id: sighting.kind or None for id, sighting in mind.known.items()},
        "memories": [
            {"text": e.text, "emotion": e.emotion, "count": e.count, "strength": strength(e, minds.now_s)}
            for e in mind.episodes
        ],
    }


def _of_emotion(me: Thinker, state: ActorState, emotion: str) -> Why:
    instances = sorted((f for f in me.feelings.values() if f.emotion == emotion), key=lambda f: -f.intensity)
    lines = [line for feeling in instances[:MOST_INSTANCES] for line in me.explain(feeling)]
    if state.mask and state.mask.behind == emotion:
        hidden = spaced(state.mask.emotion or "what is felt")
        lines.append(f"{me.name} was directed to show {spaced(emotion)}, to hide {hidden}.")
    missed = [f'{me.name} did not witness the latest event, "{state.missed}".'] if state.missed else []
    return tuple(lines) or (f"{me.name} feels no {spaced(emotion)}.", *missed)


def _of_look(me: Thinker, state: ActorState) -> Why:
    if state.conversing and state.focus.target:
        return (f"{me.name} is in a conversation with {me.name_of(state.focus.target)}.",)
    if not state.look.target:
        return (f"{me.name} is looking at nothing in particular.",)
    own = state.look.priority == "will" and state.mind.intention
    return (_doing(me, state.look), *(own.why if own else (f"{me.name} was directed to.",)))


def _of_action(me: Thinker, state: ActorState, action: Action) -> Why:
    parent = next((other for other in state.actions if other.serial == action.parent), None)
    if action.kind == "pursue" and not (action.reports or parent) and state.mind.intention:
        return state.mind.intention.why
    if parent:
        return (_doing(me, action.cue), *_of_action(me, state, parent))
    if action.reports or action.priority:
        cause = f"was directed to by the {cues.PRIORITIES[action.priority].replace('will', 'show')}"
    elif action.kind == "listen":
        cause = "was spoken to, or overheard"
    elif action.kind == "receive":
        cause = "is being handed something"
    else:
        cause = "does this in conversation" if action.timed or action.line else "has this habit"
    return _doing(me, action.cue), f"{me.name} {cause}."


def _doing(me: Thinker, cue: cues.Cue) -> str:
    named = ((field, value) for field in OBJECTS if isinstance(value := getattr(cue, field, None), str))
    objects = [
        spaced(value) if field in OF_THE_LIBRARY else me.name_of(actor_id(value)) for field, value in named
    ]
    return f'{me.name} is doing "{spaced(cues.cue_name(cue))}"{": " if objects else ""}{", ".join(objects)}.'
