"""Order each piece of a line in good time, and place what comes back on the stage clock."""

import math

from motion.api import HABITS, manner, weigh
from server.stage.frame import Clip
from server.stage.scheduler import ActorContext
from server.stage.speech import chunks
from server.stage.speech.directions import interpret
from server.stage.speech.phrasing import lay_speech, lay_words
from server.stage.speech.stroke_times import plan_closing_gestures, plan_strokes
from server.stage.speech.voice_requests import forecast, order_for, rehearsal
from server.stage.state.line import FeelingChange, Glance, Line, LinePiece, Start
from server.stage.state.voice_queue import FULL_LEAD_S, cues_for
from voice.orders import Sentence, VoiceError
from voice.prosody.pauses import pause_after_s
from voice.speech import SpeechAudio

# From placing a sound to its start: time for clients to get it, and for the lips and a snatched breath.
SHORT_LEAD_S, QUEUED_LEAD_S = 0.16, 0.45
STREAM_LEAD_S = 0.28  # also a cushion against chunks that come late
LEAST_NOTICE_S = 0.06  # a piece that is this late is moved, and leaves a gap
# A turn begins with a look away, unless it is very short, and ends with a look at the listener.
AVERTS_FROM_S, AVERTS_BEFORE_S, HANDS_OVER_S = 1.6, 0.3, 0.9


def place_pieces(ctx: ActorContext, line: Line) -> float:
    """Returns the time at which to be called again."""
    chunks.mind_the_sender(line, ctx.now_s)
    while not line.error and (piece := chunks.next_piece(line, ctx.now_s)):
        if line.is_placed and ctx.now_s < line.next_s - FULL_LEAD_S:
            return line.next_s - FULL_LEAD_S
        try:
            if not _place(ctx, line, piece):
                return ctx.now_s
        except VoiceError as error:
            line.give_up(str(error))
    if line.open:
        return ctx.now_s + chunks.STALLED_S / 2
    if line.is_placed and not line.handed_over:
        line.handed_over = True
        line.mark(Glance(max(line.end_s - HANDS_OVER_S, line.start_s), away=False))
    return math.inf


def _place(ctx: ActorContext, line: Line, piece: LinePiece) -> bool:
    stage, library = ctx.stage, ctx.world.library
    words = [word for word in piece.words if word.text]
    if words or piece.audio:
        if not (speech := _speech_for(ctx, line, piece)):
            return False
        # A pause cannot be cut into a recording.
        pause_s = 0.0 if piece.audio else interpret(words[0].tags, library).pause_s
        start_s = _start_s(ctx, line, piece, pause_s)
        stage.voice_queue.clips.append(Clip(line.utterance, ctx.who, start_s, speech))
        if not line.is_placed:
            _take_the_turn(ctx, line, start_s, speech)
        lay_speech(line, speech, start_s, ctx.now_s, ctx.chance(line.next_throw()))
        lay_words(line, words, speech, start_s, library)
        plan_strokes(line, words, speech, start_s, ctx.now_s, library)
        line.next_s = line.end_s
        if isinstance(line.order, Sentence):
            line.next_s += pause_after_s(line.order.words[-1])
    if piece.words and not piece.words[-1].text:
        _close_with(ctx, line, piece.words[-1].tags)
    del line.pieces[0]
    line.order = None
    ctx.state.redraw_tick = 0
    return True


def _speech_for(ctx: ActorContext, line: Line, piece: LinePiece) -> SpeechAudio | None:
    stage, world = ctx.stage, ctx.world
    if stage.tick < line.order_tick:
        return None
    if line.order is None:
        spoken_tick = math.ceil(line.next_s * stage.rate) if line.is_placed else line.due_tick
        feelings = forecast(world, ctx.who, cues_for(ctx.who, stage.waiting, spoken_tick))
        line.order = order_for(world, ctx.who, line, piece, feelings)
    speech = stage.voice_queue.speech_for(line.utterance, line.order)
    for following in line.pieces[1:2] if speech else ():
        if not following.audio and following.words[0].text:
            stage.voice_queue.voices.prepare(rehearsal(world, ctx.who, line.cue, following.words))
    return speech


def _start_s(ctx: ActorContext, line: Line, piece: LinePiece, pause_s: float) -> float:
    lead_s = STREAM_LEAD_S if piece.streamed else SHORT_LEAD_S
    wanted_s = line.next_s
    if line.early and not line.is_placed:
        wanted_s = line.due_tick / ctx.stage.rate
    elif not line.is_placed and (line.cue.queue or not line.cue.interrupt):
        lead_s = QUEUED_LEAD_S
    if wanted_s + pause_s >= ctx.now_s + LEAST_NOTICE_S:
        return wanted_s + pause_s
    return ctx.now_s + max(lead_s, pause_s)


def _take_the_turn(ctx: ActorContext, line: Line, start_s: float, speech: SpeechAudio) -> None:
    line.mark(Start(start_s))
    is_long = line.open or len(line.pieces) > 1 or speech.seconds > AVERTS_FROM_S
    averts = ctx.chance(line.number, "averts").random() < weigh(HABITS.averting, manner.qualities(ctx.body))
    line.mark(Glance(start_s - AVERTS_BEFORE_S, away=is_long and averts))


def _close_with(ctx: ActorContext, line: Line, tags: tuple[str, ...]) -> None:
    """Directions with no word after them act as the sound ends."""
    directions = interpret(tags, ctx.world.library)
    at_s = max(line.end_s, ctx.now_s)
    plan_closing_gestures(line, directions.gestures, at_s, ctx.world.library)
    if directions.feeling:
        line.voiced = directions.feeling
        line.mark(FeelingChange(at_s, *directions.feeling))
    line.over_s = at_s + directions.pause_s
    line.next_s = max(line.next_s, line.over_s)
