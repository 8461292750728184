"""Prepare a speech. This is the first moment at which anything about it is decided."""

from msgspec.structs import replace

from server import cues
from server.screenplay.directing import entrances, inner_life, move_runner, turns, voice_over
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.performance import SpeechTurn
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL, propose
from server.screenplay.play import DOOR, Move, Speech

TIMING = REHEARSAL.timing


def prepare(ctx: DirectorContext, place: Place, speech: Speech) -> None:
    performance, who = ctx.performance, speech.speaker
    if speech.presence == "on_stage" and who not in ctx.world.actors:  # an operator took it off
        move_runner.begin(ctx, Move(speech.line, who, "enter", DOOR))
    is_seen = who in ctx.world.actors and speech.presence != "voice_over"
    notes = performance.adjustments.get(speech.number, {})
    if who in notes and notes[who].to:
        speech = replace(speech, to=notes[who].to, aside=False)
    turn = SpeechTurn(place, speech, _partner(ctx, speech), notes)
    turn.moves = sorted(speech.moves, key=lambda move: move.word)
    _take_notes(ctx, turn)
    if is_seen:
        turns.come_to_it(ctx, turn, who, turn.partner)
    turn.start_s = _start_s(ctx, turn, is_seen)
    performance.turns.append(turn)
    performance.last_speakers = [who, *(other for other in performance.last_speakers if other != who)]
    if is_seen:
        _give_line(ctx, turn)
    else:
        voice_over.begin(ctx, turn)
    turns.rehearse_after(ctx, place)


def _partner(ctx: DirectorContext, speech: Speech) -> str:
    candidates = (speech.to, *ctx.performance.last_speakers, *ctx.players())
    return next((who for who in candidates if who != speech.speaker and who in ctx.world.actors), "")


def _take_notes(ctx: DirectorContext, turn: SpeechTurn) -> None:
    """Those that outlast the speech, for all who are on stage."""
    performance, number = ctx.performance, turn.speech.number
    is_new = number not in performance.told
    performance.told.add(number)
    for who, note in turn.adjustments.items():
        for move in note.moves if is_new else ():
            move_runner.begin(ctx, move)
        if who not in ctx.world.actors:
            continue
        for belief in note.beliefs if is_new else ():
            entrances.tell(ctx, who, belief)
        if note.mask or note.unmask:
            inner_life.note_mask(ctx, who)
            performance.role(who).mask = inner_life.as_cue(who, note.mask) if note.mask else None


def _start_s(ctx: DirectorContext, turn: SpeechTurn, is_seen: bool) -> float:
    speech, before = turn.speech, ctx.performance.turns
    wait_s = sum(note.wait_s for note in turn.adjustments.values())
    earliest_s = ctx.now_s + TIMING.least_lead_s
    if (kept_s := ctx.performance.timetable.speeches_s.get(speech.number)) is not None:
        ends_s = (it.end_s + TIMING.own_gap_s for it in before if it.speech.speaker == speech.speaker)
        return max(kept_s, ctx.now_s, *ends_s)
    if speech.dual and before and before[-1].speech.number == speech.number - 1:
        return max(before[-1].start_s + wait_s, earliest_s)
    gap_s = (
        propose(ctx, speech.speaker, turn.partner).gap_s if is_seen else REHEARSAL.wishes["gap_s"]["always"]
    )
    gap_s += ctx.chance("gap", speech.number).gauss(0.0, TIMING.gap_spread_s)
    gap_s = (
        TIMING.cutting_in_s
        if speech.cuts_in
        else min(max(gap_s, TIMING.gap_range_s[0]), TIMING.gap_range_s[1])
    )
    if not before:
        usual_s = max(ctx.performance.last_end_s + gap_s, ctx.now_s + TIMING.lead_s)
        return max(usual_s + wait_s, earliest_s)
    own_ends_s = [it.end_s + TIMING.own_gap_s for it in before if it.speech.speaker == speech.speaker]
    usual_s = max(max(it.end_s for it in before) + gap_s, *own_ends_s, earliest_s)
    return max(usual_s + wait_s, *own_ends_s, earliest_s)


def _give_line(ctx: DirectorContext, turn: SpeechTurn) -> None:
    speech = turn.speech
    note = turn.adjustment(turn.speech.speaker)
    is_heard = not speech.aside and speech.number not in ctx.performance.understood
    say = cues.Say(
        speech.speaker,
        "".join(f"[{name}] " for name in note.gestures) + speech.text,
        to=None if speech.aside else turn.partner or None,
        gestures=not note.still,
        act=turn.act if is_heard else None,
        topic=speech.topic or None,
        pace=turn.pace,
        size=turn.size,
    )
    ctx.give(replace(say, id=turn.id, at=min(turn.start_s, cues.LATEST_S)))
