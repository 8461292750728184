"""Listening and thinking, and whom the eyes attend to in a conversation."""

import numpy as np

from common.names import actor_id
from motion.api import (
    SILENT,
    SPEAKING,
    THINKING,
    crowd,
    eyes,
    manner,
    placement,
    talk,
)
from server import cues
from server.stage.scheduler import ActionContext, ActorContext
from server.stage.speech.answering import answer
from server.stage.state.action import HANDS, Action
from server.stage.state.actor import Focus
from server.stage.state.looking import attend_to

EARSHOT_M, MOST_BYSTANDERS = 5.0, 8
NOTICE_S, BYSTANDER_NOTICE_S = (0.1, 0.3), (0.3, 0.8)  # before the eyes go to a speaker
LINGER_S, LOOK_AGAIN_S = 4.0, 0.5  # attention outlasts the speech
UNHEARD_PHRASE_S = (2.5, 5.5)  # a guess, for a speaker who is not on stage
PONDER, PONDER_LONGER, HAND_JOINS_S = "ponder", "think", 1.8
LONGER_SIZE = 0.45  # its own glance adds to the one that thinking already has
STATES = ("listen", "think")


def update_focus(ctx: ActorContext) -> None:
    """Speaking, listening and thinking borrow the eyes from `look`, unless it is steady or came later."""
    own = ctx.state
    wanted = Focus()
    speaking = next((line for line in own.lines if line.is_placed), None)
    state = next((a for a in reversed(own.actions) if a.kind in STATES and a.steps.get("notice")), None)
    if speaking and (speaking.started or not state or state.kind != "think"):
        wanted = Focus(speaking.partner, SPEAKING)
        since_tick = speaking.due_tick
    elif state:
        wanted = Focus(state.partner, THINKING if state.kind == "think" else SILENT)
        since_tick = int(state.numbers["since"])
    if wanted.target not in ctx.world.actors or own.look.steady or own.look_tick >= since_tick:
        wanted = Focus(actor_id(own.look.target) if isinstance(own.look.target, str) else "", wanted.role)
    if (wanted, bool(speaking or state)) == (own.focus, own.conversing):
        return
    own.conversing = bool(speaking or state)
    talk.converse(ctx.body, own.conversing, wanted.role)
    if wanted.target != own.focus.target:
        attend_to(ctx.world, ctx.who, wanted.target or own.look.target)
    own.focus = wanted


def listen(ctx: ActionContext, cue: cues.Listen) -> bool:
    numbers = ctx.action.numbers
    ctx.once("begin", lambda: _begin_state(ctx, cue.to))
    if not ctx.pause("noticing", numbers.get("notice_s", 0.0)):
        return False
    ctx.once("notice", lambda: leave_states(ctx, but=ctx.action))
    speaker = ctx.world.actors.get(ctx.action.partner)
    if speaker and any(line.started for line in speaker.lines):
        numbers["heard_s"] = ctx.now_s
    ctx.look_again_in(LOOK_AGAIN_S)
    if "notice_s" in numbers:  # of its own accord
        return ctx.now_s > numbers["heard_s"] + LINGER_S
    if not speaker and ctx.now_s >= numbers.setdefault("nod_s", ctx.now_s + UNHEARD_PHRASE_S[0]):
        numbers["nod_s"] = ctx.now_s + ctx.dice(ctx.now_s).uniform(*UNHEARD_PHRASE_S)
        answer(ctx, "", {})
    return _has_lasted(ctx, cue.seconds)


def think(ctx: ActionContext, cue: cues.Think) -> bool:
    ctx.once("notice", lambda: _begin_thinking(ctx))
    hands_free = not any(ctx.state.holding) and all(set(HANDS).isdisjoint(a.parts) for a in ctx.state.actions)
    if ctx.pause("ponder", HAND_JOINS_S) and hands_free and manner.gain(ctx.body, "hands") > 0.5:
        ctx.once("hand", lambda: _hold(ctx, PONDER_LONGER, LONGER_SIZE))
    return _has_lasted(ctx, cue.seconds)


def end_state(ctx: ActionContext, error: object) -> None:
    own = f"{ctx.action.kind} {ctx.action.serial}"
    ctx.scheduler.stop(ctx.who, 0, "the end of a thought", lambda action: action.line == own)


def leave_states(ctx: ActorContext, but: Action | None = None) -> None:
    """Listening and thinking are over, and not interrupted, when the actor's turn comes."""
    for action in list(ctx.state.actions):
        if action.kind in STATES and action.started and action is not but:
            ctx.scheduler.end(ActionContext(ctx.scheduler, ctx.who, action), None)


def gather(speaker: ActorContext, partner: str) -> list[str]:
    """Have the one spoken to listen, and the nearest others. Returns them."""
    world = speaker.world
    ids = list(speaker.world.actors)
    places = crowd.positions(world.bodies, world.slots)
    distances_m = np.linalg.norm(places - placement.position(speaker.body), axis=1)
    near = sorted((distances_m[row], ids[row]) for row in np.flatnonzero(distances_m < EARSHOT_M))
    listeners = [who for _, who in near if who not in (speaker.who, partner)][:MOST_BYSTANDERS]
    listeners = [who for who in listeners if is_at_leisure(ActorContext(speaker.scheduler, who))]
    for who in listeners:
        attend(ActorContext(speaker.scheduler, who), speaker.who, BYSTANDER_NOTICE_S)
    if partner in world.actors:
        attend(ActorContext(speaker.scheduler, partner), speaker.who, NOTICE_S)
        listeners.append(partner)
    return listeners


def await_reply(speaker: ActorContext, partner: str) -> None:
    attend(speaker, partner, (0.0, 0.0))


def attend(listener: ActorContext, speaker: str, notice_s: tuple[float, float]) -> None:
    state = next((a for a in listener.state.actions if a.kind in STATES and a.started), None)
    if state and "notice_s" not in state.numbers:  # it was told to
        if isinstance(state.cue, cues.Listen) and not state.cue.to:
            state.partner, state.numbers["since"] = speaker, listener.stage.tick
    elif state and state.partner == speaker:
        state.numbers["heard_s"] = listener.now_s
    else:
        action = listener.scheduler.add(
            cues.Listen(actor=listener.who, to=speaker, priority="will"), reports=False
        )
        action.numbers["notice_s"] = listener.chance("notice", action.serial).uniform(*notice_s)
    listener.scheduler.rouse(listener.who)


def is_at_leisure(ctx: ActorContext) -> bool:
    """Someone who is at work, or was told to look at a thing, does not turn to others' talk."""
    target = ctx.state.look.target
    absorbed = target is not None and not (isinstance(target, str) and actor_id(target) in ctx.world.actors)
    return not absorbed and all(
        a.kind in (*STATES, "gesture", "wait") or a.lingering for a in ctx.state.actions
    )


def _begin_state(ctx: ActionContext, to: str | None) -> None:
    ctx.action.partner = actor_id(to) if to else ""
    ctx.action.numbers |= {"since": ctx.stage.tick, "heard_s": ctx.now_s}


def _begin_thinking(ctx: ActionContext) -> None:
    _begin_state(ctx, ctx.state.focus.target)
    leave_states(ctx, but=ctx.action)
    eyes.look_away(ctx.body, afresh=True)
    _hold(ctx, PONDER)


def _hold(ctx: ActionContext, gesture: str, size: float = 1.0) -> None:
    cue = cues.Gesture(actor=ctx.who, name=gesture, size=size, hold=True, priority="will")
    ctx.scheduler.add(cue, reports=False).line = f"{ctx.action.kind} {ctx.action.serial}"


def _has_lasted(ctx: ActionContext, seconds: float | None) -> bool:
    """With no `seconds` the cue is done at once, and the state lasts until something ends it."""
    if seconds is None:
        ctx.once("tell", lambda: ctx.scheduler.let_run_on(ctx.action))
    return seconds is not None and ctx.pause("last", seconds)
