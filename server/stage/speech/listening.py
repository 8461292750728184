"""Listening and thinking, and whom the eyes attend to in a conversation."""

import numpy as np

from motion.eyes.attention import SILENT, SPEAKING, THINKING
from server.stage import cues
from server.stage.actions.action import HANDS, Action, Doing, Player, Timed
from server.stage.company import Heed
from server.stage.looking import attend_to
from server.stage.names import actor_id
from server.stage.speech.habits import HABITS, qualities_of, weigh
from server.stage.taste import choose, situation_of, tell_choice

EARSHOT_M, MOST_BYSTANDERS = 5.0, 8
NOTICE_S, BYSTANDER_NOTICE_S = (0.1, 0.3), (0.3, 0.8)  # before the eyes go to a speaker
LINGER_S, LOOK_AGAIN_S = 4.0, 0.5  # attention outlasts the speech
ANSWER_APEX_S, ANSWER_SIZE, BYSTANDER_ANSWERS = (0.35, 0.65), (0.7, 1.15), 0.4
LEAST_BETWEEN_ANSWERS_S = 1.6
OWED_BY_SILENCE = 0.4  # each phrase that goes unanswered makes the next answer likelier
UNHEARD_PHRASE_S = (2.5, 5.5)  # a guess, for a speaker who is not on stage
PONDER, PONDER_LONGER, HAND_JOINS_S = "ponder", "think", 1.8
LONGER_SIZE = 0.45  # its own glance adds to the one that thinking already has
STATES = ("listen", "think")


def heed(player: Player) -> None:
    """Speaking, listening and thinking borrow the eyes from `look`, unless it is steady or came later."""
    part, wanted = player.part, Heed()
    speaking = next((line for line in part.lines if line.is_placed), None)
    state = next((a for a in reversed(part.actions) if a.kind in STATES and a.steps.get("notice")), None)
    if speaking and (speaking.started or not state or state.kind != "think"):
        wanted, since_tick = Heed(speaking.partner, SPEAKING), speaking.due_tick
    elif state:
        wanted = Heed(state.partner, THINKING if state.kind == "think" else SILENT)
        since_tick = int(state.numbers["since"])
    if wanted.target not in player.company.parts or part.look.steady or part.look_tick >= since_tick:
        wanted = Heed(actor_id(part.look.target) if isinstance(part.look.target, str) else "", wanted.role)
    if (wanted, bool(speaking or state)) == (part.heeding, part.conversing):
        return
    part.conversing = bool(speaking or state)
    player.body.moment.qualities.talking = float(part.conversing)
    if wanted.target != part.heeding.target:
        attend_to(player.company, player.who, wanted.target or part.look.target)
    part.heeding, player.body.attention.role = wanted, wanted.role


def listen(doing: Doing, cue: cues.Listen) -> bool:
    numbers = doing.action.numbers
    doing.once("begin", lambda: _begin_state(doing, cue.to))
    if not doing.pause("noticing", numbers.get("notice_s", 0.0)):
        return False
    doing.once("notice", lambda: leave_states(doing, but=doing.action))
    speaker = doing.company.parts.get(doing.action.partner)
    if speaker and any(line.started for line in speaker.lines):
        numbers["heard_s"] = doing.now_s
    doing.look_again_in(LOOK_AGAIN_S)
    if "notice_s" in numbers:  # of its own accord
        return doing.now_s > numbers["heard_s"] + LINGER_S
    if not speaker and doing.now_s >= numbers.setdefault("nod_s", doing.now_s + UNHEARD_PHRASE_S[0]):
        numbers["nod_s"] = doing.now_s + doing.dice(doing.now_s).uniform(*UNHEARD_PHRASE_S)
        answer(doing, "")
    return _has_lasted(doing, cue.seconds)


def think(doing: Doing, cue: cues.Think) -> bool:
    doing.once("notice", lambda: _begin_thinking(doing))
    hands_free = not any(doing.part.holding) and all(
        set(HANDS).isdisjoint(a.parts) for a in doing.part.actions
    )
    if doing.pause("ponder", HAND_JOINS_S) and hands_free and doing.body.moment.wanted_gains.hands > 0.5:
        doing.once("hand", lambda: _hold(doing, PONDER_LONGER, LONGER_SIZE))
    return _has_lasted(doing, cue.seconds)


def end_state(doing: Doing, error: object) -> None:
    own = f"{doing.action.kind} {doing.action.serial}"
    doing.agenda.stop(doing.who, 0, "the end of a thought", lambda action: action.line == own)


def leave_states(player: Player, but: Action | None = None) -> None:
    """Listening and thinking are over, and not interrupted, when the actor's turn comes."""
    for action in list(player.part.actions):
        if action.kind in STATES and action.started and action is not but:
            player.agenda.end(Doing(player.agenda, player.who, action), None)


def gather(speaker: Player, partner: str) -> list[str]:
    """Have the one spoken to listen, and the nearest others. Returns them."""
    company, ids = speaker.company, list(speaker.company.parts)
    places = company.records["body"]["root"]["position"][[part.slot for part in company.parts.values()]]
    distances_m = np.linalg.norm(places - speaker.body.root.position, axis=1)
    near = sorted((distances_m[row], ids[row]) for row in np.flatnonzero(distances_m < EARSHOT_M))
    listeners = [who for _, who in near if who not in (speaker.who, partner)][:MOST_BYSTANDERS]
    listeners = [who for who in listeners if _is_at_leisure(Player(speaker.agenda, who))]
    for who in listeners:
        _attend(Player(speaker.agenda, who), speaker.who, BYSTANDER_NOTICE_S)
    if partner in company.parts:
        _attend(Player(speaker.agenda, partner), speaker.who, NOTICE_S)
        listeners.append(partner)
    return listeners


def await_reply(speaker: Player, partner: str) -> None:
    _attend(speaker, partner, (0.0, 0.0))


def answer(listener: Player, speaker: str) -> None:
    """A nod, a smile or a frown at the end of a phrase, by the listener's manner and the speaker's."""
    company = listener.company
    if listener.who not in company.parts or any(line.is_placed for line in listener.part.lines):
        return
    states = [a for a in listener.part.actions if a.kind == "listen" and a.partner == speaker]
    if not states or listener.now_s < states[-1].numbers.get("answered_s", -1e9) + LEAST_BETWEEN_ANSWERS_S:
        return
    numbers = states[-1].numbers
    numbers["phrases"] = numbers.get("phrases", 0) + 1
    qualities, dice = qualities_of(listener.body), listener.chance(states[-1].serial, numbers["phrases"])
    chance = weigh(HABITS.answering, qualities) * listener.body.moment.wanted_gains.talk
    chance *= 1.0 + OWED_BY_SILENCE * (numbers["phrases"] - numbers.get("answered", 0) - 1)
    if speaker:
        qualities |= {f"their_{name}": value for name, value in qualities_of(company[speaker].body).items()}
        chance *= 1.0 if company.parts[speaker].heeding.target == listener.who else BYSTANDER_ANSWERS
    appeals = [(name, weigh(g.as_answer, qualities)) for name, g in company.library.gesture.items()]
    acts = (line.cue.act for line in company.parts[speaker].lines if line.started) if speaker else iter(())
    situation = situation_of(company[listener.who].affect, next(acts, None))
    if dice.random() < chance and (name := choose(appeals, listener.part.taste, situation, dice)):
        numbers["answered_s"], numbers["answered"] = listener.now_s, numbers["phrases"]
        cue = cues.Gesture(actor=listener.who, name=name, size=dice.uniform(*ANSWER_SIZE), priority="will")
        listener.agenda.add(cue, reports=False).timed = Timed(listener.now_s + dice.uniform(*ANSWER_APEX_S))
        listener.agenda.rouse(listener.who)
        tell_choice(listener.agenda.stage, listener.who, name, situation)


def _attend(listener: Player, speaker: str, notice_s: tuple[float, float]) -> None:
    state = next((a for a in listener.part.actions if a.kind in STATES and a.started), None)
    if state and "notice_s" not in state.numbers:  # it was told to
        if isinstance(state.cue, cues.Listen) and not state.cue.to:
            state.partner, state.numbers["since"] = speaker, listener.agenda.stage.tick
    elif state and state.partner == speaker:
        state.numbers["heard_s"] = listener.now_s
    else:
        action = listener.agenda.add(
            cues.Listen(actor=listener.who, to=speaker, priority="will"), reports=False
        )
        action.numbers["notice_s"] = listener.chance("notice", action.serial).uniform(*notice_s)
    listener.agenda.rouse(listener.who)


def _is_at_leisure(player: Player) -> bool:
    """Someone who is at work, or was told to look at a thing, does not turn to others' talk."""
    target = player.part.look.target
    absorbed = target is not None and not (
        isinstance(target, str) and actor_id(target) in player.company.parts
    )
    return not absorbed and all(
        a.kind in (*STATES, "gesture", "wait") or a.lingering for a in player.part.actions
    )


def _begin_state(doing: Doing, to: str | None) -> None:
    doing.action.partner = actor_id(to) if to else ""
    doing.action.numbers |= {"since": doing.agenda.stage.tick, "heard_s": doing.now_s}


def _begin_thinking(doing: Doing) -> None:
    _begin_state(doing, doing.part.heeding.target)
    leave_states(doing, but=doing.action)
    doing.body.attention.away, doing.body.attention.spell = False, 0.0
    _hold(doing, PONDER)


def _hold(doing: Doing, gesture: str, size: float = 1.0) -> None:
    cue = cues.Gesture(actor=doing.who, name=gesture, size=size, hold=True, priority="will")
    doing.agenda.add(cue, reports=False).line = f"{doing.action.kind} {doing.action.serial}"


def _has_lasted(doing: Doing, seconds: float | None) -> bool:
    """With no `seconds` the cue is done at once, and the state lasts until something ends it."""
    if seconds is None:
        doing.once("tell", lambda: doing.agenda.let_run_on(doing.action))
    return seconds is not None and doing.pause("last", seconds)
