"""Who is doing what: actions start when their turn comes, own parts of the body, and end with an event."""

from collections.abc import Callable
from typing import Any, Protocol, cast

from motion.gestures.pulls import let_go
from motion.limbs.job import FREE
from server.screenplay.directing.performance import Performance
from server.stage import cues
from server.stage.actions import gesturing
from server.stage.actions.action import HANDS, HEAD, LEGS, NEVER, Action, ActionError, Doing, Player
from server.stage.actions.quirks import due_quirk
from server.stage.actions.verbs import VERBS
from server.stage.company import Company
from server.stage.cues import PRIORITIES, ActorCue, Cue, CueError, cue_name, own_fields
from server.stage.frame import Event
from server.stage.names import actor_id
from server.stage.speech.lines import drop_unwanted
from server.stage.speech.listening import heed
from server.stage.speech.prompter import Prompter
from server.stage.speech.speaking import speak

MAX_ACTIONS = 200  # running or queued, for one actor
HESITATE = "hesitate"


class Host(Protocol):
    """What an agenda needs of its stage."""

    tick: int
    rate: float
    speed: float
    acted_ticks: float
    cut: bool
    waiting: list[tuple[int, Cue]]
    prompter: Prompter
    events: list[Event]
    performance: Performance | None

    def check(self, cue: Cue) -> None: ...
    def apply(self, cue: Cue) -> None: ...
    def report(self, event: str, cue: Cue, **details: Any) -> None: ...
    def witness(self, doing: Doing) -> None: ...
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
        if action.kind in VERBS:
            VERBS[action.kind].given(Doing(self, actor_id(cue.actor), action), cue)
        part.actions.append(action)
        return action

    def give(self, cue: ActorCue) -> None:
        who = actor_id(cue.actor)
        if len(self.company.parts[who].actions) >= MAX_ACTIONS:
            error = f'"{who}" already has {MAX_ACTIONS} actions waiting. Let some finish first.'
            return self.stage.report("cue.failed", cue, reason="queue_full", error=error)
        if action := next((it for it in self.company.parts[who].actions if _is_sent_again(it, cue)), None):
            self._hand_over(action, cue)
        else:
            self.add(cue)
        self.advance(who)

    def _hand_over(self, action: Action, cue: ActorCue) -> None:
        """The action goes on as it was, and answers to the new cue."""
        if not action.lingering:
            self._tell(action, ActionError("interrupted", f'It was interrupted by "{action.kind}".'))
        action.cue, action.lingering = cast(cues.AnyCue, cue), False
        self.stage.report("cue.started", cue, action=action.serial, fields=own_fields(cue))

    def stop(
        self, who: str, priority: int, why: str, only: Callable[[Action], bool] = lambda action: True
    ) -> None:
        interruption = ActionError("interrupted", f"It was interrupted by {why}.")
        for action in list(self.company.parts[who].actions):
            if action.priority <= priority and only(action):
                self.end(Doing(self, who, action), interruption)
        self.rouse(who)

    # Time

    def wake(self) -> None:
        """Advance the actors who were roused, and those whose timers are due."""
        parts, tick = self.company.parts, self.stage.tick
        if tick >= self.next_wake_tick:
            for who in [who for who, part in parts.items() if part.wake_tick <= tick]:
                self.advance(who)
            self.next_wake_tick = min([part.wake_tick for part in parts.values()], default=NEVER)

    def rouse(self, who: str) -> None:
        """Have an actor look at its actions again on the coming tick."""
        self.company.parts[who].wake_tick = self.next_wake_tick = 0

    def advance(self, who: str) -> None:
        part = self.company.parts[who]
        if quirk := due_quirk(self.company, who, self.stage.tick, self.stage.rate):
            self.add(quirk, reports=False)
        # Whatever ends or is added may let another action move, so go round until nothing does.
        player, state, speech_tick = Player(self, who), None, NEVER
        drop_unwanted(player)
        while state != (state := (self._ends, part.actions_given)):
            for action in list(part.actions):
                if not action.lingering and action in part.actions:
                    self._advance(Doing(self, who, action))
            if self.company.parts.get(who) is not part:  # by a queued exit
                return
            if part.lines or part.redraw_tick < NEVER:
                speech_tick = speak(player)
        heed(player)
        part.wake_tick = min([part.quirk_tick, speech_tick, *(action.wake_tick for action in part.actions)])
        self.next_wake_tick = min(self.next_wake_tick, part.wake_tick)

    def _advance(self, doing: Doing) -> None:
        action = doing.action
        action.wake_tick = NEVER
        try:
            if not (action.started or self._start(doing)) or not doing.pause(HESITATE, 0.0):
                return
            if action.kind not in VERBS:
                # A cue that takes no time, and had only to wait its turn.
                self.stage.check(action.cue)
                self.end(doing, None)
                self.stage.apply(action.cue)
            elif VERBS[action.kind].advance(doing, action.cue):
                self._finish(doing)
        except ActionError as error:
            self.end(doing, error)
        except CueError as error:
            self.end(doing, ActionError("gone", str(error)))
        except Exception as fault:
            self.end(doing, ActionError("fault", self.stage.excuse(action.cue, fault)))

    def _start(self, doing: Doing) -> bool:
        """Take the parts of the body that an action needs, if its turn has come."""
        action, verb = doing.action, VERBS.get(doing.action.kind)
        queued = isinstance(action.cue, ActorCue) and action.cue.queue
        ahead = (other for other in doing.part.actions if other.serial < action.serial)
        if queued and any(other.reports and not other.lingering for other in ahead):
            return False
        parts = verb.needs(doing, action.cue) if verb else []
        patient = isinstance(action.cue, cues.Say) and not action.cue.interrupt
        owners = self._owners(doing, parts)
        if any(patient or other.priority > action.priority for other in owners):
            if action.timed:
                raise ActionError("busy", "Its moment would have passed.")
            return False
        self.claim(doing, parts)
        action.started = True
        if action.reports:
            self.stage.report("cue.started", action.cue, action=action.serial, fields=own_fields(action.cue))
        # Only a fresh order gives an actor pause. One like the last is a change of target.
        if last := next((other for other in owners if other.kind == action.kind and other.reports), None):
            action.numbers[HESITATE] = last.numbers.get(HESITATE, 0.0)
        elif verb and verb.hesitant and action.reports and not (queued or doing.body.gait.stepping):
            hesitation_s = self.company.library.style[doing.part.style].hesitation_s
            doing.pause(HESITATE, hesitation_s * doing.dice("hesitation").uniform(0.6, 1.4))
        return True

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
            fetching = () if doing.part.holding[side] else ("drink", "eat")
            if any(
                o.kind in ("reach", "take", "put", "receive", *fetching) for o in self._owners(doing, [hand])
            ):
                self.claim(doing, [HANDS[side]])
                doing.action.parts.remove(hand)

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

    def let_run_on(self, action: Action) -> None:
        """Report an action as done, though it goes on, so that nothing queues behind it."""
        self._tell(action, None)
        self._ends, action.reports, action.parent = self._ends + 1, False, 0

    def end(self, doing: Doing, error: ActionError | None) -> None:
        action, actions = doing.action, doing.part.actions
        if action not in actions:
            return
        actions.remove(action)
        self._ends += 1
        self._relax(doing)
        if action.kind in VERBS:
            VERBS[action.kind].ended(doing, error)
        if action.lingering:
            return
        self._tell(action, error)
        if action.started and not error:
            self.stage.witness(doing)
        # A routine and its steps fail together.
        for other in list(actions) if error else ():
            if action.serial == other.parent or (other.serial == action.parent and not action.optional):
                self.end(Doing(self, doing.who, other), error)

    def _relax(self, doing: Doing) -> None:
        body, action = doing.body, doing.action
        if LEGS in action.parts:
            body.route.active, body.ties.meeting, body.ties.seat, doing.part.heading_for = False, -1, -1, ""
            body.root.guide.wished_heading = body.root.guide.heading
        self.let_go_of_hands(doing)

    def let_go_of_hands(self, doing: Doing) -> None:
        """And of any gesture that the action was making."""
        for side, hand in enumerate(HANDS):
            if hand in doing.action.parts:
                doing.body.jobs[side].kind = FREE
        if not {*HANDS, HEAD}.isdisjoint(doing.action.parts):
            let_go(doing.body.pulls, gesturing.track_of(doing))

    def _tell(self, action: Action, error: ActionError | None) -> None:
        which = {"action": action.serial} if action.started else {}
        if action.reports and error:
            self.stage.report("cue.failed", action.cue, **which, reason=error.reason, error=str(error))
        elif action.reports:
            self.stage.report("cue.done", action.cue, **which)

    # Routines

    def take_step(self, routine: Doing, cue: ActorCue) -> int:
        self.stage.check(cue)
        actions = routine.part.actions
        if len(actions) >= MAX_ACTIONS and sum(bool(action.parent) for action in actions) >= MAX_ACTIONS:
            raise CueError(f'"{routine.who}" already has {MAX_ACTIONS} steps going at once.')
        return self.add(cue, reports=False, parent=routine.action.serial).serial

    def has_step(self, routine: Doing, serial: int | None) -> bool:
        """Whether this step of a routine, or with None any of them, is still going."""
        going = (a for a in routine.part.actions if a.parent == routine.action.serial and not a.lingering)
        return any(serial in (None, action.serial) for action in going)


def _is_sent_again(action: Action, cue: ActorCue) -> bool:
    """Whether a cue asks for just what the action is doing, as a game may in every frame."""
    return (
        action.kind == cue_name(cue)
        and action.started
        and action.reports
        and not cue.queue
        and action.priority == PRIORITIES.index(cue.priority)
        and action.kind in VERBS
        and VERBS[action.kind].carries_on(cue)
        and own_fields(action.cue) == own_fields(cue)
    )
