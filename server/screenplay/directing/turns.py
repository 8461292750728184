"""Follow each speech from its preparation to its end, and take it again if it is cut off."""

import itertools
import math
from functools import partial
from operator import is_

from msgspec.structs import replace

from server.screenplay.directing import errands, inner_life, staging, unseen
from server.screenplay.directing.floor import SCRIPT, StageFloor
from server.screenplay.directing.performance import Turn
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import DOOR, Speech
from server.stage import control, cues
from server.stage.actions.action import Action, Doing
from server.stage.frame import Event
from voice.orders import Directed, Sentence
from voice.script import read_words, sentences

TIMING = REHEARSAL.timing
SPEECHES_AHEAD, BEATS_AHEAD, SENTENCES_AHEAD = 2, 8, 2
TOUCH_NEEDS_S = 0.9


def rehearse_after(floor: StageFloor, place: Place) -> None:
    """Send the engine the bare words that are coming, which no note changes."""
    coming = floor.scene.beats[place.beat + 1 : place.beat + 1 + BEATS_AHEAD]
    for speech in itertools.islice((beat for beat in coming if isinstance(beat, Speech)), SPEECHES_AHEAD):
        for sentence in sentences(read_words(speech.text))[:SENTENCES_AHEAD]:
            if words := tuple(Directed(word.text) for word in sentence if word.text):
                floor.stage.prompter.voices.prepare(Sentence(words, *unseen.voice_of(floor, speech.speaker)))


def come_to_it(floor: StageFloor, turn: Turn, who: str, partner: str) -> None:
    """Feelings first, since what the actor asks for comes from them."""
    speech, note = turn.speech, turn.adjustment(who)
    speaks = who == speech.speaker
    inner_life.note_mask(floor, who)
    inner_life.leave_line(floor, who)
    if speaks and partner:
        inner_life.press(floor, who, partner, turn.act)
    inner_life.stir_undercurrent(floor, who, partner)
    if note.feeling or (speaks and speech.written_feeling):
        inner_life.subdue(floor, who)
    feeling, intensity = (speech.feeling, speech.intensity) if speaks else ("", 0.0)
    if note.feeling:
        feeling, intensity = note.feeling, note.intensity
    if feeling and feeling != "neutral":
        inner_life.feel_line(floor, who, feeling, intensity, partner)
    staging.stage_actor(floor, turn, who, partner)
    inner_life.wear_mask(floor, who, speech.mask if speaks else None)


def follow(floor: StageFloor, turn: Turn) -> None:
    now_s = floor.now_s
    if turn.unseen:
        unseen.follow(floor, turn, turn.unseen)
    elif turn.end_s == math.inf:
        _find_end(floor, turn)
    if not turn.started:
        return
    if turn.understood_s == math.inf > turn.end_s:
        heard_s = turn.start_s + TIMING.understood_after_share * (turn.end_s - turn.start_s)
        if now_s >= max(heard_s, turn.end_s - TIMING.understood_before_the_end_s):
            _understand(floor, turn)
    pair = turn.speech.speaker, turn.partner
    if (
        now_s < turn.end_s - TOUCH_NEEDS_S
        and not (turn.unseen or turn.speech.aside)
        and {*pair} <= {*floor.players()}
    ):
        staging.offer_touch(floor, turn, *pair)
        staging.offer_touch(floor, turn, *pair[::-1])


def hear(floor: StageFloor, event: Event) -> None:
    if not (turn := next((turn for turn in floor.performance.turns if turn.id == event["id"]), None)):
        return
    match event["event"]:
        case "speech.started":
            turn.started, turn.start_s = True, event["time"]
            _gather_listeners(floor, turn)
        case "speech.word":
            _make_moves(floor, turn, event["index"])
        case "cue.failed" if event["reason"] == "interrupted" or _has_lost_an_actor(floor, turn):
            take_back(floor, [turn])
            floor.performance.wait_until_s = floor.now_s + TIMING.after_an_interruption_s
        case "cue.failed" | "cue.done":
            if event.get("reason") not in (None, "no_words"):
                floor.fail(turn.speech.line, event["reason"], event["error"])
            _make_moves(floor, turn, math.inf)
            _close(floor, turn)
            floor.performance.last_end_s = event["time"]


def take_back(floor: StageFloor, cut_off: list[Turn]) -> None:
    """The play goes back to the first of these, and whatever has been prepared since is called off."""
    if not cut_off:
        return
    performance, agenda = floor.performance, floor.stage.agenda
    performance.next = min(turn.place for turn in cut_off)
    for turn in [turn for turn in performance.turns if turn.place >= performance.next]:
        _close(floor, turn)
        if turn.unseen:
            unseen.silence(floor, turn, turn.unseen)
            continue
        control.unschedule(floor.stage, "the director", partial(_is_line_of, turn))
        if action := _action_of(floor, turn):
            agenda.stop(turn.speech.speaker, SCRIPT, "the director", partial(is_, action))
    ids = {turn.id for turn in performance.turns} | {errand.id for errand in performance.errands}
    performance.news[:] = [event for event in performance.news if event["id"] in ids]


def _has_lost_an_actor(floor: StageFloor, turn: Turn) -> bool:
    needed = filter(None, (turn.speech.speaker, turn.partner))
    return not (turn.unseen or turn.started) and any(who not in floor.company.parts for who in needed)


def _is_line_of(turn: Turn, cue: cues.Cue) -> bool:
    return cue.id == turn.id


def _action_of(floor: StageFloor, turn: Turn) -> Action | None:
    part = floor.company.parts.get(turn.speech.speaker)
    return next((action for action in part.actions if action.cue.id == turn.id), None) if part else None


def _find_end(floor: StageFloor, turn: Turn) -> None:
    part = floor.company.parts.get(turn.speech.speaker)
    for line in part.lines if part and turn.started else ():
        if line.cue.id == turn.id and line.is_placed and not line.pieces:
            turn.end_s = max(line.end_s, line.over_s)


def _listeners(floor: StageFloor, turn: Turn) -> list[str]:
    is_private = turn.speech.aside or (turn.speech.presence == "voice_over" and not turn.speech.to)
    return [] if is_private else [who for who in floor.players() if who != turn.speech.speaker]


def _gather_listeners(floor: StageFloor, turn: Turn) -> None:
    speaker, speaking = (
        turn.speech.speaker,
        {it.speech.speaker for it in floor.performance.turns if it.place > turn.place or turn.speech.dual},
    )
    for who in (who for who in _listeners(floor, turn) if who not in speaking):
        come_to_it(floor, turn, who, "" if turn.unseen else speaker)
        if turn.unseen and turn.speech.presence == "off_screen" and DOOR in floor.company.set.things:
            x, _, z = floor.company.set.position(DOOR)
            staging.look_at(floor, who, [float(x), float(z)])
        floor.give(*(cues.Gesture(who, name) for name in turn.adjustment(who).gestures[:1]))
        floor.give(*(cues.Gesture(who, name, queue=True) for name in turn.adjustment(who).gestures[1:]))


def _understand(floor: StageFloor, turn: Turn) -> None:
    """Its hearers appraise it now, so that the answer can be prepared while it ends."""
    stage, speech, listeners = floor.stage, turn.speech, _listeners(floor, turn)
    turn.understood_s = floor.now_s
    if speech.number in floor.performance.understood:
        return
    floor.performance.understood.add(speech.number)
    if action := _action_of(floor, turn):
        stage.witness(Doing(stage.agenda, speech.speaker, action))
    elif listeners:
        heard = cues.Event(turn.act, speech.speaker, speech.to or None, speech.topic or None)
        floor.give(replace(heard, witnesses=listeners))
    for who in listeners:
        stage.minds.rouse(who, TIMING.reaction_s)
        if who == turn.partner:
            inner_life.press(floor, who, speech.speaker, turn.act)


def _make_moves(floor: StageFloor, turn: Turn, words_out: float) -> None:
    while turn.moves and turn.moves[0].word <= words_out:
        errands.begin(floor, turn.moves.pop(0))


def _close(floor: StageFloor, turn: Turn) -> None:
    performance, speaker = floor.performance, turn.speech.speaker
    performance.turns.remove(turn)
    if speaker in floor.company.parts and all(it.speech.speaker != speaker for it in performance.turns):
        inner_life.leave_line(floor, speaker)
    for who in floor.players():
        if (role := performance.role(who)).scaled_for == turn.speech.number:
            role.scaled_for = 0
            staging.scale_layers(floor, who, 1.0)
