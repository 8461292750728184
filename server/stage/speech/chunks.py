"""Turn the text and audio that are sent for a line into pieces for the voice."""

from server import cues
from server.stage.state.action import ActionError
from server.stage.state.line import Line, LinePiece
from voice.markup import Token, ends_sentence, is_unspeakable, read_words, sentences, whole_sentences

LEAST_STREAMED_S, MOST_STREAMED_S = 0.2, 1.0  # of a live stream in one piece
MAX_LINE_WORDS, MAX_WAITING_AUDIO_BYTES = 10_000, 100_000_000
# With nothing more for this long, what has come is spoken; and for this long, the line is closed.
STALLED_S, ABANDONED_S = 0.3, 30.0


def feed(line: Line, cue: cues.Say | cues.Append, now_s: float) -> None:
    _check_room(line, cue)
    line.fed_s = now_s
    if cue.audio:
        _read(line, len(line.unread))
        _add_audio(line, cue)
    elif line.cue.pcm_rate and cue.text.strip():
        raise ActionError(
            "no_audio", "This line is a stream of audio. Send text with the audio that says it."
        )
    else:
        line.unread += cue.text
    line.open = cue.open if isinstance(cue, cues.Say) else not cue.end
    _read(line, whole_sentences(line.unread) if line.open else len(line.unread))


def mind_the_sender(line: Line, now_s: float) -> None:
    """A sentence's end is known by the space after it, which a sender who has paused may not have sent."""
    if now_s - line.fed_s > ABANDONED_S:
        line.open = False
    if not line.open or (now_s - line.fed_s > STALLED_S and ends_sentence(line.unread.rstrip("*"))):
        _read(line, len(line.unread))


def next_piece(line: Line, now_s: float) -> LinePiece | None:
    """A stream's piece waits until it is long enough to make sense of."""
    if not line.pieces:
        return None
    piece = line.pieces[0]
    growing = piece.streamed and line.open and len(line.pieces) == 1 and now_s - line.fed_s <= STALLED_S
    return None if growing and _seconds(line, piece) < LEAST_STREAMED_S else piece


def _check_room(line: Line, cue: cues.Say | cues.Append) -> None:
    if len(line.words) > MAX_LINE_WORDS or len(line.unread) > cues.MAX_TEXT_LENGTH:
        raise ActionError("queue_full", f"A line holds {MAX_LINE_WORDS:,} words. End it, and say another.")
    if sum(len(piece.audio) for piece in line.pieces) + len(cue.audio) > MAX_WAITING_AUDIO_BYTES:
        raise ActionError("queue_full", "Too much audio is waiting to be spoken. Send it more slowly.")


def _read(line: Line, characters: int) -> None:
    words = read_words(line.unread[:characters])
    line.unread = line.unread[characters:]
    if any(word.text for word in words) and is_unspeakable(words):  # such as "...", which is a hesitation
        words = [Token("", tags=(*(tag for word in words for tag in word.tags), "short pause"))]
    line.pieces += [LinePiece(sentence) for sentence in sentences(words)]
    line.words += [word for word in words if word.text]


def _add_audio(line: Line, cue: cues.Say | cues.Append) -> None:
    words = read_words(cue.text or " ".join(timing.word for timing in cue.timings))
    streamed = bool(line.cue.pcm_rate and line.cue.open) and not (words or cue.timings)
    last = line.pieces[-1] if len(line.pieces) > (line.order is not None) else None
    if streamed and last and last.streamed and _seconds(line, last) < MOST_STREAMED_S:
        last.audio += cue.audio
    else:
        line.pieces.append(LinePiece(words, cue.audio, cue.timings, streamed))
        line.words += [word for word in words if word.text]


def _seconds(line: Line, piece: LinePiece) -> float:
    return len(piece.audio) / 2 / (line.cue.pcm_rate or 1)
