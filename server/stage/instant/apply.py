"""What each cue that takes no time does to the world."""

from affect import direction
from affect.emotions import MOOD_AXES
from affect.temperament import TRAITS
from common.names import actor_id
from motion.api import crowd, external, manner, resting
from server import cues
from server.cues import PRIORITIES, Cue, cue_name, given
from server.stage.instant import cut, enter, pose
from server.stage.instant.set_cues import dress
from server.stage.scheduler import ActorContext, Scheduler
from server.stage.speech import lines
from server.stage.state.action import HANDS, Action
from server.stage.state.looking import look
from server.stage.state.world import World


def apply(cue: Cue, scheduler: Scheduler) -> None:
    """Carry out a cue that has been checked."""
    world = scheduler.world
    if isinstance(cue, cues.SetCue):
        return dress(cue, scheduler)
    if isinstance(cue, cues.Record | cues.Reload):
        return None  # they are a live stage's business
    assert isinstance(cue, cues.ActorCue)
    if isinstance(cue, cues.Enter):
        return enter.enter(cue, scheduler)
    who = actor_id(cue.actor)
    actor = world[who]
    match cue:
        case cues.Exit():
            _exit(who, scheduler)
        case cues.Wear():
            posture = world.actors[who].posture
            seat, props = cut.wear(cue, who, scheduler)
            enter.take_up_belongings(who, seat, props, scheduler)
            if posture:  # the new body finds its own way down
                scheduler.add(posture, reports=False)
        case cues.Cut():
            cut.cut(cue, who, scheduler)
        case cues.Feel():
            about = direction.About(actor_id(cue.target) if cue.target else "", cue.cause)
            feeling = direction.Feeling(cue.emotion, cue.intensity, cue.hold, about)
            feel = direction.feel_overall if cue.overall else direction.feel
            feel(actor.affect, world.actors[who].abouts, feeling)
        case cues.Mood():
            direction.set_mood(actor.affect, given(cue, MOOD_AXES), cue.hold)
        case cues.Temperament():
            direction.set_temperament(actor.affect, given(cue, TRAITS))
        case cues.Calm():
            direction.calm(actor.affect)
            world.actors[who].mask = None
        case cues.Like():
            world.actors[who].liking[actor_id(cue.target)] = cue.value
            world.tell_likings(of=who)
        case cues.Look():
            look(world, cue, scheduler.stage.tick)
        case cues.Append():
            lines.append(ActorContext(scheduler, who), cue)
        case cues.Hush():
            lines.hush(ActorContext(scheduler, who), cue)
        case cues.Stop():
            _stop(cue, who, scheduler)
        case cues.Release():
            _release(cue, who, scheduler)
        case cues.Condition():
            resting.set_conditions(actor.body, {cue.name: cue.amount})
        case cues.Gain():
            manner.set_gains(actor.body, {cue.layer: cue.value})
            if cue.layer in ("resting", "movement"):
                _enter_afresh(who, world)
        case cues.Pose():
            pose.pose(cue, who, scheduler)
        case cues.Track():
            pose.track(cue, who, world)


def _enter_afresh(who: str, world: World) -> None:
    """Someone who is stilled as they enter is not first seen leaving a posture. Their feelings keep."""
    if resting.is_unseen(world[who].body):
        feelings = world[who].affect.copy()
        world.settle(who)
        world[who].affect = feelings


def _exit(who: str, scheduler: Scheduler) -> None:
    world = scheduler.world
    scheduler.stop(who, len(PRIORITIES), '"exit"')
    lines.drop_unwanted(ActorContext(scheduler, who), leaving=True)
    walkers = crowd.stop_meeting(world.bodies, world.actors[who].slot)
    for other, state in world.actors.items():
        if state.slot in walkers:
            scheduler.rouse(other)
    world.remove(who)


def _stop(cue: cues.Stop, who: str, scheduler: Scheduler) -> None:
    body = scheduler.world[who].body
    scheduler.stop(who, PRIORITIES.index(cue.priority), '"stop"')
    look(scheduler.world, cues.Look(actor=who), scheduler.stage.tick)
    external.hand_back(body)


def _release(cue: cues.Release, who: str, scheduler: Scheduler) -> None:
    def lets_go(action: Action) -> bool:
        if cue.hand:
            return f"{cue.hand} hand" in action.parts
        return action.lingering or action.kind == "clip" or not set(HANDS).isdisjoint(action.parts)

    scheduler.stop(who, PRIORITIES.index(cue.priority), f'"{cue_name(cue)}"', lets_go)
