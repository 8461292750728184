"""Who is doing what: actions start when their turn comes, own parts of the body, and end with an event."""

import random
from collections.abc import Callable
from typing import Any, Protocol, cast

from motion.core.chance import channel_key
from motion.core.vectors import Vec3
from motion.gestures.pulls import let_go
from motion.limbs.job import FREE
from server.stage import cues, places
from server.stage.actions import gesturing, handling, moving, reaching
from server.stage.actions.action import HANDS, LEGS, NEVER, Action, ActionError, Doing
from server.stage.company import Company
from server.stage.cues import PRIORITIES, ActorCue, Cue, CueError, cue_name
from server.stage.names import actor_id

MAX_ACTIONS = 200  # running or queued, for one actor
QUIRK_NEEDS_CALM = 0.35  # no emotion is stronger than this

VERBS: dict[str, Callable[[Doing, Any], bool]] = {
    "walk": moving.walk,
    "run": moving.walk,
    "turn": moving.turn,
    "sit": moving.sit,
    "stand": moving.stand,
    "reach": reaching.reach,
    "point": reaching.point,
    "take": handling.take,
    "put": handling.put,
    "give": handling.give,
    "receive": handling.receive,
    "gesture": gesturing.gesture,
    "routine": gesturing.routine,
    "wait": gesturing.wait,
}
HESITANT = ("walk", "turn", "sit", "stand", "reach", "point", "take", "put", "give")


class Host(Protocol):
    """What an agenda needs of its stage."""

    tick: int
    rate: float

    def check(self, cue: Cue) -> None: ...
    def apply(self, cue: Cue) -> None: ...
    def report(self, event: str, cue: Cue, **details: Any) -> None: ...
    def excuse(self, cue: Cue, fault: Exception) -> str: ...


class Agenda:
    def __init__(self, company: Company, stage: Host) -> None:
        self.company, self.stage = company, stage
        self.next_wake_tick = 0  # no timer is due before this
        self._ends = 0

    # Cues

    def add(self, cue: ActorCue, reports: bool = True, parent: int = 0) -> Action:
        part = self.company.parts[actor_id(cue.actor)]
        part.actions_given += 1
        action = Action(
            cast(cues.AnyCue, cue),
            cue_name(cue),
            part.actions_given,
            PRIORITIES.index(cue.priority),
            reports,
            parent,
        )
        part.actions.append(action)
        return action

    def give(self, cue: ActorCue) -> None:
        who = actor_id(cue.actor)
        if len(self.company.parts[who].actions) >= MAX_ACTIONS:
            error = f'"{who}" already has {MAX_ACTIONS} actions waiting. Use a routine, or send them as they finish.'
            return self.stage.report("cue.failed", cue, reason="queue_full", error=error)
        self.add(cue)
        self.advance(who)

    def stop(
        self, who: str, priority: int, why: str, only: Callable[[Action], bool] = lambda action: True
    ) -> None:
        for action in list(self.company.parts[who].actions):
            if action.priority <= priority and only(action):
                self.end(
                    Doing(self, who, action), ActionError("interrupted", f"It was interrupted by {why}.")
                )

    # Time

    def wake(self) -> None:
        """Advance the actors who were roused, and those whose timers are due."""
        parts, tick = self.company.parts, self.stage.tick
        if tick >= self.next_wake_tick:
            for who in [who for who, part in parts.items() if part.wake_tick <= tick]:
                self.advance(who)
            self.next_wake_tick = min((part.wake_tick for part in parts.values()), default=NEVER)

    def rouse(self, who: str) -> None:
        """Have an actor look at its actions again on the coming tick."""
        self.company.parts[who].wake_tick = self.next_wake_tick = 0

    def advance(self, who: str) -> None:
        part = self.company.parts[who]
        self._indulge_quirk(who)
        # Whatever ends or is added may let another action move, so go round until nothing does.
        state = None
        while state != (state := (self._ends, part.actions_given)):
            for action in list(part.actions):
                if not action.lingering and action in part.actions:
                    self._advance(Doing(self, who, action))
        part.wake_tick = min([part.quirk_tick, *(action.wake_tick for action in part.actions)])
        self.next_wake_tick = min(self.next_wake_tick, part.wake_tick)

    def _advance(self, doing: Doing) -> None:
        action = doing.action
        action.wake_tick = NEVER
        try:
            if not (action.started or self._start(doing)) or not doing.pause("hesitate", 0.0):
                return
            if action.kind not in VERBS:
                # A cue that takes no time, and had only to wait its turn.
                self.stage.check(action.cue)
                self.end(doing, None)
                self.stage.apply(action.cue)
            elif VERBS[action.kind](doing, action.cue):
                self._finish(doing)
        except ActionError as error:
            self.end(doing, error)
        except CueError as error:
            self.end(doing, ActionError("gone", str(error)))
        except Exception as fault:
            self.end(doing, ActionError("fault", self.stage.excuse(action.cue, fault)))

    def _start(self, doing: Doing) -> bool:
        action, actions = doing.action, doing.part.actions
        assert isinstance(action.cue, ActorCue)
        earlier = [
            other
            for other in actions
            if other.serial < action.serial and other.reports and not other.lingering
        ]
        if action.cue.queue and earlier:
            return False
        parts = self._parts_for(doing)
        if any(other.priority > action.priority for other in self._owners(doing, parts)):
            return False
        self.claim(doing, parts)
        action.started = True
        hesitation_s = self.company.library.style[doing.part.style].hesitation_s
        if (
            action.kind in HESITANT
            and action.reports
            and not action.cue.queue
            and not doing.body.gait.stepping
        ):
            doing.pause("hesitate", hesitation_s * doing.dice("hesitation").uniform(0.6, 1.4))
        return True

    def _parts_for(self, doing: Doing) -> list[str]:
        action, cue, company = doing.action, doing.action.cue, self.company
        if action.kind == "receive":
            return [LEGS, HANDS[action.side]]
        match cue:
            case cues.Walk() | cues.Run() | cues.Turn() | cues.Sit() | cues.Stand():
                return [LEGS]
            case cues.Gesture():
                return gesturing.gesture_parts(doing, cue)
            case cues.Reach() | cues.Point():
                action.side = reaching.choose_hand(doing, cue.hand, places.sight(company, cue.target, 1.0))
                return [HANDS[action.side]]
            case cues.Take() | cues.Put() | cues.Give():
                prop = action.prop = handling.held_prop(doing, cue.prop)
                if prop in doing.part.holding:
                    action.side = doing.part.holding.index(prop)
                    return (
                        []
                        if isinstance(cue, cues.Take)
                        else [HANDS[action.side], *[LEGS] * isinstance(cue, cues.Give)]
                    )
                asked = cue.hand if isinstance(cue, cues.Take) else None
                action.side = reaching.choose_hand(doing, asked, places.spot(company, prop))
                return (
                    []
                    if isinstance(cue, cues.Put)
                    else [HANDS[action.side], *[LEGS] * isinstance(cue, cues.Give)]
                )
        return []

    # Ownership

    def _owners(self, doing: Doing, parts: list[str]) -> list[Action]:
        return [a for a in doing.part.actions if a is not doing.action and not set(parts).isdisjoint(a.parts)]

    def claim(self, doing: Doing, parts: list[str]) -> None:
        owners = self._owners(doing, parts)
        if any(owner.priority > doing.action.priority for owner in owners):
            raise ActionError("busy", f'"{doing.who}" is busy with something that ranks higher.')
        self.stop(doing.who, doing.action.priority, f'"{doing.action.kind}"', lambda action: action in owners)
        doing.action.parts += [part for part in parts if part not in doing.action.parts]

    def is_at_work(self, doing: Doing, side: int) -> bool:
        return any(owner.kind != "gesture" for owner in self._owners(doing, [HANDS[side]]))

    def let_go_of_reaches(self, doing: Doing) -> None:
        """A hand cannot stay on its target while the actor moves off."""
        for side, hand in enumerate(HANDS):
            if any(owner.kind in ("reach", "take", "put") for owner in self._owners(doing, [hand])):
                self.claim(doing, [HANDS[side]])
                doing.action.parts.remove(hand)

    def rest_hand(self, doing: Doing) -> None:
        doing.body.jobs[doing.action.side].kind = FREE

    def start_again(self, doing: Doing) -> None:
        self._relax(doing)
        doing.action.steps, doing.action.points = {}, {}

    # Ending

    def _finish(self, doing: Doing) -> None:
        if doing.action.lingering:
            self._ends += 1
            doing.action.wake_tick = NEVER
            self._tell(doing.action, None)
        else:
            self.end(doing, None)

    def end(self, doing: Doing, error: ActionError | None) -> None:
        action, actions = doing.action, doing.part.actions
        if action not in actions:
            return
        actions.remove(action)
        self._ends += 1
        self._relax(doing)
        if not action.lingering:
            self._tell(action, error)
        for other in list(actions):
            if (
                error
                and not action.lingering
                and (other.parent == action.serial or other.serial == action.parent)
            ):
                self.end(Doing(self, doing.who, other), error)

    def _relax(self, doing: Doing) -> None:
        body, action = doing.body, doing.action
        if LEGS in action.parts:
            body.route.active, body.ties.meeting, body.ties.seat, doing.part.heading_for = False, -1, -1, ""
            body.root.guide.wished_heading = body.root.guide.heading
        for side, hand in enumerate(HANDS):
            if hand in action.parts:
                body.jobs[side].kind = FREE
        if action.kind == "gesture" and action.parts:
            let_go(body.pulls, gesturing.track_of(doing))

    def _tell(self, action: Action, error: ActionError | None) -> None:
        if action.reports and error:
            self.stage.report("cue.failed", action.cue, reason=error.reason, error=str(error))
        elif action.reports:
            self.stage.report("cue.done", action.cue)

    # Routines, partners and quirks

    def take_step(self, routine: Doing, cue: ActorCue) -> int:
        self.stage.check(cue)
        return self.add(cue, reports=False, parent=routine.action.serial).serial

    def has_step(self, routine: Doing, serial: int | None) -> bool:
        """Whether this step of a routine, or with None any of them, is still going."""
        going = (a for a in routine.part.actions if a.parent == routine.action.serial and not a.lingering)
        return any(serial in (None, action.serial) for action in going)

    def invite(self, giver: Doing, receiver: str, place: Vec3) -> None:
        cue = cues.Give(actor=receiver, to=giver.who, priority=PRIORITIES[giver.action.priority])
        taker = Doing(self, receiver, self.add(cue, reports=False))
        taker.action.kind, taker.action.partner, giver.action.partner = "receive", giver.who, receiver
        taker.action.prop, taker.action.side = giver.action.prop, reaching.choose_hand(taker, None, None)
        taker.first("handing", lambda: place)
        if taker.part.holding[taker.action.side]:
            self.end(taker, None)
            raise ActionError("hands_full", f'The hands of "{receiver}" are full.')
        self.rouse(receiver)

    def partner_of(self, doing: Doing) -> Action | None:
        part = self.company.parts.get(doing.action.partner)
        return (
            next((a for a in part.actions if a.partner == doing.who and a.prop == doing.action.prop), None)
            if part
            else None
        )

    def _indulge_quirk(self, who: str) -> None:
        part = self.company.parts[who]
        if self.stage.tick < part.quirk_tick:
            return
        quirks, actor = self.company.library.style[part.style].quirks, self.company[who]
        if not quirks:
            part.quirk_tick = NEVER
            return
        dice = random.Random(channel_key(self.company.seed, who, "quirk", self.stage.tick))
        rates = [1 / quirk.every_s for quirk in quirks]
        at_leisure = not part.actions and actor.affect.shown.max() < QUIRK_NEEDS_CALM
        if part.quirk_tick and at_leisure and dice.random() < actor.body.moment.wanted_gains.hands:
            self.add(
                cues.Gesture(actor=who, name=dice.choices(quirks, rates)[0].gesture, priority="will"),
                reports=False,
            )
        part.quirk_tick = self.stage.tick + round(self.stage.rate * dice.uniform(0.5, 1.5) / sum(rates))
