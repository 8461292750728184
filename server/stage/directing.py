"""What each cue that takes no time does to the company."""

from affect import direction
from affect.emotions import MOOD_AXES
from affect.temperament import TRAITS
from motion.moment import Gains
from motion.rig.outside import hand_back
from server.stage import cues, cutting, entering, posing
from server.stage.actions.action import HANDS, Action, Player
from server.stage.actions.agenda import Agenda
from server.stage.cues import PRIORITIES, Cue, cue_name, given
from server.stage.looking import look
from server.stage.names import actor_id
from server.stage.set.dressing import dress
from server.stage.speech import lines


def apply(cue: Cue, agenda: Agenda) -> None:
    """Carry out a cue that has been checked."""
    company = agenda.company
    if isinstance(cue, cues.SetCue):
        return dress(cue, agenda)
    if isinstance(cue, cues.Record | cues.Reload):
        return None  # they are a live stage's business
    assert isinstance(cue, cues.ActorCue)
    if isinstance(cue, cues.Enter):
        return entering.enter(cue, agenda)
    who = actor_id(cue.actor)
    actor = company[who]
    match cue:
        case cues.Exit():
            _exit(who, agenda)
        case cues.Wear():
            seat, props = cutting.wear(cue, who, agenda)
            entering.take_up_belongings(who, seat, props, agenda)
        case cues.Cut():
            cutting.cut(cue, who, agenda)
        case cues.Feel():
            about = direction.About(actor_id(cue.target) if cue.target else "", cue.cause)
            feeling = direction.Feeling(cue.emotion, cue.intensity, cue.hold, about)
            feel = direction.feel_overall if cue.overall else direction.feel
            feel(actor.affect, company.parts[who].abouts, feeling)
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
            posing.pose(cue, who, agenda)
        case cues.Track():
            posing.track(cue, who, company)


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
