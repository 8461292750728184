"""A voice over, or from off stage: the sound and the events of a line, with no mouth."""

import math
from typing import Any

from common.names import display_name
from server import cues
from server.screenplay.directing.context import DirectorContext
from server.screenplay.directing.performance import SpeechTurn, Unseen
from server.stage.frame import Clip
from server.stage.speech.directions import interpret
from server.stage.speech.timing import LEAST_NOTICE_S
from server.stage.speech.voice_requests import delivered
from server.stage.state.voice_queue import FULL_LEAD_S
from voice.markup import is_unspeakable, read_words, sentences
from voice.orders import Directed, Sentence, VoiceError
from voice.prosody.pauses import pause_after_s
from voice.tone import tone_of

NO_MOOD = (0.0, 0.0, 0.0)


def voice_of(ctx: DirectorContext, who: str) -> tuple[str, str]:
    """With its language."""
    if state := ctx.world.actors.get(who):
        return state.voice, state.language
    character = ctx.character(who)
    return (character.voice, character.entrance.language or "") if character else ("espeak", "")


def begin(ctx: DirectorContext, turn: SpeechTurn) -> None:
    speech = turn.speech
    note = turn.adjustment(turn.speech.speaker)
    feeling = (note.feeling, note.intensity) if note.feeling else (speech.feeling, speech.intensity)
    ctx.performance.serial += 1
    spoken = [words for words in sentences(read_words(speech.text)) if not is_unspeakable(words)]
    turn.unseen = Unseen(f"{speech.speaker}-unseen-{ctx.performance.serial}", spoken, turn.start_s, feeling)


def follow(ctx: DirectorContext, turn: SpeechTurn, unseen: Unseen) -> None:
    try:
        while unseen.sentences and ctx.now_s >= unseen.next_s - FULL_LEAD_S and _place(ctx, turn, unseen):
            del unseen.sentences[0]
    except VoiceError as error:
        silence(ctx, turn, unseen)
        return ctx.stage.report("cue.failed", _as_cue(turn), reason="voice", error=str(error))
    if not (unseen.sentences or unseen.words):
        return ctx.stage.report("cue.done", _as_cue(turn))
    while unseen.words_out < len(unseen.words) and ctx.now_s >= unseen.words[unseen.words_out][0]:
        if not unseen.words_out:
            to = {"to": turn.speech.to} if turn.speech.to else {}
            who = {"unseen": True, "name": _caption_name(ctx, turn.speech.speaker)}
            _report(ctx, turn, unseen, "speech.started", text=turn.speech.words, **to, **who)
        _report(
            ctx, turn, unseen, "speech.word", word=unseen.words[unseen.words_out][1], index=unseen.words_out
        )
        unseen.words_out += 1
    if ctx.now_s >= turn.end_s and unseen.words_out == len(unseen.words):
        _report(ctx, turn, unseen, "speech.finished", **_spoken(ctx, unseen))
        ctx.stage.report("cue.done", _as_cue(turn))


def silence(ctx: DirectorContext, turn: SpeechTurn, unseen: Unseen) -> None:
    ctx.stage.voice_queue.withdraw(unseen.utterance)
    if unseen.words:
        ctx.stage.voice_queue.silenced.append(unseen.utterance)
    _report(ctx, turn, unseen, "speech.cancelled", **_spoken(ctx, unseen))


def _place(ctx: DirectorContext, turn: SpeechTurn, unseen: Unseen) -> bool:
    """Whether the next sentence was ready."""
    speech, feeling = turn.speech, unseen.feeling
    words = list[Directed]()
    pause_s = 0.0
    for word in filter(lambda word: word.text, unseen.sentences[0]):
        directions = interpret(word.tags, ctx.world.library)
        feeling = directions.feeling or feeling
        tone = tone_of(NO_MOOD, {} if feeling[0] in ("", "neutral") else dict([feeling]))
        pause_s = pause_s if words else directions.pause_s
        plain = Directed(word.text, word.emphasis, directions.pause_s if words else 0.0, tone)
        words.append(delivered(plain, turn.pace, turn.size))
    order = Sentence(tuple(words), *voice_of(ctx, speech.speaker))
    if not (sound := ctx.stage.voice_queue.speech_for(unseen.utterance, order)):
        return False
    start_s = max(unseen.next_s + pause_s, ctx.now_s + LEAST_NOTICE_S)
    ctx.stage.voice_queue.clips.append(Clip(unseen.utterance, speech.speaker, start_s, sound))
    timed = zip(words, sound.words, strict=False)
    unseen.words += [
        (start_s + (it.start_s if unseen.words or i else 0.0), word.text)
        for i, (word, it) in enumerate(timed)
    ]
    unseen.feeling = feeling
    unseen.next_s = start_s + sound.seconds + pause_after_s(words[-1])
    turn.end_s = start_s + sound.seconds if len(unseen.sentences) == 1 else math.inf
    return True


def _caption_name(ctx: DirectorContext, who: str) -> str:
    """No cast tells clients of one who is not on stage. DR. SMITH is captioned Dr Smith."""
    character = ctx.character(who)
    return character.name.replace(".", "") if character else display_name(who)


def _spoken(ctx: DirectorContext, unseen: Unseen) -> dict[str, Any]:
    seconds = ctx.now_s - unseen.words[0][0] if unseen.words_out else 0.0
    return {"spoken": " ".join(w for _, w in unseen.words[: unseen.words_out]), "seconds": round(seconds, 3)}


def _as_cue(turn: SpeechTurn) -> cues.Say:
    return cues.Say(turn.speech.speaker, id=turn.id)


def _report(ctx: DirectorContext, turn: SpeechTurn, unseen: Unseen, event: str, /, **details: Any) -> None:
    ctx.stage.report(event, _as_cue(turn), utterance=unseen.utterance, **details)
