"""Prepare a speech. This is the first moment at which anything about it is decided."""

from msgspec.structs import replace

from server.screenplay.directing import errands, inner_life, turns, unseen, wings
from server.screenplay.directing.floor import StageFloor
from server.screenplay.directing.performance import Turn
from server.screenplay.directing.places import Place
from server.screenplay.directing.proposals import REHEARSAL, propose
from server.screenplay.play import DOOR, Move, Speech
from server.stage import cues

TIMING = REHEARSAL.timing


def prepare(floor: StageFloor, place: Place, speech: Speech) -> None:
    performance, who = floor.performance, speech.speaker
    if speech.presence == "on_stage" and who not in floor.company.parts:  # an operator took it off
        errands.begin(floor, Move(speech.line, who, "enter", DOOR))
    is_seen = who in floor.company.parts and speech.presence != "voice_over"
    notes = performance.adjustments.get(speech.number, {})
    if who in notes and notes[who].to:
        speech = replace(speech, to=notes[who].to, aside=False)
    turn = Turn(place, speech, _partner(floor, speech), notes)
    turn.moves = sorted(speech.moves, key=lambda move: move.word)
    _take_notes(floor, turn)
    if is_seen:
        turns.come_to_it(floor, turn, who, turn.partner)
    turn.start_s = _start_s(floor, turn, is_seen)
    performance.turns.append(turn)
    performance.last_speakers = [who, *(other for other in performance.last_speakers if other != who)]
    if is_seen:
        _give_line(floor, turn)
    else:
        unseen.begin(floor, turn)
    turns.rehearse_after(floor, place)


def _partner(floor: StageFloor, speech: Speech) -> str:
    candidates = (speech.to, *floor.performance.last_speakers, *floor.players())
    return next((who for who in candidates if who != speech.speaker and who in floor.company.parts), "")


def _take_notes(floor: StageFloor, turn: Turn) -> None:
    """Those that outlast the speech, for all who are on stage."""
    performance, number = floor.performance, turn.speech.number
    is_new = number not in performance.told
    performance.told.add(number)
    for who, note in turn.adjustments.items():
        for move in note.moves if is_new else ():
            errands.begin(floor, move)
        if who not in floor.company.parts:
            continue
        for belief in note.beliefs if is_new else ():
            wings.tell(floor, who, belief)
        if note.mask or note.unmask:
            inner_life.note_mask(floor, who)
            performance.role(who).mask = inner_life.as_cue(who, note.mask) if note.mask else None


def _start_s(floor: StageFloor, turn: Turn, is_seen: bool) -> float:
    speech, before = turn.speech, floor.performance.turns
    wait_s = sum(note.wait_s for note in turn.adjustments.values())
    earliest_s = floor.now_s + TIMING.least_lead_s
    if (kept_s := floor.performance.timetable.speeches_s.get(speech.number)) is not None:
        ends_s = (it.end_s + TIMING.own_gap_s for it in before if it.speech.speaker == speech.speaker)
        return max(kept_s, floor.now_s, *ends_s)
    if speech.dual and before and before[-1].speech.number == speech.number - 1:
        return max(before[-1].start_s + wait_s, earliest_s)
    gap_s = (
        propose(floor, speech.speaker, turn.partner).gap_s if is_seen else REHEARSAL.wishes["gap_s"]["always"]
    )
    gap_s += floor.chance("gap", speech.number).gauss(0.0, TIMING.gap_spread_s)
    gap_s = (
        TIMING.cutting_in_s
        if speech.cuts_in
        else min(max(gap_s, TIMING.gap_range_s[0]), TIMING.gap_range_s[1])
    )
    if not before:
        usual_s = max(floor.performance.last_end_s + gap_s, floor.now_s + TIMING.lead_s)
        return max(usual_s + wait_s, earliest_s)
    own_ends_s = [it.end_s + TIMING.own_gap_s for it in before if it.speech.speaker == speech.speaker]
    usual_s = max(max(it.end_s for it in before) + gap_s, *own_ends_s, earliest_s)
    return max(usual_s + wait_s, *own_ends_s, earliest_s)


def _give_line(floor: StageFloor, turn: Turn) -> None:
    speech, note = turn.speech, turn.adjustment(turn.speech.speaker)
    is_heard = not speech.aside and speech.number not in floor.performance.understood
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
    floor.give(replace(say, id=turn.id, at=min(turn.start_s, cues.LATEST_S)))
