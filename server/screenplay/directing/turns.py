"""Follow each speech from its preparation to its end, and take it again if it is cut off."""

import itertools
import math
from functools import partial
from operator import is_

from msgspec.structs import replace

from server import cues
from server.screenplay.directing import inner_life, move_runner, staging, voice_over
from server.screenplay.directing.context import SCRIPT, DirectorContext
from server.screenplay.directing.performance import SpeechTurn
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL
from server.screenplay.play import DOOR, Speech
from server.stage.frame import Event
from server.stage.instant import control
from server.stage.state.action import Action
from voice.markup import read_words, sentences
from voice.orders import Directed, Sentence

TIMING = REHEARSAL.timing
SPEECHES_AHEAD, BEATS_AHEAD, SENTENCES_AHEAD = 2, 8, 2
TOUCH_NEEDS_S = 0.9


def rehearse_after(ctx: DirectorContext, place: Place) -> None:
    """Send the engine the bare words that are coming, which no note changes."""
    coming = ctx.scene.beats[place.beat + 1 : place.beat + 1 + BEATS_AHEAD]
    for speech in itertools.islice((beat for beat in coming if isinstance(beat, Speech)), SPEECHES_AHEAD):
        for sentence in sentences(read_words(speech.text))[:SENTENCES_AHEAD]:
            if words := tuple(Directed(word.text) for word in sentence if word.text):
                ctx.stage.voice_queue.voices.prepare(
                    Sentence(words, *voice_over.voice_of(ctx, speech.speaker))
                )


def come_to_it(ctx: DirectorContext, turn: SpeechTurn, who: str, partner: str) -> None:
    """Feelings first, since what the actor asks for comes from them."""
    speech = turn.speech
    note = turn.adjustment(who)
    speaks = who == speech.speaker
    inner_life.note_mask(ctx, who)
    inner_life.leave_line(ctx, who)
    if speaks and partner:
        inner_life.press(ctx, who, partner, turn.act)
    inner_life.stir_undercurrent(ctx, who, partner)
    if note.feeling or (speaks and speech.written_feeling):
        inner_life.subdue(ctx, who)
    feeling, intensity = (speech.feeling, speech.intensity) if speaks else ("", 0.0)
    if note.feeling:
        feeling, intensity = note.feeling, note.intensity
    if feeling and feeling != "neutral":
        inner_life.feel_line(ctx, who, feeling, intensity, partner)
    staging.stage_actor(ctx, turn, who, partner)
    inner_life.wear_mask(ctx, who, speech.mask if speaks else None)


def follow(ctx: DirectorContext, turn: SpeechTurn) -> None:
    now_s = ctx.now_s
    if turn.unseen:
        voice_over.follow(ctx, turn, turn.unseen)
    elif turn.end_s == math.inf:
        _find_end(ctx, turn)
    if not turn.started:
        return
    if turn.understood_s == math.inf > turn.end_s:
        heard_s = turn.start_s + TIMING.understood_after_share * (turn.end_s - turn.start_s)
        if now_s >= max(heard_s, turn.end_s - TIMING.understood_before_the_end_s):
            _understand(ctx, turn)
    pair = turn.speech.speaker, turn.partner
    if (
        now_s < turn.end_s - TOUCH_NEEDS_S
        and not (turn.unseen or turn.speech.aside)
        and {*pair} <= {*ctx.players()}
    ):
        staging.offer_touch(ctx, turn, *pair)
        staging.offer_touch(ctx, turn, *pair[::-1])


def hear(ctx: DirectorContext, event: Event) -> None:
    if not (turn := next((turn for turn in ctx.performance.turns if turn.id == event["id"]), None)):
        return
    match event["event"]:
        case "speech.started":
            turn.started, turn.start_s = True, event["time"]
            _gather_listeners(ctx, turn)
        case "speech.word":
            _make_moves(ctx, turn, event["index"])
        case "cue.failed" if event["reason"] == "interrupted" or _has_lost_an_actor(ctx, turn):
            take_back(ctx, [turn])
            ctx.performance.wait_until_s = ctx.now_s + TIMING.after_an_interruption_s
        case "cue.failed" | "cue.done":
            if event.get("reason") not in (None, "no_words"):
                ctx.fail(turn.speech.line, event["reason"], event["error"])
            _make_moves(ctx, turn, math.inf)
            _close(ctx, turn)
            ctx.performance.last_end_s = event["time"]


def take_back(ctx: DirectorContext, cut_off: list[SpeechTurn]) -> None:
    """The play goes back to the first of these, and whatever has been prepared since is called off."""
    if not cut_off:
        return
    performance, scheduler = ctx.performance, ctx.stage.scheduler
    performance.next = min(turn.place for turn in cut_off)
    for turn in [turn for turn in performance.turns if turn.place >= performance.next]:
        _close(ctx, turn)
        if turn.unseen:
            voice_over.silence(ctx, turn, turn.unseen)
            continue
        control.unschedule(ctx.stage.scheduler, "the director", partial(_is_line_of, turn))
        if action := _action_of(ctx, turn):
            scheduler.stop(turn.speech.speaker, SCRIPT, "the director", partial(is_, action))
    ids = {turn.id for turn in performance.turns} | {running.id for running in performance.running_moves}
    performance.events[:] = [event for event in performance.events if event["id"] in ids]


def _has_lost_an_actor(ctx: DirectorContext, turn: SpeechTurn) -> bool:
    needed = filter(None, (turn.speech.speaker, turn.partner))
    return not (turn.unseen or turn.started) and any(who not in ctx.world.actors for who in needed)


def _is_line_of(turn: SpeechTurn, cue: cues.Cue) -> bool:
    return cue.id == turn.id


def _action_of(ctx: DirectorContext, turn: SpeechTurn) -> Action | None:
    state = ctx.world.actors.get(turn.speech.speaker)
    return next((action for action in state.actions if action.cue.id == turn.id), None) if state else None


def _find_end(ctx: DirectorContext, turn: SpeechTurn) -> None:
    state = ctx.world.actors.get(turn.speech.speaker)
    for line in state.lines if state and turn.started else ():
        if line.cue.id == turn.id and line.is_placed and not line.pieces:
            turn.end_s = max(line.end_s, line.over_s)


def _listeners(ctx: DirectorContext, turn: SpeechTurn) -> list[str]:
    is_private = turn.speech.aside or (turn.speech.presence == "voice_over" and not turn.speech.to)
    return [] if is_private else [who for who in ctx.players() if who != turn.speech.speaker]


def _gather_listeners(ctx: DirectorContext, turn: SpeechTurn) -> None:
    speaker = turn.speech.speaker
    turns = ctx.performance.turns
    speaking = {it.speech.speaker for it in turns if it.place > turn.place or turn.speech.dual}
    for who in (who for who in _listeners(ctx, turn) if who not in speaking):
        come_to_it(ctx, turn, who, "" if turn.unseen else speaker)
        if turn.unseen and turn.speech.presence == "off_screen" and DOOR in ctx.world.set.things:
            x, _, z = ctx.world.set.position(DOOR)
            staging.look_at(ctx, who, [float(x), float(z)])
        ctx.give(*(cues.Gesture(who, name) for name in turn.adjustment(who).gestures[:1]))
        ctx.give(*(cues.Gesture(who, name, queue=True) for name in turn.adjustment(who).gestures[1:]))


def _understand(ctx: DirectorContext, turn: SpeechTurn) -> None:
    """Its hearers appraise it now, so that the answer can be prepared while it ends."""
    stage = ctx.stage
    speech = turn.speech
    listeners = _listeners(ctx, turn)
    turn.understood_s = ctx.now_s
    if speech.number in ctx.performance.understood:
        return
    ctx.performance.understood.add(speech.number)
    if action := _action_of(ctx, turn):
        stage.witness(speech.speaker, action)
    elif listeners:
        heard = cues.Event(turn.act, speech.speaker, speech.to or None, speech.topic or None)
        ctx.give(replace(heard, witnesses=listeners))
    for who in listeners:
        stage.minds.rouse(who, TIMING.reaction_s)
        if who == turn.partner:
            inner_life.press(ctx, who, speech.speaker, turn.act)


def _make_moves(ctx: DirectorContext, turn: SpeechTurn, words_out: float) -> None:
    while turn.moves and turn.moves[0].word <= words_out:
        move_runner.begin(ctx, turn.moves.pop(0))


def _close(ctx: DirectorContext, turn: SpeechTurn) -> None:
    performance, speaker = ctx.performance, turn.speech.speaker
    performance.turns.remove(turn)
    if speaker in ctx.world.actors and all(it.speech.speaker != speaker for it in performance.turns):
        inner_life.leave_line(ctx, speaker)
    for who in ctx.players():
        if (role := performance.role(who)).scaled_for == turn.speech.number:
            role.scaled_for = 0
            staging.scale_layers(ctx, who, 1.0)
