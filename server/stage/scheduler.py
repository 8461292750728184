"""Who is doing what: actions start when their turn comes, own parts of the body, and end with an event."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

from common.errors import UserError
from common.names import actor_id
from motion.api import Body, clips, gestures, hands, resting, walking
from motion.core.chance import channel_key
from motion.core.vectors import Vec3
from server import cues
from server.cues import PRIORITIES, ActorCue, cue_name, own_fields
from server.stage.host import Host
from server.stage.quirks import due_quirk
from server.stage.state.action import CLIP, HANDS, HEAD, LEGS, NEVER, Action, ActionError
from server.stage.state.actor import ActorState
from server.stage.state.world import World

MAX_ACTIONS = 200  # running or queued, for one actor
HESITATE = "hesitate"
MADE_ANYWHERE = ("say", "listen", "think", "gesture", "wait")  # the actor may pace during these
STILL_THERE_M = 0.03


@dataclass
class ActorContext:
    """One actor on a stage."""

    scheduler: "Scheduler"
    who: str

    @property
    def world(self) -> World:
        return self.scheduler.world

    @property
    def stage(self) -> Host:
        return self.scheduler.stage

    @property
    def state(self) -> ActorState:
        return self.world.actors[self.who]

    @cached_property
    def body(self) -> Body:
        return self.world[self.who].body

    @property
    def lead_side(self) -> int:
        return self.world.library.style[self.state.style].lead_side

    @property
    def now_s(self) -> float:
        return self.stage.tick / self.stage.rate

    @property
    def acted_s(self) -> float:
        """The clock of bodies and actions, which `speed` scales. Speech keeps to `now_s`."""
        return self.stage.acted_ticks / self.stage.rate

    def chance(self, *purpose: object) -> random.Random:
        # A count in `Action.numbers` comes back from a save as a float, and must give the same throws.
        words = (int(word) if isinstance(word, float) and word.is_integer() else word for word in purpose)
        return random.Random(channel_key(self.world.seed, self.who, *words))


@dataclass
class ActionContext(ActorContext):
    """One actor at one of its actions. A verb is a function of this, called until it returns True."""

    action: Action

    def dice(self, *purpose: object) -> random.Random:
        return self.chance(self.action.serial, *purpose)

    def step(self, name: str, start: Callable[[], object], finished: Callable[[], bool]) -> bool:
        """Start a step the first time that it is met, and say whether it has finished."""
        steps = self.action.steps
        if name not in steps:
            steps[name] = False
            start()
        steps[name] = steps[name] or bool(finished())
        return steps[name]

    def once(self, name: str, deed: Callable[[], object]) -> bool:
        return self.step(name, deed, lambda: True)

    def pause(self, name: str, seconds: float) -> bool:
        """A step that only takes time: the actor's own, which the stage's speed scales."""
        stage = self.stage
        due = self.action.numbers.setdefault(name, stage.acted_ticks + math.ceil(seconds * stage.rate - 1e-6))
        if (ticks_left := math.ceil((due - stage.acted_ticks) / stage.speed - 1e-6)) > 0:
            self.action.wake_tick = min(self.action.wake_tick, stage.tick + ticks_left)
        return ticks_left <= 0

    def first(self, name: str, find: Callable[[], Vec3]) -> Vec3:
        """A point as it was found the first time that it was asked for."""
        if name not in self.action.points:
            x, y, z = map(float, find())
            self.action.points[name] = x, y, z
        return Vec3(*self.action.points[name])

    def has_moved(self, name: str, place: Vec3) -> bool:
        """Whether something is no longer where it was first seen."""
        return math.dist(self.first(name, lambda: place), place) > STILL_THERE_M

    def look_again_in(self, seconds: float) -> None:
        self.action.wake_tick = min(self.action.wake_tick, max(self.tick_after(seconds), self.stage.tick + 1))

    def tick_after(self, seconds: float) -> int:
        stage = self.stage
        return stage.tick + math.ceil(seconds * stage.rate / stage.speed - 1e-6)


class Verb(NamedTuple):
    advance: Callable[[ActionContext, Any], bool]  # true when it is done
    needs: Callable[[ActionContext, Any], list[str]] = lambda ctx, cue: []  # it also chooses the hand
    hesitant: bool = False  # an actor's style may delay it
    given: Callable[[ActionContext, Any], None] = lambda ctx, cue: None  # before it waits for its turn
    ended: Callable[[ActionContext, ActionError | None], None] = lambda ctx, error: None
    carries_on: Callable[[Any], bool] = lambda cue: True  # and does not restart, when its cue comes again


class SpeechHooks(NamedTuple):
    """What speech does for an actor whenever its actions are advanced."""

    before: Callable[[ActorContext], None]
    speak: Callable[[ActorContext], int]  # returns the tick at which to be called again
    after: Callable[[ActorContext], None]


class Scheduler:
    def __init__(self, world: World, stage: Host, verbs: Mapping[str, Verb], speech: SpeechHooks) -> None:
        self.world = world
        self.stage = stage
        self.verbs = verbs
        self._speech = speech
        self.next_wake_tick = 0  # no timer is due before this
        self._ends = 0

    # Cues

    def add(self, cue: ActorCue, reports: bool = True, parent: int = 0) -> Action:
        state = self.world.actors[actor_id(cue.actor)]
        state.actions_given += 1
        action = Action(
            cast(cues.AnyCue, cue),
            cue_name(cue),
            state.actions_given,
            PRIORITIES.index(cue.priority),
            reports,
            parent,
        )
        if action.kind in self.verbs:
            self.verbs[action.kind].given(ActionContext(self, actor_id(cue.actor), action), cue)
        state.actions.append(action)
        return action

    def give(self, cue: ActorCue) -> None:
        who = actor_id(cue.actor)
        actions = self.world.actors[who].actions
        if len(actions) >= MAX_ACTIONS:
            error = f'"{who}" already has {MAX_ACTIONS} actions waiting. Let some finish first.'
            return self.stage.report("cue.failed", cue, reason="queue_full", error=error)
        if action := next((it for it in actions if self._is_sent_again(it, cue)), None):
            self._transfer(action, cue)
        else:
            self.add(cue)
        self.advance(who)

    def _is_sent_again(self, action: Action, cue: ActorCue) -> bool:
        """Whether a cue asks for just what the action is doing, as a game may in every frame."""
        return (
            action.kind == cue_name(cue)
            and action.started
            and action.reports
            and not cue.queue
            and action.priority == PRIORITIES.index(cue.priority)
            and action.kind in self.verbs
            and self.verbs[action.kind].carries_on(cue)
            and own_fields(action.cue) == own_fields(cue)
        )

    def _transfer(self, action: Action, cue: ActorCue) -> None:
        """The action goes on as it was, and answers to the new cue."""
        if not action.lingering:
            self._tell(action, ActionError("interrupted", f'It was interrupted by "{action.kind}".'))
        action.cue = cast(cues.AnyCue, cue)
        action.lingering = False
        self.stage.report("cue.started", cue, action=action.serial, fields=own_fields(cue))

    def stop(
        self, who: str, priority: int, why: str, only: Callable[[Action], bool] = lambda action: True
    ) -> None:
        interruption = ActionError("interrupted", f"It was interrupted by {why}.")
        for action in list(self.world.actors[who].actions):
            if action.priority <= priority and only(action):
                self.end(ActionContext(self, who, action), interruption)
        self.rouse(who)

    # Time

    def wake(self) -> None:
        """Advance the actors who were roused, and those whose timers are due."""
        states, tick = self.world.actors, self.stage.tick
        if tick >= self.next_wake_tick:
            for who in [who for who, state in states.items() if state.wake_tick <= tick]:
                self.advance(who)
            self.next_wake_tick = min([state.wake_tick for state in states.values()], default=NEVER)

    def rouse(self, who: str) -> None:
        """Have an actor look at its actions again on the coming tick."""
        self.world.actors[who].wake_tick = self.next_wake_tick = 0

    def advance(self, who: str) -> None:
        ctx = ActorContext(self, who)
        state = self.world.actors[who]
        if quirk := due_quirk(self.world, who, self.stage.tick, self.stage.rate):
            self.add(quirk, reports=False)
        self._speech.before(ctx)
        speech_tick = NEVER
        # Whatever ends or is added may let another action move, so go round until nothing does.
        while True:
            before = self._ends, state.actions_given
            for action in list(state.actions):
                if not action.lingering and action in state.actions:
                    self._advance(ActionContext(self, who, action))
            if self.world.actors.get(who) is not state:  # by a queued exit
                return
            if state.lines or state.redraw_tick < NEVER:
                speech_tick = self._speech.speak(ctx)
            if (self._ends, state.actions_given) == before:
                break
        self._speech.after(ctx)
        is_free = all(a.kind in MADE_ANYWHERE and LEGS not in a.parts for a in state.actions)
        resting.let_pace(ctx.body, is_free and not self.stage.director)  # a screenplay has its own blocking
        state.wake_tick = min([state.quirk_tick, speech_tick, *(a.wake_tick for a in state.actions)])
        self.next_wake_tick = min(self.next_wake_tick, state.wake_tick)

    def _advance(self, ctx: ActionContext) -> None:
        action = ctx.action
        action.wake_tick = NEVER
        try:
            if not (action.started or self._start(ctx)) or not ctx.pause(HESITATE, 0.0):
                return
            if action.kind not in self.verbs:
                # A cue that takes no time, and had only to wait its turn.
                self.stage.check(action.cue)
                self.end(ctx, None)
                self.stage.apply(action.cue)
            elif self.verbs[action.kind].advance(ctx, action.cue):
                self._finish(ctx)
        except ActionError as error:
            self.end(ctx, error)
        except UserError as error:
            self.end(ctx, ActionError("gone", str(error)))
        except Exception as fault:
            self.end(ctx, ActionError("fault", self.stage.excuse(action.cue, fault)))

    def _start(self, ctx: ActionContext) -> bool:
        """Take the parts of the body that an action needs, if its turn has come."""
        action = ctx.action
        verb = self.verbs.get(action.kind)
        queued = isinstance(action.cue, ActorCue) and action.cue.queue
        ahead = (other for other in ctx.state.actions if other.serial < action.serial)
        if queued and any(other.reports and not other.lingering for other in ahead):
            return False
        parts = verb.needs(ctx, action.cue) if verb else []
        patient = isinstance(action.cue, cues.Say) and not action.cue.interrupt
        owners = self._owners(ctx, parts)
        if any(patient or other.priority > action.priority for other in owners):
            if action.timed:
                raise ActionError("busy", "Its moment would have passed.")
            return False
        self.claim(ctx, parts)
        action.started = True
        if action.reports:
            self.stage.report("cue.started", action.cue, action=action.serial, fields=own_fields(action.cue))
        # Only a fresh order gives an actor pause. One like the last is a change of target.
        if last := next((other for other in owners if other.kind == action.kind and other.reports), None):
            action.numbers[HESITATE] = last.numbers.get(HESITATE, 0.0)
        elif verb and verb.hesitant and action.reports and not (queued or walking.is_stepping(ctx.body)):
            hesitation_s = self.world.library.style[ctx.state.style].hesitation_s
            ctx.pause(HESITATE, hesitation_s * ctx.dice("hesitation").uniform(0.6, 1.4))
        return True

    # Ownership

    def _owners(self, ctx: ActionContext, parts: list[str]) -> list[Action]:
        return [a for a in ctx.state.actions if a is not ctx.action and not set(parts).isdisjoint(a.parts)]

    def claim(self, ctx: ActionContext, parts: list[str]) -> None:
        owners = self._owners(ctx, parts)
        if any(owner.priority > ctx.action.priority for owner in owners):
            raise ActionError("busy", f'"{ctx.who}" is busy with something that ranks higher.')
        self.stop(ctx.who, ctx.action.priority, f'"{ctx.action.kind}"', lambda action: action in owners)
        ctx.action.parts += [part for part in parts if part not in ctx.action.parts]

    def is_at_work(self, ctx: ActionContext, side: int) -> bool:
        return any(owner.kind not in ("gesture", "clip") for owner in self._owners(ctx, [HANDS[side]]))

    def let_go_of_reaches(self, ctx: ActionContext) -> None:
        """A hand cannot stay on its target while the actor moves off."""
        for side, hand in enumerate(HANDS):
            fetching = () if ctx.state.holding[side] else ("drink", "eat")
            if any(
                o.kind in ("reach", "take", "put", "receive", *fetching) for o in self._owners(ctx, [hand])
            ):
                self.claim(ctx, [HANDS[side]])
                ctx.action.parts.remove(hand)

    def start_again(self, ctx: ActionContext) -> None:
        self._relax(ctx)
        ctx.action.steps, ctx.action.points = {}, {}

    # Ending

    def _finish(self, ctx: ActionContext) -> None:
        if ctx.action.lingering:
            self._ends += 1
            ctx.action.wake_tick = NEVER
            self._tell(ctx.action, None)
        else:
            self.end(ctx, None)

    def let_run_on(self, action: Action) -> None:
        """Report an action as done, though it goes on, so that nothing queues behind it."""
        self._tell(action, None)
        self._ends += 1
        action.reports = False
        action.parent = 0

    def end(self, ctx: ActionContext, error: ActionError | None) -> None:
        action, actions = ctx.action, ctx.state.actions
        if action not in actions:
            return
        actions.remove(action)
        self._ends += 1
        self._relax(ctx)
        if action.kind in self.verbs:
            self.verbs[action.kind].ended(ctx, error)
        if action.lingering:
            return
        self._tell(action, error)
        if action.started and not error:
            self.stage.witness(ctx.who, action)
        # A routine and its steps fail together.
        for other in list(actions) if error else ():
            if action.serial == other.parent or (other.serial == action.parent and not action.optional):
                self.end(ActionContext(self, ctx.who, other), error)

    def _relax(self, ctx: ActionContext) -> None:
        if LEGS in ctx.action.parts:
            walking.stop(ctx.body)
            ctx.state.heading_for = ""
        self.let_go_of_hands(ctx)

    def let_go_of_hands(self, ctx: ActionContext) -> None:
        """And of any gesture or clip that the action was playing."""
        if CLIP in ctx.action.numbers:
            clips.stop(ctx.body, int(ctx.action.numbers.pop(CLIP)))
        sides = ctx.action.sides
        for side in sides:
            hands.free(ctx.body, side)
        if sides or HEAD in ctx.action.parts:
            gestures.stop(ctx.body, sides)

    def _tell(self, action: Action, error: ActionError | None) -> None:
        which = {"action": action.serial} if action.started else {}
        if action.reports and error:
            self.stage.report("cue.failed", action.cue, **which, reason=error.reason, error=str(error))
        elif action.reports:
            self.stage.report("cue.done", action.cue, **which)

    # Routines

    def take_step(self, routine: ActionContext, cue: ActorCue) -> int:
        self.stage.check(cue)
        actions = routine.state.actions
        if len(actions) >= MAX_ACTIONS and sum(bool(action.parent) for action in actions) >= MAX_ACTIONS:
            raise UserError(f'"{routine.who}" already has {MAX_ACTIONS} steps going at once.')
        return self.add(cue, reports=False, parent=routine.action.serial).serial

    def has_step(self, routine: ActionContext, serial: int | None) -> bool:
        """Whether this step of a routine, or with None any of them, is still going."""
        going = (a for a in routine.state.actions if a.parent == routine.action.serial and not a.lingering)
        return any(serial in (None, action.serial) for action in going)
