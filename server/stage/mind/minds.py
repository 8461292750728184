"""When each mind thinks, and what the stage does with what it comes to."""

import math
import zlib
from functools import partial

from affect import direction
from affect.emotions import EMOTIONS
from affect.mind.cycle import think
from affect.mind.state import FeltEmotion, Happening, Percept, Spot, feeling_key
from affect.mind.thinker import IntentionChange, Thinker, spaced
from affect.temperament import TRAITS
from common.errors import UserError
from common.names import actor_id, display_name
from motion.api import external, placement
from motion.core.chance import channel_key, hashed
from server import cues
from server.cues import cue_name
from server.stage.frame import Event
from server.stage.mind.pursuing import activity_of, is_absorbed, own_pursuit
from server.stage.mind.senses import Perception
from server.stage.scheduler import Scheduler
from server.stage.state.action import NEVER
from server.stage.state.actor import ActorState
from server.stage.state.looking import look
from server.stage.state.world import World

# Both vary by chance, which also spreads a crowd's thinking over many ticks.
BETWEEN_THOUGHTS_S, REACTION_S = (0.7, 1.1), (0.12, 0.4)
# When a crowd is startled all at once, some wait a few ticks for their turn, so that no tick is late.
LEAST_THOUGHTS_A_SECOND, MOST_THOUGHTS_EACH = 240, 2
IDLE_THOUGHT_COUNTS = 1 / 3  # one without news seldom leads to a plan, which is what takes the time
# Idle thoughts fall together on a beat, since the first on a tick finds the caches cold and costs threefold.
BEAT_S = 0.05
AFTER_DIRECTION_S = 4.0  # before its own life resumes
WHIM_S = 20.0
MAX_INBOX = 8  # more news than this at once goes over its head
DIRECTING = (cues.Look, cues.Stop, cues.Cut, cues.Release, cues.Wear)


class Minds:
    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler, self.world = scheduler, scheduler.world
        self.senses = Perception(self.world)

    @property
    def now_s(self) -> float:
        """The actors' own time, which the stage's speed scales."""
        return self.scheduler.stage.acted_ticks / self.scheduler.stage.rate

    def wake(self) -> list[Event]:
        """Run the minds that are due."""
        world = self.world
        tick = self.scheduler.stage.tick
        events = []
        if tick >= world.next_thought_tick:
            due = [(p.mind.wake_tick, who) for who, p in world.actors.items() if p.mind.wake_tick <= tick]
            most = (
                max(LEAST_THOUGHTS_A_SECOND, MOST_THOUGHTS_EACH * len(world.actors))
                / self.scheduler.stage.rate
            )
            self.senses.survey()
            for _, who in sorted(due):
                if most <= 0:
                    break
                most -= 1 if world.actors[who].mind.inbox else IDLE_THOUGHT_COUNTS
                try:
                    events += self._think(who)
                except Exception as fault:  # live, it costs this thought, and the frames go on
                    self.scheduler.stage.excuse(cues.Autonomy(actor=who), fault)
                    world.actors[who].mind.wake_tick = NEVER
                    if world.actors[who].mind.autonomy:
                        self.rouse(who, BETWEEN_THOUGHTS_S)
            world.next_thought_tick = min([p.mind.wake_tick for p in world.actors.values()], default=NEVER)
        return events

    def think_now(self, who: str) -> list[Event]:
        self.senses.survey()
        events = self._think(who)
        self.world.next_thought_tick = 0
        return events

    def tell(self, who: str, happening: Happening, how: str, spot: Spot | None) -> None:
        mind = self.world.actors[who].mind
        mind.inbox = [*mind.inbox, Percept(happening, how, spot)][-MAX_INBOX:]
        self.rouse(who)

    def rouse(self, who: str, within_s: tuple[float, float] = REACTION_S) -> None:
        mind, stage = self.world.actors[who].mind, self.scheduler.stage
        wait_s = within_s[0] + (within_s[1] - within_s[0]) * hashed(
            channel_key(self.world.seed, who), stage.tick
        )
        mind.wake_tick = min(mind.wake_tick, stage.tick + math.ceil(wait_s * stage.rate / stage.speed))
        self.world.next_thought_tick = min(self.world.next_thought_tick, mind.wake_tick)

    def give_way(self, cue: cues.ActorCue) -> None:
        """An actor who is given something to do drops its own plans first."""
        who = actor_id(cue.actor)
        mind = self.world.actors[who].mind
        if (
            mind.autonomy
            and cue.priority != "will"
            and (cue_name(cue) in self.scheduler.verbs or _directs(cue))
        ):
            mind.directed_until_s = self.now_s + AFTER_DIRECTION_S
            self.drop_plan(who)

    def drop_plan(self, who: str) -> None:
        if pursuit := own_pursuit(self.world.actors[who]):
            self.scheduler.stop(who, 0, "a change of mind", lambda action: action is pursuit)

    def thinker(self, who: str) -> Thinker:
        world, state = self.world, self.world.actors[who]
        actor = world[who]
        affect = actor.affect
        x, _, z = placement.position(actor.body)
        emotions, intensities = affect.emotion.tolist(), affect.intensity.tolist()
        felt = (
            FeltEmotion(EMOTIONS[emotions[slot]], intensities[slot], *about)
            for slot, about in state.abouts.items()
            if intensities[slot]
        )
        return Thinker(
            id=who,
            mind=state.mind,
            rules=world.library,
            now_s=self.now_s,
            spot=(x, z),
            story=world.story,
            traits=dict(zip(TRAITS, affect.traits.tolist(), strict=True)),
            liking=state.liking,
            feelings={feeling_key(f.emotion, f.target, f.cause): f for f in felt},
            name_of=partial(name_of, world, state),
            whim=partial(self._whim, who),
            sees_it_taken=partial(self.senses.sees_it_taken, who),
        )

    def _whim(self, who: str, goal: str) -> float:
        key = channel_key(self.world.seed, who, "whim") ^ zlib.crc32(goal.encode())
        return 2 * hashed(key, int(self.now_s / WHIM_S)) - 1

    def _think(self, who: str) -> list[Event]:
        state = self.world.actors[who]
        me = self.thinker(who)
        mind = state.mind
        if mind.autonomy:
            owned = external.owns_root(self.world[who].body)
            if owned or any(action.priority or action.reports for action in state.actions):
                mind.directed_until_s = self.now_s + AFTER_DIRECTION_S
            me.directed = self.now_s < mind.directed_until_s
            me.activity = activity_of(self.world, state)
            if (
                not me.directed
                and state.look.target
                and state.look.priority != "will"
                and not state.look.steady
            ):
                # A look has no end of its own. At its old tick, this one yields to a conversation.
                look(self.world, cues.Look(actor=who), state.look_tick)
                self.scheduler.rouse(who)
        think(me, self.senses.glimpse(who, is_absorbed(state)) if mind.autonomy else ())
        mind.wake_tick = NEVER
        if mind.autonomy:
            self.rouse(who, BETWEEN_THOUGHTS_S)
            mind.wake_tick += -mind.wake_tick % math.ceil(BEAT_S * self.scheduler.stage.rate)
        if me.reliked:
            self.world.tell_likings(of=who)
        events = [*self._feel(me), *(self._act_on(me, turn) for turn in me.turns)]
        time_s = self.scheduler.stage.tick / self.scheduler.stage.rate
        return [{"time": time_s, "event": event.pop("event"), "actor": who, **event} for event in events]

    def _feel(self, me: Thinker) -> list[Event]:
        events: list[Event] = []
        for emotion, intensity, target, cause in (me.feelings[key] for key in sorted(me.stirred)):
            feeling = direction.Feeling(emotion, intensity, False, direction.About(target, cause))
            direction.feel(self.world[me.id].affect, self.world.actors[me.id].abouts, feeling)
            if intensity:
                about = {"emotion": emotion, "intensity": intensity, "target": target or None, "cause": cause}
                events.append({"event": "emotion.stirred", **about})
        return events

    def _act_on(self, me: Thinker, turn: IntentionChange) -> Event:
        intention = turn.intention
        event: Event = {
            "event": f"goal.{turn.what}",
            "goal": intention.goal,
            "target": intention.target or None,
        }
        event["text"] = intention.text
        if turn.what != "started":
            self.drop_plan(me.id)
            return event | ({"reason": intention.outcome} if turn.what == "failed" else {})
        target: cues.Place | None = intention.target or None
        on_stage = target in self.world.actors or target in self.world.set.things
        if target and not on_stage and self.world.library.goal[intention.goal].target == "anything":
            target = list(me.mind.known[intention.target].spot)
        cue = cues.Pursue(actor=me.id, goal=intention.goal, target=target, priority="will")
        try:
            self.scheduler.stage.check(cue)
        except UserError:
            intention.outcome = "gone"
        else:
            intention.plan = self.scheduler.add(cue, reports=False).serial
            self.scheduler.rouse(me.id)
        return event | {"resumed": intention.resumed}


def name_of(world: World, state: ActorState, id: str) -> str:
    """As `part`'s mind would put it in a sentence."""
    if id in world.actors:
        return world.actors[id].name
    if id in state.mind.known and state.mind.known[id].is_person:
        return display_name(id)
    return id and f"the {spaced(id)}"


def _directs(cue: cues.ActorCue) -> bool:
    if isinstance(cue, cues.Pose):
        return cue.position is not None or cue.facing is not None
    return isinstance(cue, DIRECTING)
